"""An exported graph against the PyTorch model's logits."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from ..errors import InputError
from .sample_batches import Batch
from .session import Session

# The most that logits may differ, as a share of their root mean square. int8 typically gives 0.01 to 0.05.
FLOAT_TOLERANCE, INT8_TOLERANCE = 1e-3, 0.25


def check_graph(path: Path, batches: Sequence[Batch], expected: Sequence[Tensor], tolerance: float) -> float:
    """The relative difference of the batch that differs most."""
    session, differences = Session(path), []
    for batch, wanted in zip(batches, expected, strict=True):
        shape, logits = list(batch["input_ids"].shape), session(batch)
        if logits.shape != wanted.shape:
            raise InputError(f"on a batch of {shape}, its logits are {list(logits.shape)}, not {list(wanted.shape)}")
        if logits.ndim == 3:  # a tagger's, which mean nothing on padding
            logits, wanted = (x[batch["attention_mask"].bool()] for x in (logits, wanted))
        difference = float(torch.dist(logits, wanted) / wanted.norm().clamp(min=1e-6))
        if not difference <= tolerance:  # NaN fails too
            raise InputError(
                f"on a batch of {shape}, its logits differ from PyTorch's by {difference:.1%}, "
                f"and the limit is {tolerance:.1%}"
            )
        differences.append(difference)
    return max(differences)
