"""Rows of a relation data set as batches for a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ..tokenization.mention_finding import Span


class Pair(NamedTuple):
    text: str
    head: Span
    tail: Span


def pair_of(row: Mapping[str, Any]) -> Pair:
    head, tail = row["head"], row["tail"]
    return Pair(row["text"], (head["start"], head["end"]), (tail["start"], tail["end"]))


def undirected(pair: Pair) -> Pair:
    return pair if pair.head <= pair.tail else Pair(pair.text, pair.tail, pair.head)


@dataclass
class RelationCollator:
    """Tokenizes rows of `load_relations` or `load_dataset`. `Trainer` needs `remove_unused_columns=False` for it."""

    tokenizer: Any
    label2id: Mapping[str, int]

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        pairs, labels = [pair_of(row) for row in rows], [row.get("relation") for row in rows]
        texts, spans = [pair.text for pair in pairs], [pair[1:] for pair in pairs]
        batch = dict(self.tokenizer(texts, entity_spans=spans, return_tensors="pt"))
        if None not in labels:
            for row in rows:
                if row["relation"] not in self.label2id:
                    raise ValueError(f"{row.get('source', 'a row')}: unknown label {row['relation']!r}")
            batch["labels"] = torch.tensor([self.label2id[row["relation"]] for row in rows])
        return batch
