"""Spans from tags in BIO, BIOES, BMES and their kin."""

import re
from collections.abc import Sequence

TAG = re.compile(r"O|([BIMELSU])(?:[-_](\S+))?", re.IGNORECASE)
WORD = "word"  # the type of a tag that names none


class TagError(ValueError):
    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def continues(tag: str, following: str) -> bool:
    """Whether `following` can only belong to the span that `tag` leaves open."""
    return tag.startswith(("B", "I", "M")) and following.startswith(("M", "E", "L")) and tag[1:] == following[1:]


def tagged_spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Each span's first token, the token after its last, and its type.

    Where no tag marks an end, I may open a span, as it does in CoNLL-2003. Where tags do, spans must be whole.
    """
    parsed = []
    for index, tag in enumerate(tags):
        if not (match := TAG.fullmatch(tag)):
            raise TagError(index, f"{tag!r} is not a tag such as O, B-ORG, I-ORG, M-ORG, E-ORG or S-ORG")
        parsed.append(((match[1] or "O").upper(), match[2] or WORD))
    marks_ends = any(place in "MEL" for place, _ in parsed)
    spans: list[tuple[int, int, str]] = []
    open_type = None
    for index, (place, kind) in enumerate(parsed):
        if place in "IMEL" and kind == open_type:
            spans[-1] = (spans[-1][0], index + 1, kind)
        elif marks_ends and open_type:
            raise TagError(index, f"{tags[index]} follows {tags[index - 1]}, whose span has not ended")
        elif marks_ends and place in "IMEL":
            raise TagError(index, f"{tags[index]} continues a span that has not begun")
        elif place != "O":
            spans.append((index, index + 1, kind))
        open_type = kind if place in "BIM" else None
    if marks_ends and open_type:
        raise TagError(len(tags) - 1, f"the sentence stops at {tags[-1]}, whose span has not ended")
    return spans
