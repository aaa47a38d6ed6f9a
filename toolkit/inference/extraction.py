"""From raw text to triples: sentences, entities, pairs, labels."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched, combinations
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from ..errors import InputError
from .jobs import Job, Runner, chunked, with_outcomes
from .name_list import NameList, read_names
from .placement import placed_pipeline
from .sentences import Document, Sentence, sentences_of

logger = logging.getLogger(__name__)

Entity = dict[str, Any]
_SENTENCES_AT_ONCE = 1024
_PAIRS_AT_ONCE = 8192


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
        # A pipeline with an earlier release's own code has a tokenizer that knows neither trees nor words.
        if getattr(self.classifier.tokenizer, "needs_given_trees", False):
            raise InputError(
                "this classifier reads the dependency trees that came with its training data, and raw text has none; "
                "use one that was trained without trees, or with a parser of its own"
            )
        self.folding = self.classifier.tokenizer.vocabulary.folding
        self.find_entities = self._entity_finder(entities, device, bf16)

        config = self.classifier.model.config
        self.no_relation_label = config.no_relation_label
        if self.no_relation_label is None:
            logger.warning("the classifier has no no-relation label, so it relates every pair; set a threshold")
        self.text_order_only = getattr(config, "text_order_only", False)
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

    def stream(
        self, documents: Iterable[Document], progress: bool = False, run: Runner | None = None
    ) -> Iterator[dict[str, Any]]:
        """The triples of each `(id, text)`, in order. A text may come in pieces; offsets refer to the whole of it.

        `run` stands in for mapping `facts` over the jobs.
        """
        outcomes = with_outcomes(self._chunks(documents), _texts, run or partial(map, self.facts))
        with tqdm(unit=" sentences", disable=not progress) as bar:
            for sentences, facts in outcomes:
                yield from (_triple(sentences[index], *fact) for index, *fact in facts)
                bar.update(len(sentences))

    def entities(self, documents: Iterable[Document]) -> Iterator[tuple[Sentence, list[Entity]]]:
        """Each sentence with its entities, whose offsets refer to the sentence."""
        for sentences in self._chunks(documents):
            yield from zip(sentences, self.find_entities(_texts(sentences)), strict=True)

    def facts(self, texts: Job) -> list[tuple[int, Entity, Entity, str, float]]:
        """For each relation in these sentences: the sentence's index, the head, the tail, the label and the score."""
        facts = []
        for chunk in batched(self._candidates(texts), _PAIRS_AT_ONCE, strict=False):
            results = self.classifier([{"text": texts[at], "head": head, "tail": tail} for at, head, tail in chunk])
            for (index, head, tail), result in zip(chunk, results, strict=True):
                for label, score in (result.get("labels") or {result["label"]: result["score"]}).items():
                    if label != self.no_relation_label and score >= self.threshold:
                        facts.append((index, head, tail, label, score))
        return facts

    def _chunks(self, documents: Iterable[Document]) -> Iterator[list[Sentence]]:
        tokenizer = self.classifier.tokenizer
        longest = getattr(tokenizer, "longest_sentence", tokenizer.model_max_length)
        sentences = sentences_of(documents, longest, getattr(self.find_entities, "without_inner_stops", str))
        return chunked(sentences, _SENTENCES_AT_ONCE, lambda sentence: len(sentence.text))

    def _candidates(self, texts: list[str]) -> Iterator[tuple[int, Entity, Entity]]:
        for index, entities in enumerate(self.find_entities(texts)):
            for first, second in combinations(entities, 2):
                if first["text"].translate(self.folding) != second["text"].translate(self.folding):
                    directions = ((first, second),) if self.text_order_only else ((first, second), (second, first))
                    yield from ((index, *pair) for pair in directions if self._may_relate(*pair))

    def _may_relate(self, head: Entity, tail: Entity) -> bool:
        """Types of another scheme than the classifier's say nothing, so they rule nothing out."""
        types = (head["type"], tail["type"])
        return types in self.related_types or not self.known_types.issuperset(types)


def _texts(sentences: list[Sentence]) -> Job:
    return [sentence.text for sentence in sentences]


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
