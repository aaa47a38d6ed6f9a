"""Tagging entities, or words, as a task."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasets import Dataset

from ..data.example import Row
from ..data.loading import ENTITY_FEATURES, build_dataset, each_row, to_entity_dataset
from ..data.options import ReadOptions
from ..data.tagged import read_tagged_rows
from ..errors import InputError
from ..modeling.tag_scheme import tags_for
from .mention_swapping import MentionSwapper
from .relation_metric import precision_recall_f1, scores_by_label
from .sampling import GroupedSampler
from .tagging_batches import TaggingCollator, training_pieces
from .task import Task, TrainingParts

if TYPE_CHECKING:
    from .arguments import Arguments
    from .preparation import Prepared


class TaggingTask(Task):
    flag = "ner"
    foreign_flags = ("max_negative_ratio", "label_smoothing_factor", "tie_inverse_labels", "teacher")
    word_classes = True
    batch_size = 32
    pipeline = "entity-recognition"
    metric_definition = (
        "A predicted span is right when its start, end and type all equal a gold span's. "
        "f1 = 2·right / (predicted + gold). Nested gold spans count, although the tagger gives only flat ones."
    )

    def read(self, source: str | Path, options: ReadOptions, labelled: bool) -> Iterator[Row]:
        return read_tagged_rows(source, options)

    def to_dataset(self, rows: Iterable[Row]) -> Dataset:
        return to_entity_dataset(rows)

    def to_rows(self, dataset: Dataset) -> Iterator[Row]:
        return (Row(row.pop("source"), row) for row in each_row(dataset))

    def fit_to_model(self, rows: Iterable[Row], model: Any, options: ReadOptions) -> Iterator[Row]:
        known = _entity_types(model.config)
        for row in rows:
            if not row.error and (unknown := {x["type"] for x in row.columns["entities"]} - set(known)):
                row.error = f"unknown entity type {min(unknown)!r}: the model's types are {', '.join(known)}"
            yield row

    def count_labels(self, rows: Dataset) -> Counter[str]:
        return Counter(entity["type"] for row in each_row(rows) for entity in row["entities"])

    def label_config(self, rows: Dataset, arguments: Arguments, base: Any) -> dict[str, Any]:
        types = sorted(self.count_labels(rows))
        if not types:
            raise InputError("the training data has no entities")
        if base is not None and set(tags_for(types)) <= base.label2id.keys():
            return {"labels": list(base.id2label.values())}
        return {"labels": tags_for(types)}

    def training_parts(self, prepared: Prepared, arguments: Arguments, seed: int) -> TrainingParts:
        rows, model = prepared.splits["train"], prepared.model
        records = (piece for row in each_row(rows) for piece in training_pieces(row, model.tokenizer))
        pieces = build_dataset(records, ENTITY_FEATURES)
        lengths = [len(text) for text in pieces["text"][:]]
        sampler = GroupedSampler(lengths, range(len(lengths)), arguments.run.train_batch_size, seed)
        swapper = MentionSwapper(each_row(pieces), arguments.data.swap_mentions, sampler)
        return TrainingParts(pieces, TaggingCollator(model.tokenizer, model.config.label2id, swapper), sampler)

    def predict(self, pipe: Any, rows: Dataset) -> Iterable[Any]:
        return pipe(rows["text"][:])

    def score_results(self, results: Iterable[Any], rows: Dataset, config: Any) -> dict[str, Any]:
        right: Counter[str] = Counter()
        said: Counter[str] = Counter()
        true: Counter[str] = Counter()
        for row, found in zip(each_row(rows), results, strict=True):
            gold, predicted = ({(x["start"], x["end"], x["type"]) for x in spans} for spans in (row["entities"], found))
            for counts, spans in ((right, gold & predicted), (said, predicted), (true, gold)):
                counts.update(entity_type for _, _, entity_type in spans)
        scores = precision_recall_f1(right.total(), said.total(), true.total())
        return scores | {"by_label": scores_by_label(right, said, true)}


def _entity_types(config: Any) -> list[str]:
    return sorted({tag.partition("-")[2] for tag in config.label2id} - {""})
