"""Rows of a relation data set as batches for a model."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from datasets import Dataset

from ..data.loading import each_row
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


def gold_labels(rows: Dataset) -> dict[Pair, set[str]]:
    """Rows with the same text, head and tail merge into one pair."""
    gold: dict[Pair, set[str]] = {}
    for row in each_row(rows):
        gold.setdefault(pair_of(row), set()).add(row["relation"])
    return gold


def encode_pairs(tokenizer: Any, pairs: Sequence[Pair]) -> dict[str, torch.Tensor]:
    texts, spans = [pair.text for pair in pairs], [pair[1:] for pair in pairs]
    return dict(tokenizer(texts, entity_spans=spans, return_tensors="pt"))


@dataclass
class PairCollator:
    """Takes positions in `pairs`. A pair's target is all its gold labels, and no relation only if it has no other."""

    tokenizer: Any
    config: Any
    pairs: Sequence[Pair]
    gold: Mapping[Pair, Set[str]]

    def __call__(self, positions: Sequence[int]) -> dict[str, torch.Tensor]:
        pairs, none = [self.pairs[position] for position in positions], {self.config.no_relation_label}
        labels = torch.zeros(len(pairs), self.config.num_labels)
        for row, pair in enumerate(pairs):
            for label in (gold := self.gold.get(pair, set())) - none or gold:
                labels[row, self.config.label2id[label]] = 1
        return encode_pairs(self.tokenizer, pairs) | {"labels": labels}


@dataclass
class RelationCollator:
    """Tokenizes rows of `load_relations` or `load_dataset`. `Trainer` needs `remove_unused_columns=False` for it."""

    tokenizer: Any
    label2id: Mapping[str, int]

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        batch = encode_pairs(self.tokenizer, [pair_of(row) for row in rows])
        if all(row.get("relation") is not None for row in rows):
            for row in rows:
                if row["relation"] not in self.label2id:
                    raise ValueError(f"{row.get('source', 'a row')}: unknown label {row['relation']!r}")
            batch["labels"] = torch.tensor([self.label2id[row["relation"]] for row in rows])
        return batch
