"""Cut a text at its entities' edges, so that flat markup can show nested and crossing ones."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Mark(NamedTuple):
    start: int
    end: int
    style: str
    caption: str


class Piece(NamedTuple):
    text: str
    covering: Sequence[Mark] = ()
    ending: Sequence[Mark] = ()


def marked_pieces(text: str, marks: Sequence[Mark], context: int | None = None) -> list[Piece]:
    """With `context`, only so many characters are kept before the first mark and after the last."""
    first, past = 0, len(text)
    if context is not None:
        first = max(first, min(mark.start for mark in marks) - context)
        past = min(past, max(mark.end for mark in marks) + context)
    edges = sorted({first, past, *(edge for mark in marks for edge in (mark.start, mark.end))})
    pieces = [Piece("…")] if first else []
    for start, end in pairwise(edges):
        covering = [mark for mark in marks if mark.start <= start < mark.end]
        pieces.append(Piece(text[start:end], covering, [mark for mark in covering if mark.end == end]))
    return [*pieces, Piece("…")] if past < len(text) else pieces
