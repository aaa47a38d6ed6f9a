"""An annotated document, whatever tool it came from."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..tokenization.mention_finding import check_span
from ..tokenization.sentence_splitting import sentence_spans
from .decoding import Source, source_name
from .example import Mention, Row

logger = logging.getLogger(__name__)


class Relation(NamedTuple):
    head: Mention
    tail: Mention
    label: str


class Sentence(NamedTuple):
    start: int
    end: int
    entities: list[Mention]  # with the document's offsets


@dataclass
class Document:
    source: str
    text: str
    entities: list[Mention] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    bad: list[Row] = field(default_factory=list)  # annotations that could not be read; pass them to `checked`
    relations_annotated: bool = True  # if not, a pair without a relation is unlabelled rather than unrelated
    relates_names: bool = False  # its relations hold between names, wherever they stand
    sources: dict[Mention | Relation, str] = field(default_factory=dict)  # for annotations with a line of their own
    counts: Counter[str] = field(default_factory=Counter)  # what reading changed or passed over

    def mention(self, start: int, end: int, kind: str | None) -> Mention:
        """The span without the spaces that a selection catches at its edges."""
        check_span(self.text, (start, end))
        selected = self.text[start:end]
        if not (name := selected.strip()):
            raise ValueError(f"the entity at offsets {start} to {end} is only white space")
        start += len(selected) - len(selected.lstrip())
        return Mention(name, start, start + len(name), kind)

    def reject(self, cause: object, source: str | None = None) -> None:
        self.bad.append(Row(source or self.source, {}, error=str(cause)))

    def sentences(self) -> list[Sentence]:
        """The sentences with their entities. No entity is cut: sentences that it runs over become one."""
        waiting = sorted(set(self.entities), key=lambda mention: (*mention[1:3], mention.type or ""), reverse=True)
        sentences: list[Sentence] = []
        reach = 0
        for start, end in sentence_spans(self.text):
            sentence = sentences.pop()._replace(end=end) if start < reach else Sentence(start, end, [])
            while waiting and waiting[-1].start < end:
                reach = max(reach, waiting[-1].end)
                sentence.entities.append(waiting.pop())
            sentences.append(sentence)
        return sentences


def shifted(mention: Mention, origin: int) -> Mention:
    """The mention in a text that starts at `origin`."""
    return Mention(mention.text, mention.start - origin, mention.end - origin, mention.type)


def log_counts(source: Source, counts: Counter[str]) -> None:
    if listed := [f"{what}: {count:,}" for what, count in counts.items() if count]:
        logger.info("%s: %s", source_name(source), "; ".join(listed))
