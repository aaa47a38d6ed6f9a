"""Rows of a tagging data set as batches for a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ..modeling.tag_scheme import OUTSIDE, tags_of_span
from ..tokenization.entity_window import token_span


def training_pieces(row: Mapping[str, Any], tokenizer: Any) -> Iterator[dict[str, Any]]:
    """The row cut as the pipeline cuts a long text. Of an entity that a cut divides, each piece keeps its part."""
    flat = _longest_entities(row["entities"])
    for start, end in tokenizer.pieces(row["text"]):
        entities = [
            entity | {"start": max(entity["start"], start) - start, "end": min(entity["end"], end) - start}
            for entity in flat
            if entity["start"] < end and entity["end"] > start
        ]
        yield {"text": row["text"][start:end], "entities": entities, "source": row["source"]}


def _longest_entities(entities: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Tags cannot overlap."""
    kept: list[dict[str, Any]] = []
    taken: set[int] = set()
    for entity in sorted(entities, key=lambda entity: entity["start"] - entity["end"]):
        if taken.isdisjoint(covered := range(entity["start"], entity["end"])):
            taken.update(covered)
            kept.append(entity)
    return kept


@dataclass
class TaggingCollator:
    tokenizer: Any
    label2id: Mapping[str, int]
    augment: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        if self.augment is not None:
            rows = [self.augment(row) for row in rows]
        batch = dict(self.tokenizer([row["text"] for row in rows], return_tensors="pt"))
        batch["labels"] = torch.full_like(batch["input_ids"], -100)
        for labels, row in zip(batch["labels"], rows, strict=True):
            tags = self._tags(row)
            labels[: len(tags)] = torch.tensor([self.label2id[tag] for tag in tags])
        return batch

    def _tags(self, row: Mapping[str, Any]) -> list[str]:
        folded = self.tokenizer.vocabulary.split(row["text"])
        tags = [OUTSIDE] * len(folded.tokens)
        for entity in row["entities"]:
            start, end = token_span(folded, (entity["start"], entity["end"]))
            # Two entities that touch inside a number claim the same token.
            if all(tag == OUTSIDE for tag in tags[start:end]):
                tags[start:end] = tags_of_span(end - start, entity["type"])
        return tags
