"""From relation logits to labels and scores."""

from typing import Any

from torch import Tensor


def ranked_labels(logits: Tensor, config: Any, top_k: int | None = None) -> list[list[dict[str, Any]]]:
    """Each row's best `top_k` as `{"label", "score"}`. Without it: the best, and a multi-label model's `labels`."""
    names, (scores, ranks) = config.id2label, _scores_and_ranks(logits.float(), config)
    order = ranks.topk(top_k or 1).indices
    results: list[list[dict[str, Any]]] = [
        [{"label": names[label], "score": score} for label, score in zip(labels, best, strict=True)]
        for labels, best in zip(order.tolist(), scores.gather(1, order).tolist(), strict=True)
    ]
    if config.is_multi_label and not top_k:
        for [result], row in zip(results, scores.tolist(), strict=True):
            said = (x for x in names if row[x] >= config.label_threshold and names[x] != config.no_relation_label)
            result["labels"] = {names[x]: row[x] for x in sorted(said, key=row.__getitem__, reverse=True)}
    return results


def _scores_and_ranks(logits: Tensor, config: Any) -> tuple[Tensor, Tensor]:
    if not config.is_multi_label:
        return logits.softmax(-1), logits
    scores = logits.sigmoid()
    ranks = scores.clone()
    if config.no_relation_label is not None:
        # No relation is what remains when no label reaches the threshold.
        none = config.label2id[config.no_relation_label]
        scores[:, none] = 0
        scores[:, none], ranks[:, none] = 1 - scores.amax(1), config.label_threshold
    return scores, ranks
