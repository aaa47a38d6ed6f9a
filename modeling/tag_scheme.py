"""Tags such as B-ORG: which may follow which, and how they map to spans. BMES, BIOES and BIO are understood."""

from collections.abc import Iterable, Sequence

OUTSIDE = "O"


def _parse(tag: str) -> tuple[str, str]:
    prefix, _, entity_type = tag.partition("-")
    return (prefix.replace("I", "M"), entity_type) if prefix in ("B", "I", "M", "E", "S") else (OUTSIDE, "")


def tags_for(entity_types: Iterable[str]) -> list[str]:
    return [OUTSIDE] + [f"{prefix}-{name}" for name in entity_types for prefix in "BMES"]


def allowed_transitions(tags: Sequence[str]) -> list[list[bool]]:
    """`[from][to]`, with one more row and column for the edge of the sentence."""
    parsed = [*map(_parse, tags), (OUTSIDE, "")]
    marks_ends = any(prefix == "E" for prefix, _ in parsed)

    def allowed(before: tuple[str, str], after: tuple[str, str]) -> bool:
        if after[0] in "ME":
            return before[0] in "BM" and before[1] == after[1]
        return not (marks_ends and before[0] in "BM")

    return [[allowed(before, after) for after in parsed] for before in parsed]


def tags_of_span(length: int, entity_type: str) -> list[str]:
    return [f"{prefix}-{entity_type}" for prefix in ("S" if length == 1 else "B" + "M" * (length - 2) + "E")]


def spans_of_tags(tags: Iterable[str]) -> list[tuple[int, int, str]]:
    """The start, end and type of each entity in a valid sequence."""
    spans: list[tuple[int, int, str]] = []
    for index, (prefix, entity_type) in enumerate(map(_parse, tags)):
        if prefix in "BS":
            spans.append((index, index + 1, entity_type))
        elif prefix != OUTSIDE:
            spans[-1] = (spans[-1][0], index + 1, entity_type)
    return spans
