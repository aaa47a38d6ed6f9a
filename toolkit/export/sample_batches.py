"""Batches made from a tokenizer's own vocabulary, to trace a model and to check its export."""

import random
from typing import Any

from torch import Tensor
from torch.nn import functional

from ..tokenization.text_folding import NUMBER
from ..tokenization.tokenization_lattice import WORD_SET_KEYS

Batch = dict[str, Tensor]


def free_axes(batch: Batch) -> dict[str, dict[int, str]]:
    special = {"entity_positions": {}, "piece_ids": {1: "pieces"}}
    special |= {name: {1: "length", 3: "word_set_size"} for name in WORD_SET_KEYS}
    return {name: {0: "batch"} | special.get(name, {1: "length"}) for name in batch}


def tracing_batch(tokenizer: Any, with_entities: bool) -> Batch:
    # Tracing would fix an axis of size 1, and many lexicons have no larger set.
    return _with_set_size(_batch(tokenizer, with_entities, [13, 9, 6], pairs=2), 2)


def checking_batches(tokenizer: Any, with_entities: bool) -> list[Batch]:
    """From the least that a model takes to the most, with each axis both shorter and longer than in tracing."""
    least = {name: rows[:1] for name, rows in _batch(tokenizer, with_entities, [1], pairs=1).items()}
    many_pairs = _batch(tokenizer, with_entities, [24, 7, 2], pairs=40)
    longest = _batch(tokenizer, with_entities, [min(tokenizer.model_max_length, 512), 40], pairs=1)
    return [_with_set_size(least, 1), many_pairs, _with_set_size(longest, max(tokenizer.max_word_set_size, 3))]


def _batch(tokenizer: Any, with_entities: bool, lengths: list[int], pairs: int) -> Batch:
    """A text of each length. With entities, each has `pairs` pairs in both directions."""
    choices = random.Random(sum(lengths))
    texts = [_text(tokenizer, min(length, tokenizer.model_max_length), choices) for length in lengths]
    spans = None
    if with_entities:
        rows = [(text, _span(tokenizer, text, choices), _span(tokenizer, text, choices)) for text in texts * pairs]
        rows.sort(key=lambda row: row[0])
        texts = [text for text, _, _ in rows for _ in range(2)]
        spans = [pair for _, head, tail in rows for pair in ((head, tail), (tail, head))]
    trees = [_tree(tokenizer, text) for text in texts] if tokenizer.tree_source else None
    return dict(tokenizer(texts, entity_spans=spans, trees=trees, truncation=True, return_tensors="pt"))


def _text(tokenizer: Any, length: int, choices: random.Random) -> str:
    vocabulary = tokenizer.vocabulary
    known = [x for x in (*vocabulary.tokens, *vocabulary.words) if x.isalpha() and NUMBER not in x] or ["a"]
    words = choices.choices(known, k=length)
    return " ".join(words) if tokenizer.by_word else "".join(words)[:length]


def _span(tokenizer: Any, text: str, choices: random.Random) -> tuple[int, int]:
    _, starts, ends = tokenizer.vocabulary.split(text)
    first = choices.randrange(len(starts))
    return starts[first], ends[min(first + choices.randrange(3), len(ends) - 1)]


def _tree(tokenizer: Any, text: str) -> list[tuple[int, int, int]]:
    """A binary tree over the tokens, so that no parser is needed."""
    _, starts, ends = tokenizer.vocabulary.split(text)
    return [(start, end, number // 2) for number, (start, end) in enumerate(zip(starts, ends, strict=True), 1)]


def _with_set_size(batch: Batch, size: int) -> Batch:
    def resized(sets: Tensor) -> Tensor:
        return functional.pad(sets, (0, size - sets.shape[-1]))

    return batch | {name: resized(batch[name]) for name in WORD_SET_KEYS}
