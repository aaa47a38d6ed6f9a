"""Decide which mentions a pair of names means."""

from bisect import bisect_left

Span = tuple[int, int]


def find_mentions(text: str, name: str) -> list[Span]:
    """Every occurrence of `name`, overlapping ones included."""
    if not name:
        raise ValueError("an entity is empty")
    spans = []
    start = text.find(name)
    while start >= 0:
        spans.append((start, start + len(name)))
        start = text.find(name, start + 1)
    if not spans:
        raise ValueError(f"entity {name!r} is not in the text")
    return spans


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
