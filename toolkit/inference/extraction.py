"""From raw text to triples: sentences, entities, pairs, labels."""

import logging
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from ..errors import InputError
from ..tokenization.sentence_splitting import sentence_spans
from .name_list import NameList, read_names
from .placement import placed_pipeline

logger = logging.getLogger(__name__)

Entity = dict[str, Any]
_SENTENCES_AT_ONCE = 1024
_PAIRS_AT_ONCE = 8192


class Sentence(NamedTuple):
    document: str | None
    start: int
    text: str


class Extractor:
    """`entities` is a tagger's checkpoint, a file of names, a list of names, or a mapping of names to types.

    Either model may also be a pipeline that is already loaded. Triples that score below `threshold` are left out.
    """

    def __init__(
        self, entities: Any, relations: Any, threshold: float = 0.0, device: str | None = None, bf16: bool | None = None
    ) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        self.threshold = threshold
        self.classifier = relations
        if isinstance(relations, str | Path):
            self.classifier = placed_pipeline(relations, "relation-classification", device, bf16)
        self.folding = self.classifier.tokenizer.vocabulary.folding
        self.find_entities = self._entity_finder(entities, device, bf16)

        config = self.classifier.model.config
        self.no_relation_label = config.no_relation_label
        if self.no_relation_label is None:
            logger.warning("the classifier has no no-relation label, so it relates every pair; set a threshold")
        self.related_types = {(head, tail) for head, tail in config.related_types or ()}
        self.known_types = {entity_type for pair in self.related_types for entity_type in pair}

    def _entity_finder(self, entities: Any, device: str | None, bf16: bool | None) -> Any:
        if isinstance(entities, str | Path):
            if Path(entities).is_dir() or not Path(entities).exists():
                return placed_pipeline(entities, "entity-recognition", device, bf16)
            entities = read_names(entities)
        return entities if callable(entities) else NameList(entities, self.folding)

    def __call__(self, text: str) -> list[dict[str, Any]]:
        """The triples of one text."""
        return list(self.stream([(None, text)]))

    def stream(self, documents: Iterable[tuple[str | None, str]], progress: bool = False) -> Iterator[dict[str, Any]]:
        """The triples of each `(id, text)`, in order. Offsets refer to the whole text."""
        candidates = self._candidates(documents, progress)
        while chunk := list(islice(candidates, _PAIRS_AT_ONCE)):
            results = self.classifier([{"text": x.text, "head": head, "tail": tail} for x, head, tail in chunk])
            for (sentence, head, tail), result in zip(chunk, results, strict=True):
                for label, score in (result.get("labels") or {result["label"]: result["score"]}).items():
                    if label != self.no_relation_label and score >= self.threshold:
                        yield _triple(sentence, head, tail, label, score)

    def entities(self, documents: Iterable[tuple[str | None, str]]) -> Iterator[tuple[Sentence, list[Entity]]]:
        """Each sentence with its entities, whose offsets refer to the sentence."""
        longest = self.classifier.tokenizer.model_max_length
        splittable = getattr(self.find_entities, "without_inner_stops", str)
        sentences = (
            Sentence(name, start, text[start:end])
            for name, text in documents
            for start, end in sentence_spans(splittable(text), longest)
        )
        while chunk := list(islice(sentences, _SENTENCES_AT_ONCE)):
            yield from zip(chunk, self.find_entities([sentence.text for sentence in chunk]), strict=True)

    def _candidates(
        self, documents: Iterable[tuple[str | None, str]], progress: bool
    ) -> Iterator[tuple[Sentence, Entity, Entity]]:
        for sentence, entities in tqdm(self.entities(documents), unit=" sentences", disable=not progress):
            for first, second in combinations(entities, 2):
                if first["text"].translate(self.folding) != second["text"].translate(self.folding):
                    directions = ((first, second), (second, first))
                    yield from ((sentence, *pair) for pair in directions if self._may_relate(*pair))

    def _may_relate(self, head: Entity, tail: Entity) -> bool:
        """Types of another scheme than the classifier's say nothing, so they rule nothing out."""
        types = (head["type"], tail["type"])
        return types in self.related_types or not self.known_types.issuperset(types)


def _triple(sentence: Sentence, head: Entity, tail: Entity, label: str, score: float) -> dict[str, Any]:
    def in_document(entity: Entity) -> Entity:
        start, end = sentence.start + entity["start"], sentence.start + entity["end"]
        return {"text": entity["text"], "start": start, "end": end, "type": entity["type"]}

    return {
        "head": in_document(head),
        "label": label,
        "tail": in_document(tail),
        "score": score,
        "sentence": sentence.text,
        "sentence_start": sentence.start,
        "sentence_end": sentence.start + len(sentence.text),
        "document": sentence.document,
    }
