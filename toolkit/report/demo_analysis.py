"""The entities and triples of a text that was pasted into the demo."""

from copy import copy
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

from ..errors import InputError
from ..inference.extraction import Entity, Extractor
from ..inference.name_list import NameList
from ..training.relation_batches import Pair, pair_of

MAX_CHARACTERS = 2000
# Pairs grow as the square of a sentence's entities, so the limit on characters does not bound the work.
MAX_PAIRS = 2000


class Analysis(NamedTuple):
    """Entities' offsets refer to the whole text. `pairs` has each pair's label, or None; the triples come first."""

    entities: list[Entity]
    triples: list[dict[str, Any]]
    pairs: dict[Pair, str | None]


class Analyser:
    """`pipe` is a classifier, with `entities` as for `Extractor` or None, or it is a tagger."""

    def __init__(self, pipe: Any, entities: Any = None, threshold: float = 0.0, device: str | None = None) -> None:
        self.pipe, self.needs_names = pipe, entities is None
        self.extractor = None
        if pipe.task == "relation-classification":
            self.extractor = Extractor(_no_entities if entities is None else entities, pipe, threshold, device)
        elif entities is not None or threshold:
            raise InputError("--entities and --threshold go with a relation classifier, and this model is a tagger")

    def __call__(self, text: str, names: str = "") -> Analysis:
        for what, value in (("text", text), ("list of names", names)):
            if len(value) > MAX_CHARACTERS:
                raise InputError(f"The {what} has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}.")
        if not text.strip():
            raise InputError("Paste some text first.")
        if self.extractor is None:
            return Analysis(self.pipe(text), [], {})
        extractor = copy(self.extractor)
        if names.strip():
            listed = NameList(names.splitlines(), extractor.folding)
            extractor.find_entities = partial(_names_first, listed, extractor.find_entities)
        elif self.needs_names:
            raise InputError("List the entities' names, one a line, or start the demo with --entities.")
        return _extract(extractor, text)


def _extract(extractor: Extractor, text: str) -> Analysis:
    sentences = list(extractor.entities([(None, text)]))
    count = sum(len(found) * (len(found) - 1) for _, found in sentences)
    if count > MAX_PAIRS:
        raise InputError(f"The text has {count:,} pairs of entities; the limit is {MAX_PAIRS:,}.")
    triples = sorted(extractor(text), key=lambda triple: -triple["score"])
    pairs: dict[Pair, str | None] = {}
    for triple in triples:
        head, tail = (_shifted(triple[role], -triple["sentence_start"]) for role in ("head", "tail"))
        pairs.setdefault(pair_of({"text": triple["sentence"], "head": head, "tail": tail}), triple["label"])
    for sentence, found in sentences:
        for head, tail in permutations(found, 2):
            pairs.setdefault(pair_of({"text": sentence.text, "head": head, "tail": tail}), None)
    return Analysis([_shifted(x, sentence.start) for sentence, found in sentences for x in found], triples, pairs)


def _shifted(entity: Entity, shift: int) -> Entity:
    return entity | {"start": entity["start"] + shift, "end": entity["end"] + shift}


def _no_entities(texts: list[str]) -> list[list[Entity]]:
    return [[] for _ in texts]


def _names_first(names: NameList, find_others: Any, texts: list[str]) -> list[list[Entity]]:
    """A listed name replaces the entities that it overlaps. One with its very span stays, since that has a type."""
    merged = []
    for listed, others in zip(names(texts), find_others(texts), strict=True):
        by_span = {(x["start"], x["end"]): x for x in listed}
        for other in others:
            span = start, end = other["start"], other["end"]
            if span in by_span or not any(x["start"] < end and start < x["end"] for x in listed):
                by_span[span] = other
        merged.append([by_span[span] for span in sorted(by_span)])
    return merged
