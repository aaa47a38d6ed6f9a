"""Rows of a tagging data set as batches for a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ..modeling.tag_scheme import OUTSIDE, tags_of_span
from ..tokenization.entity_window import token_span
from ..tokenization.text_folding import fold


def training_pieces(row: Mapping[str, Any], tokenizer: Any) -> Iterator[dict[str, Any]]:
    """The row cut as the pipeline cuts a long text. Of an entity that a cut divides, each piece keeps its part."""
    for start, end in tokenizer.pieces(row["text"]):
        entities = [
            entity | {"start": max(entity["start"], start) - start, "end": min(entity["end"], end) - start}
            for entity in row["entities"]
            if entity["start"] < end and entity["end"] > start
        ]
        yield {"text": row["text"][start:end], "entities": entities, "source": row["source"]}


@dataclass
class TaggingCollator:
    tokenizer: Any
    label2id: Mapping[str, int]

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        batch = dict(self.tokenizer([row["text"] for row in rows], return_tensors="pt"))
        batch["labels"] = torch.full_like(batch["input_ids"], -100)
        for labels, row in zip(batch["labels"], rows, strict=True):
            tags = self._tags(row)
            labels[: len(tags)] = torch.tensor([self.label2id[tag] for tag in tags])
        return batch

    def _tags(self, row: Mapping[str, Any]) -> list[str]:
        """Where entities overlap, the longest keeps its tags."""
        tokens, boundaries = fold(row["text"], self.tokenizer.vocabulary.folding)
        tags = [OUTSIDE] * len(tokens)
        for entity in sorted(row["entities"], key=lambda entity: entity["start"] - entity["end"]):
            start, end = token_span(boundaries, (entity["start"], entity["end"]))
            if all(tag == OUTSIDE for tag in tags[start:end]):
                tags[start:end] = tags_of_span(end - start, entity["type"])
        return tags
