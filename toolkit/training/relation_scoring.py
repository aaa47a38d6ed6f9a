"""Score relation predictions for the rows of a data set."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from datasets import Dataset

from ..data.loading import each_row
from .relation_batches import Pair, pair_of
from .relation_metric import RelationMetric

# In units of logits. Nearer ones come first, so that a tie changes the model least.
_BIASES = sorted(np.arange(-2, 6.01, 0.25).tolist(), key=abs)


class RelationScorer:
    def __init__(self, rows: Dataset, no_relation_label: str | None) -> None:
        self.pairs: list[Pair] = [pair_of(row) for row in each_row(rows)]
        self.references: list[str] = rows["relation"][:]
        self.no_relation_label = no_relation_label

    def __call__(self, predictions: Sequence[str]) -> dict[str, Any]:
        return RelationMetric(keep_in_memory=True).compute(
            predictions=predictions,
            references=self.references,
            pairs=self.pairs,
            no_relation_label=self.no_relation_label,
        )


def relation_compute_metrics(rows: Dataset, config: Any) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for a plain `Trainer` that evaluates `rows` in their own order."""
    scorer = RelationScorer(rows, config.no_relation_label)

    def compute_metrics(evaluation: Any) -> dict[str, float]:
        if [config.id2label[label] for label in evaluation.label_ids.tolist()] != scorer.references:
            raise ValueError("these predictions are not for the rows, in their order, that the metric was made for")
        scores = scorer([config.id2label[label] for label in evaluation.predictions.argmax(-1).tolist()])
        return {name: value for name, value in scores.items() if isinstance(value, float)}

    return compute_metrics


def best_no_relation_bias(pipe: Any, rows: Dataset) -> float:
    """What to add to the no-relation logit for the best `f1` on `rows`."""
    none = pipe.model.config.no_relation_label
    labels, leads = [], []
    for ranked in pipe(each_row(rows), top_k=None):
        best = next(result for result in ranked if result["label"] != none)
        unrelated = next(result for result in ranked if result["label"] == none)
        labels.append(best["label"])
        leads.append(np.log(best["score"] + 1e-30) - np.log(unrelated["score"] + 1e-30))
    scorer, names, lead = RelationScorer(rows, none), np.array(labels, dtype=object), np.array(leads)
    return max(_BIASES, key=lambda bias: scorer(np.where(lead > bias, names, none).tolist())["f1"])
