"""Put annotated spans back on their text, where the text was edited after it was annotated."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ..tokenization.mention_finding import Span

NEAR = 3  # a drift this small is an edit or two
FAR = 5000  # keeps the search linear in a long document


class Quoted(NamedTuple):
    """A span as annotated: its offsets, and the text that was there."""

    fragments: list[Span]
    quote: str


def place(text: str, spans: Sequence[Quoted]) -> list[Span | None]:
    """Where each span's text is, from its first fragment to its last, or None if that is unknown or ambiguous."""
    if "\r\n" in text:
        converted = _counting_carriage_returns(text, spans)
        spans = max(spans, converted, key=lambda reading: sum(_fits(text, span, 0) for span in reading))
    shifts: list[int | None] = [0 if _fits(text, span, 0) else None for span in spans]
    taken = {extent(span) for span, shift in zip(spans, shifts, strict=True) if shift == 0}
    spans = [span if shift == 0 else _resized(span) for span, shift in zip(spans, shifts, strict=True)]
    order = sorted(range(len(spans)), key=lambda index: spans[index].fragments)
    # An edit moves everything after it alike, so a neighbour on either side tells how far to look.
    for sweep in (order, order[::-1]):
        expected = 0
        for index in sweep:
            if shifts[index] is None:
                shifts[index] = _find_shift(text, spans[index], expected, taken)
            if (shift := shifts[index]) is not None:
                expected = shift
    return [None if shift is None else extent(span, shift) for span, shift in zip(spans, shifts, strict=True)]


def extent(span: Quoted, shift: int = 0) -> Span:
    return min(start for start, _ in span.fragments) + shift, max(end for _, end in span.fragments) + shift


def _find_shift(text: str, span: Quoted, expected: int, taken: set[Span]) -> int | None:
    if _fits(text, span, expected):
        return expected
    anchor = span.quote.split()[:1]
    if not anchor:
        return None
    origin = span.fragments[0][0]
    for reach in (NEAR, FAR):
        low, high = max(0, origin + expected - reach), max(0, origin + expected + reach + len(anchor[0]))
        found: list[int] = []
        position = text.find(anchor[0], low, high)
        while position >= 0 and len(found) < 2:
            if _fits(text, span, position - origin):
                found.append(position - origin)
            position = text.find(anchor[0], position + 1, high)
        if found:
            # A mention that another annotation already holds is no home for this one.
            return found[0] if len(found) == 1 and extent(span, found[0]) not in taken else None
    return None


def _fits(text: str, span: Quoted, shift: int) -> bool:
    if not all(0 <= start + shift < end + shift <= len(text) for start, end in span.fragments):
        return False
    found = "".join(text[start + shift : end + shift] for start, end in span.fragments)
    return found == span.quote or _comparable(found) == _comparable(span.quote)


def _comparable(text: str) -> str:
    """brat joins fragments with spaces, and editors change the width of punctuation."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def _resized(span: Quoted) -> Quoted:
    """A span in one piece takes the length of its text, since its end may be what is wrong."""
    start, quote = span.fragments[0][0], span.quote.strip()
    return Quoted([(start, start + len(quote))], quote) if len(span.fragments) == 1 else span


def _counting_carriage_returns(text: str, spans: Sequence[Quoted]) -> list[Quoted]:
    """The spans if they were measured before Windows doubled each line end."""
    line_ends = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]

    def moved(offset: int) -> int:
        return offset + bisect_left(line_ends, offset)

    return [Quoted([(moved(start), moved(end)) for start, end in span.fragments], span.quote) for span in spans]
