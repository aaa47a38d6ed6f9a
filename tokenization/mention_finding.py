"""Decide which mentions a pair of names means."""

from bisect import bisect_left

Span = tuple[int, int]


def find_mentions(text: str, name: str) -> list[Span]:
    """Every occurrence of `name`, overlapping ones included. "art" in "party" counts only if there is no other."""
    if not name:
        raise ValueError("an entity is empty")
    spans = []
    start = text.find(name)
    while start >= 0:
        spans.append((start, start + len(name)))
        start = text.find(name, start + 1)
    if not spans:
        raise ValueError(f"entity {name!r} is not in the text")
    if len(spans) == 1:
        return spans
    return [span for span in spans if not (splits_word(text, span[0]) or splits_word(text, span[1]))] or spans


def splits_word(text: str, position: int) -> bool:
    """Whether the position is inside a number or a word of an alphabet. "TCL2027" is two things."""
    around = text[max(position - 1, 0) : position + 1]
    return len(around) == 2 and (around.isdecimal() or all(char.islower() or char.isupper() for char in around))


def check_span(text: str, span: Span) -> Span:
    start, end = span
    if not 0 <= start < end <= len(text):
        raise ValueError(f"entity offsets ({start}, {end}) are not a span of a text of {len(text)} characters")
    return start, end


def find_pair(text: str, head: str | Span, tail: str | Span) -> tuple[Span, Span]:
    """The spans of the head and the tail, each given as a name or as offsets.

    Offsets are kept. Names take the closest mentions that do not overlap, and overlapping ones only where there are
    no others. Ties go to the earliest, so swapping the head and the tail picks the same two mentions.
    """
    heads, tails = (
        find_mentions(text, entity) if isinstance(entity, str) else [check_span(text, entity)]
        for entity in (head, tail)
    )
    apart = _next_neighbours(heads, tails) + [pair[::-1] for pair in _next_neighbours(tails, heads)]
    if not apart:
        return heads[0], tails[0]
    return min(apart, key=lambda pair: (max(pair)[0] - min(pair)[1], min(pair)))


def _next_neighbours(spans: list[Span], others: list[Span]) -> list[tuple[Span, Span]]:
    """Each span with the first of `others` that starts at or after its end."""
    following = ((span, bisect_left(others, (span[1], 0))) for span in spans)
    return [(span, others[index]) for span, index in following if index < len(others)]
