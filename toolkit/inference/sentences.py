"""The sentences of documents, which may come in pieces."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..tokenization.mention_finding import Span
from ..tokenization.sentence_splitting import sentence_spans

# An id, and a text or its consecutive pieces.
Document = tuple[str | None, str | Iterable[str]]

_LONGEST_LINE_HELD = 1 << 18
# A line that starts in lower case may go on with the sentence before it.
_UP_TO_A_NEW_LINE = re.compile(r".*\n(?=[^a-z])", re.DOTALL)


class Sentence(NamedTuple):
    document: str | None
    start: int
    text: str


def sentences_of(documents: Iterable[Document], longest: int, splittable: Callable[[str], str]) -> Iterator[Sentence]:
    """`splittable` gives a text of the same length, without the stops that end no sentence."""

    def spans_of(text: str) -> Iterator[Span]:
        return sentence_spans(splittable(text), longest)

    for name, content in documents:
        offset = 0
        parts = [(content, spans_of(content))] if isinstance(content, str) else _parts(content, spans_of)
        for part, spans in parts:
            yield from (Sentence(name, offset + start, part[start:end]) for start, end in spans)
            offset += len(part)


def _parts(pieces: Iterable[str], spans_of: Callable[[str], Iterator[Span]]) -> Iterator[tuple[str, Iterable[Span]]]:
    """The same text, cut only between sentences, each part with its sentences."""
    held = ""
    for piece in pieces:
        held += piece
        if cut := ended.end() if (ended := _UP_TO_A_NEW_LINE.match(held)) else 0:
            yield held[:cut], spans_of(held[:cut])
        elif len(held) > _LONGEST_LINE_HELD:
            spans = list(spans_of(held))
            cut = _late_sentence_start(held, [start for start, _ in spans])
            yield held[:cut], [span for span in spans if span[0] < cut]
        held = held[cut:]
    yield held, spans_of(held)


def _late_sentence_start(text: str, starts: list[int]) -> int:
    """Well before the end, which more text may change, and outside straight quotes, which the splitter counts."""
    late = [start for start in starts if start > len(text) // 2] or [len(text)]
    return next((start for start in late[: len(late) // 2][:50] if text.count('"', 0, start) % 2 == 0), late[0])
