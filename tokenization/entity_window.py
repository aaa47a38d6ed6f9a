"""Turn offsets into token positions, and cut long text down to a window around the entities."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from .mention_finding import Span
from .text_folding import FoldedText


def token_span(folded: FoldedText, span: Span) -> Span:
    """The tokens that cover a span of the caller's text."""
    first, past = bisect_right(folded.ends, span[0]), bisect_left(folded.starts, span[1])
    if first >= past:
        raise ValueError(f"the entity at offsets ({span[0]}, {span[1]}) is only white space")
    return first, past


def cut_to_window(folded: FoldedText, entities: list[Span], max_length: int) -> tuple[FoldedText, list[Span]]:
    """The tokens that are kept, and the entities' positions among them."""
    first, *rest = stretches = window(len(folded.tokens), entities, max_length)
    tokens, starts, ends = (column[slice(*first)] for column in folded)
    for start, end in rest:
        tokens += folded.tokens[start:end]
        starts, ends = [*starts, *folded.starts[start:end]], [*ends, *folded.ends[start:end]]
    return FoldedText(tokens, starts, ends), [_position_in_window(stretches, entity) for entity in entities]


def window(length: int, entities: Sequence[Span], max_length: int) -> list[Span]:
    """One or two stretches of tokens, `max_length` in all, that hold every entity whole."""
    if length <= max_length or not entities:
        return [(0, min(length, max_length))]
    first, second = sorted(entities)
    start, end = first[0], max(first[1], second[1])
    if end - start <= max_length:
        start = min(max(start - (max_length - (end - start)) // 2, 0), length - max_length)
        return [(start, start + max_length)]
    gap = max(second[0] - first[1], 0)
    spare = max_length - (end - start - gap)
    if spare < 0:
        raise ValueError(
            f"the two entities take {end - start - gap} tokens, more than the maximum length of {max_length}"
        )
    # Too far apart for one stretch, so the middle of the text between them goes.
    before, after = min(spare // 4, start), min(spare // 4, length - end)
    between = spare - before - after
    return [(start - before, first[1] + between // 2), (second[0] - (between - between // 2), end + after)]


def _position_in_window(stretches: Sequence[Span], entity: Span) -> Span:
    kept_before = sum(min(end, entity[0]) - start for start, end in stretches if start < entity[0])
    return kept_before, kept_before + entity[1] - entity[0]
