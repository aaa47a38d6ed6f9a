"""Relation classification as a task."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from datasets import Dataset

from ..data.example import Example, Mention, Row
from ..data.loading import each_row, to_dataset
from ..data.options import ReadOptions
from ..data.reading import read_rows
from ..inference.prediction import within_length
from .relation_batches import RelationCollator, pair_of, undirected
from .relation_labels import ModelLabels, relation_label_config
from .relation_metric import DEFINITION
from .relation_scoring import RelationScorer, best_no_relation_bias
from .sampling import GroupedSampler
from .task import Task

if TYPE_CHECKING:
    from .arguments import DataArguments

logger = logging.getLogger(__name__)


class RelationTask(Task):
    flag = "re"
    foreign_flags = ("swap_mentions",)
    pipeline = "relation-classification"
    metric_definition = DEFINITION
    metrics = (*Task.metrics, "strict_f1", "macro_f1", "accuracy")

    def read(self, source: str | Path, options: ReadOptions, labelled: bool) -> Iterator[Row]:
        return read_rows(source, options, labelled=labelled)

    def to_dataset(self, rows: Iterable[Row]) -> Dataset:
        return to_dataset(rows)

    def to_rows(self, dataset: Dataset) -> Iterator[Row]:
        for row in each_row(dataset):
            example = Example(row["text"], Mention(**row["head"]), Mention(**row["tail"]), row["relation"])
            yield Row(row["source"], {}, example)

    def fit_to_model(self, rows: Iterable[Row], model: Any, options: ReadOptions) -> Iterator[Row]:
        model_label = ModelLabels(model.config, options.no_relation_label)
        for row in within_length(rows, model.tokenizer):
            if row.example and row.example.relation is not None:
                try:
                    row.example = row.example._replace(relation=model_label(row.example.relation))
                except ValueError as error:
                    row.example, row.error = None, str(error)
            yield row

    def count_labels(self, rows: Dataset) -> Counter[str]:
        return Counter(label for label in rows["relation"][:] if label is not None)

    def labelled(self, rows: Dataset) -> Dataset:
        return rows.select([index for index, label in enumerate(rows["relation"][:]) if label is not None])

    def label_config(self, rows: Dataset, options: ReadOptions, base: Any) -> dict[str, Any]:
        return relation_label_config(rows, options.no_relation_label, base)

    def training_parts(
        self, rows: Dataset, model: Any, data: "DataArguments", batch_size: int, seed: int
    ) -> tuple[Dataset, Callable[[list[Any]], Any], GroupedSampler]:
        pairs = [pair_of(row) for row in each_row(rows)]
        negative = [label == model.config.no_relation_label for label in rows["relation"][:]]
        lengths = [len(pair.text) for pair in pairs]
        keys = [undirected(pair) for pair in pairs]
        sampler = GroupedSampler(lengths, keys, batch_size, seed, negative, data.max_negative_ratio)
        if len(sampler) < len(rows):
            logger.info("each epoch draws %s of the rows, with every related pair", f"{len(sampler):,}")
        return rows, RelationCollator(model.tokenizer, model.config.label2id), sampler

    def after_training(self, pipe: Any, validation: Dataset, sampler: GroupedSampler) -> None:
        # Having seen only a part of the unrelated pairs, the model relates too many.
        if len(sampler) < len(sampler.lengths):
            config, bias = pipe.model.config, best_no_relation_bias(pipe, validation)
            with torch.no_grad():
                pipe.model.relation_head.classifier.bias[config.label2id[config.no_relation_label]] += bias
            logger.info("added %.2f to the no-relation logit, the best value on validation", bias)

    def predict(self, pipe: Any, rows: Dataset) -> Iterable[Any]:
        return pipe(each_row(rows))

    def score_results(self, results: Iterable[Any], rows: Dataset, config: Any) -> dict[str, Any]:
        return RelationScorer(rows, config.no_relation_label)([result["label"] for result in results])
