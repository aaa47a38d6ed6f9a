"""Fold the ways of writing one thing into one token, and remember where each token came from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# Every number is folded away, so a digit is free to stand for a whole number in folded text.
NUMBER = "0"
NUMBER_TOKEN = "<N>"
# FinRE and SanWen mask numbers untidily ("<N>.5<N>", "1<N>"). A comma joins only a group of thousands.
NUMBER_PATTERN = re.compile(r"(?:<n>|[0-9])+(?:(?:\.|,(?=[0-9]{3}(?![0-9])))(?:<n>|[0-9])+)*")


class FoldedText(NamedTuple):
    """Token `i` is `text[starts[i]:ends[i]]`."""

    tokens: Any  # a string with one character a token, or a tuple of words
    starts: Sequence[int]
    ends: Sequence[int]


def fold(text: str, table: Mapping[int, int]) -> FoldedText:
    """Replace characters one for one by `table`, then each number by one token."""
    text = text.translate(table)
    boundaries: list[int] = []
    pieces, position = [], 0
    for number in NUMBER_PATTERN.finditer(text):
        pieces.append(text[position : number.start()])
        boundaries += range(position, number.start() + 1)
        position = number.end()
    if not pieces:
        return FoldedText(text, range(len(text)), range(1, len(text) + 1))
    boundaries += range(position, len(text) + 1)
    return FoldedText(NUMBER.join([*pieces, text[position:]]), boundaries[:-1], boundaries[1:])
