"""Rows of a relation data set as batches for a model."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from datasets import Dataset

from ..data.loading import each_row
from ..modeling.relation_pipeline import encode_pairs
from ..tokenization.dependency_trees import Tree
from ..tokenization.mention_finding import Span
from .installed_tokenizer import as_installed


class Pair(NamedTuple):
    text: str
    head: Span
    tail: Span
    tree: Tree | None = None

    def reversed(self) -> Pair:
        return Pair(self.text, self.tail, self.head, self.tree)


def tree_of(row: Mapping[str, Any]) -> Any:
    return tuple(map(tuple, row["tree"])) if row.get("tree") else None


def pair_of(row: Mapping[str, Any]) -> Pair:
    head, tail = row["head"], row["tail"]
    return Pair(row["text"], (head["start"], head["end"]), (tail["start"], tail["end"]), tree_of(row))


def undirected(pair: Pair) -> Pair:
    return pair if pair.head <= pair.tail else pair.reversed()


def gold_labels(rows: Dataset) -> dict[Pair, set[str]]:
    """Rows with the same text, head and tail merge into one pair."""
    gold: dict[Pair, set[str]] = {}
    for row in each_row(rows):
        gold.setdefault(pair_of(row), set()).add(row["relation"])
    return gold


@dataclass
class PairCollator:
    """Takes positions in `pairs`. A pair's target is all its gold labels, and no relation only if it has no other."""

    tokenizer: Any
    config: Any
    pairs: Sequence[Pair]
    gold: Mapping[Pair, Set[str]]

    def __post_init__(self) -> None:
        # Parsed once, and not in every epoch.
        parses = self.tokenizer.tree_source is not None and not self.tokenizer.needs_given_trees
        texts = list(dict.fromkeys(pair.text for pair in self.pairs)) if parses else []
        self.trees = dict(zip(texts, self.tokenizer.trees(texts), strict=True)) if parses else {}

    def __call__(self, positions: Sequence[int]) -> dict[str, torch.Tensor]:
        pairs, none = [self.pairs[position] for position in positions], {self.config.no_relation_label}
        labels = torch.zeros(len(pairs), self.config.num_labels)
        for row, pair in enumerate(pairs):
            for label in (gold := self.gold.get(pair, set())) - none or gold:
                labels[row, self.config.label2id[label]] = 1
        if self.trees:
            pairs = [pair._replace(tree=self.trees[pair.text]) for pair in pairs]
        return dict(encode_pairs(self.tokenizer, pairs), labels=labels)


@dataclass
class RelationCollator:
    """Tokenizes rows of `load_relations` or `load_dataset`. `Trainer` needs `remove_unused_columns=False` for it."""

    tokenizer: Any
    label2id: Mapping[str, int]

    def __post_init__(self) -> None:
        self.tokenizer = as_installed(self.tokenizer)

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        pairs = [pair_of(row) for row in rows]
        if not self.tokenizer.needs_given_trees:
            pairs = [pair._replace(tree=None) for pair in pairs]
        batch = dict(encode_pairs(self.tokenizer, pairs))
        if all(row.get("relation") is not None for row in rows):
            for row in rows:
                if row["relation"] not in self.label2id:
                    raise ValueError(f"{row.get('source', 'a row')}: unknown label {row['relation']!r}")
            batch["labels"] = torch.tensor([self.label2id[row["relation"]] for row in rows])
        return batch
