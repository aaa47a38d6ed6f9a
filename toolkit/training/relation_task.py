"""Relation classification as a task."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasets import Dataset

from ..data.example import Example, Mention, Row
from ..data.loading import each_row, to_dataset
from ..data.options import ReadOptions
from ..data.reading import read_rows
from ..inference.row_checks import readable_by
from .calibration import calibrate
from .distillation import Distillation
from .official_metrics import official_metric_for
from .relation_batches import PairCollator, gold_labels, tree_of, undirected
from .relation_labels import ModelLabels, relation_label_config
from .relation_metric import DEFINITION
from .relation_scoring import RelationScorer, with_new_names
from .sampling import GroupedSampler
from .task import Task, TrainingParts

if TYPE_CHECKING:
    from .arguments import Arguments
    from .preparation import Prepared

logger = logging.getLogger(__name__)


class RelationTask(Task):
    flag = "re"
    foreign_flags = ("swap_mentions",)
    pipeline = "relation-classification"
    words_by_default = True
    metric_definition = DEFINITION
    metrics = (*Task.metrics, "strict_f1", "macro_f1", "accuracy")

    def read(self, source: str | Path, options: ReadOptions, labelled: bool) -> Iterator[Row]:
        return read_rows(source, options, labelled=labelled)

    def to_dataset(self, rows: Iterable[Row]) -> Dataset:
        return to_dataset(rows)

    def to_rows(self, dataset: Dataset) -> Iterator[Row]:
        for row in each_row(dataset):
            head, tail = Mention(**row["head"]), Mention(**row["tail"])
            yield Row(row["source"], {}, Example(row["text"], head, tail, row["relation"], tree_of(row)))

    def fit_to_model(self, rows: Iterable[Row], model: Any, options: ReadOptions) -> Iterator[Row]:
        model_label = ModelLabels(model.config, options.no_relation_label)
        for row in readable_by(model.tokenizer, rows):
            if row.example and row.example.tree and not model.tokenizer.needs_given_trees:
                row.example = row.example._replace(tree=None)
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

    def best_metric(self, config: Any) -> str:
        return "official_f1" if official_metric_for(config.label2id) else "f1"

    def label_config(self, rows: Dataset, arguments: Arguments, base: Any) -> dict[str, Any]:
        return relation_label_config(rows, arguments.data.no_relation_label, base, arguments.model.tie_inverse_labels)

    def training_parts(self, prepared: Prepared, arguments: Arguments, seed: int) -> TrainingParts:
        model, gold = prepared.model, gold_labels(prepared.splits["train"])
        config, pairs = model.config, list(gold)
        negative = [labels == {config.no_relation_label} for labels in gold.values()]
        distillation = None
        if prepared.teaching is not None:
            distillation = Distillation(prepared.teaching, pairs, model, arguments)
            negative += distillation.unrelated()[len(pairs) :]
            pairs = distillation.pairs
        collator = PairCollator(model.tokenizer, config, pairs, gold)
        # Rows with one key stay neighbours, and so share a pass.
        keys = [undirected(pair) for pair in pairs]
        lengths, batch_size = [len(pair.text) for pair in pairs], arguments.run.train_batch_size
        sampler = GroupedSampler(lengths, keys, batch_size, seed, negative, arguments.data.max_negative_ratio)
        if len(sampler) < len(pairs):
            logger.info("each epoch draws %s of the rows, with every related pair", f"{len(sampler):,}")
        elif config.encoder_config is not None and config.marker_placement == "appended":
            sampler = GroupedSampler(lengths, [pair.text for pair in pairs], batch_size, seed)
        if distillation is None:
            return TrainingParts(range(len(pairs)), collator, sampler)
        return TrainingParts(range(len(pairs)), distillation.collator(collator), sampler, distillation.loss)

    def after_training(self, pipe: Any, validation: Dataset, sampler: GroupedSampler) -> None:
        # Having seen only a part of the unrelated pairs, the model relates too many.
        calibrate(pipe, validation, shift_no_relation=len(sampler) < len(sampler.lengths))

    def predict(self, pipe: Any, rows: Dataset) -> Iterable[Any]:
        return pipe(each_row(rows))

    def score(self, pipe: Any, rows: Dataset, train: Dataset | None = None) -> dict[str, Any]:
        if train is None or not (new := with_new_names(rows, train)):
            return super().score(pipe, rows)
        results, config = list(self.predict(pipe, rows)), pipe.model.config
        part = self.score_results((results[row] for row in new), rows.select(new), config)
        return self.score_results(results, rows, config) | {"new_names": {key: part[key] for key in ("f1", "pairs")}}

    def score_results(self, results: Iterable[Any], rows: Dataset, config: Any) -> dict[str, Any]:
        return RelationScorer(rows, config.no_relation_label).of_results(results)
