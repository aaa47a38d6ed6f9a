"""The loss of relation logits against gold labels."""

from torch import Tensor
from torch.nn import functional


def gold_losses(logits: Tensor, labels: Tensor, multi_label: bool, smoothing: float = 0.0) -> Tensor:
    """`[batch]`. `labels` are `[batch]` ids or `[batch, labels]` weights. Only a softmax is smoothed."""
    logits = logits.float()
    if multi_label:
        wanted = functional.one_hot(labels, logits.shape[1]) if labels.ndim == 1 else labels
        return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="none").sum(1)
    wanted = labels if labels.ndim == 1 else functional.normalize(labels.float(), p=1)
    return functional.cross_entropy(logits, wanted, reduction="none", label_smoothing=smoothing)
