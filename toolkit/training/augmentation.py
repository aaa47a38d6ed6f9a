"""Altered copies of training pairs. An edit may change the relation, so only a teacher can label them."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..tokenization.mention_finding import splits_word
from .relation_batches import Pair, undirected

_SWAP_NAME, _BORROW_PART, _DROP_STRETCH, _LONGEST_DROP = 0.5, 0.2, 0.25, 8
_MOST_DROPPED_WORDS = 3


class Parts(NamedTuple):
    """A text around two entities. Where they overlap, `first` holds both, and `between` and `second` are empty."""

    before: str
    first: str
    between: str
    second: str
    after: str


def altered_copies(pairs: Sequence[Pair], seed: str, by_word: bool = False) -> list[Pair]:
    """One copy of each pair, in the directions that it has: with other names, borrowed context and dropped text."""
    directions: dict[Pair, list[bool]] = {}
    for pair in pairs:
        directions.setdefault(undirected(pair), []).append(pair != undirected(pair))
    rng, parts = random.Random(seed), {pair: _parts(pair) for pair in directions}
    donors = [x for x in parts.values() if x.second] or list(parts.values())
    copies: list[Pair] = []
    for pair, flips in directions.items():
        copy = _altered(pair, parts[pair], donors, rng, by_word)
        copies += (copy.reversed() if flipped else copy for flipped in flips)
    return copies


def _parts(pair: Pair) -> Parts:
    text, (start, end), (second_start, second_end), _ = pair
    if second_start < end:
        end = second_start = second_end = max(end, second_end)
    return Parts(
        text[:start], text[start:end], text[end:second_start], text[second_start:second_end], text[second_end:]
    )


def _altered(pair: Pair, parts: Parts, donors: Sequence[Parts], rng: random.Random, by_word: bool) -> Pair:
    context = [_edited(parts, index, donors, rng, by_word) for index in (0, 2, 4)]
    if not parts.second:
        shift = len(context[0]) - len(parts.before)
        head, tail = ((start + shift, end + shift) for start, end in (pair.head, pair.tail))
        return Pair(context[0] + parts.first + context[2], head, tail)
    names = []
    for index in (1, 3):
        name = parts[index]
        if rng.random() < _SWAP_NAME:
            name = rng.choice(donors)[index]
            context = [_renamed(text, parts[index], name) for text in context]
        names.append(name)
    start = len(context[0])
    second_start = start + len(names[0]) + len(context[1])
    text = context[0] + names[0] + context[1] + names[1] + context[2]
    return Pair(text, (start, start + len(names[0])), (second_start, second_start + len(names[1])))


def _renamed(text: str, old: str, new: str) -> str:
    return re.sub(re.escape(old), lambda x: old if any(splits_word(text, edge) for edge in x.span()) else new, text)


def _edited(parts: Parts, index: int, donors: Sequence[Parts], rng: random.Random, by_word: bool) -> str:
    text = (rng.choice(donors) if rng.random() < _BORROW_PART else parts)[index]
    if text and rng.random() < _DROP_STRETCH:
        if by_word:
            # The first and the last stay, and with them the spaces beside the entities.
            words = text.split(" ")
            start = rng.randint(1, max(len(words) - 2, 1))
            del words[start : min(start + rng.randint(1, _MOST_DROPPED_WORDS), len(words) - 1)]
            return " ".join(words)
        start = rng.randrange(len(text))
        return text[:start] + text[start + rng.randint(1, _LONGEST_DROP) :]
    return text
