"""Score relation predictions for the rows of a data set."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import torch
from datasets import Dataset

from ..data.loading import each_row
from ..modeling.relation_decisions import ranked_labels
from .official_metrics import official_scores
from .relation_batches import Pair, pair_of
from .relation_metric import RelationMetric


class RelationScorer:
    def __init__(self, rows: Dataset, no_relation_label: str | None) -> None:
        self.pairs: list[Pair] = [pair_of(row) for row in each_row(rows)]
        self.references: list[str] = rows["relation"][:]
        self.no_relation_label = no_relation_label

    def __call__(
        self, predictions: Sequence[str], all_labels: Sequence[Collection[str]] | None = None
    ) -> dict[str, Any]:
        scores = RelationMetric(keep_in_memory=True).compute(
            predictions=predictions,
            references=self.references,
            pairs=self.pairs,
            no_relation_label=self.no_relation_label,
            all_labels=all_labels,
        )
        return scores | official_scores(predictions, self.references)

    def of_results(self, results: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
        """`results` are a pipeline's."""
        top, every = zip(*((x["label"], x.get("labels") or (x["label"],)) for x in results), strict=True)
        return self(top, every)


def entity_names(rows: Dataset) -> set[str]:
    return {row[role]["text"] for row in each_row(rows) for role in ("head", "tail")}


def with_new_names(rows: Dataset, train: Dataset) -> list[int]:
    """The positions of the rows of which neither name is an entity in `train`."""
    known = entity_names(train)
    names = ((row["head"]["text"], row["tail"]["text"]) for row in each_row(rows))
    return [index for index, pair in enumerate(names) if known.isdisjoint(pair)]


def relation_compute_metrics(rows: Dataset, config: Any) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for a plain `Trainer` that evaluates `rows` in their own order."""
    scorer = RelationScorer(rows, config.no_relation_label)

    def compute_metrics(evaluation: Any) -> dict[str, float]:
        if [config.id2label[label] for label in evaluation.label_ids.tolist()] != scorer.references:
            raise ValueError("these predictions are not for the rows, in their order, that the metric was made for")
        scores = scorer.of_results(best for [best] in ranked_labels(torch.tensor(evaluation.predictions), config))
        return {name: value for name, value in scores.items() if isinstance(value, float)}

    return compute_metrics
