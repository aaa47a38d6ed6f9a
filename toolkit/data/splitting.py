"""Splits that share no sentence."""

import random
from collections import Counter
from typing import TYPE_CHECKING

from networkx.utils import UnionFind

from ..errors import InputError
from ..tokenization.sentence_splitting import sentence_spans

if TYPE_CHECKING:
    from datasets import Dataset


def split_off_validation(dataset: Dataset, fraction: float = 0.1, seed: int = 42) -> tuple[Dataset, Dataset]:
    """Training and validation rows, each in their first order. Texts that share a sentence stay together."""
    if not 0 < fraction < 1:
        raise InputError(f"the validation fraction must be between 0 and 1, not {fraction}")
    groups = _group_of_each(dataset["text"][:])
    sizes = Counter(groups)
    if len(sizes) < 2:
        raise InputError(
            f"too few different sentences in {len(groups):,} rows to split off a validation set; "
            "add rows, or pass --validation_file"
        )
    shuffled = random.Random(seed).sample(list(sizes), len(sizes))
    room = round(fraction * len(groups))
    held_out = set()
    for group in shuffled[1:]:  # the first is sure to stay for training
        if sizes[group] <= room:
            held_out.add(group)
            room -= sizes[group]
    held_out = held_out or {min(shuffled, key=sizes.__getitem__)}
    return (
        dataset.select([index for index, group in enumerate(groups) if group not in held_out]),
        dataset.select([index for index, group in enumerate(groups) if group in held_out]),
    )


def shared_sentences(a: Dataset, b: Dataset) -> int:
    """How many different sentences are in both."""
    return len(_sentences_of(a) & _sentences_of(b))


def without_sentences_of(dataset: Dataset, others: list[Dataset]) -> Dataset:
    held_out, texts = set().union(*map(_sentences_of, others)), dataset["text"][:]
    clean = {text for text in set(texts) if held_out.isdisjoint(_sentences(text))}
    return dataset.select([index for index, text in enumerate(texts) if text in clean])


def _sentences_of(dataset: Dataset) -> set[str]:
    return {part for text in set(dataset["text"][:]) for part in _sentences(text)}


def _sentences(text: str) -> list[str]:
    """Stray punctuation is no sentence: it would tie unrelated texts together."""
    parts = (text[start:end] for start, end in sentence_spans(text))
    return [part for part in parts if any(map(str.isalnum, part))] or [text]


def _group_of_each(texts: list[str]) -> list[str]:
    linked, first_sentence = UnionFind(), {}
    for text in dict.fromkeys(texts):
        sentences = _sentences(text)
        linked.union(*sentences)
        first_sentence[text] = sentences[0]
    return [linked[first_sentence[text]] for text in texts]
