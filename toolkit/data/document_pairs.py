"""A document's relations, and its unrelated pairs, as examples a sentence long."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations

from .canonical import canonical_record
from .document import Document, Relation, Sentence, shifted
from .example import Example, Mention, Row
from .labels import DEFAULT_NO_RELATION_LABEL
from .limits import MAX_PAIRS_IN_DOCUMENT
from .options import ReadOptions


def document_rows(document: Document, options: ReadOptions, counts: Counter[str]) -> Iterator[Row]:
    """The bad annotations, and then each sentence's relations and other ordered pairs. Adds to `counts`."""
    counts["documents"] += 1
    counts.update(document.counts)
    yield from document.bad
    sentences = document.sentences()
    pairs = len(document.relations) + sum(len(entities) * (len(entities) - 1) for _, _, entities in sentences)
    if pairs > MAX_PAIRS_IN_DOCUMENT:
        cause = f"the document has {pairs:,} pairs of entities, over the limit of {MAX_PAIRS_IN_DOCUMENT:,}; split it"
        yield Row(document.source, {}, error=cause)
        return
    counts["documents with no pair"] += not pairs

    def identity(mention: Mention) -> object:
        return mention.text if document.relates_names else (mention.start, mention.end)

    related = {(identity(head), identity(tail)) for head, tail, _ in document.relations}
    no_relation = (options.no_relation_label or DEFAULT_NO_RELATION_LABEL) if document.relations_annotated else None
    by_first_sentence = _by_first_sentence(document.relations, sentences)
    for index, (start, end, entities) in enumerate(sentences):
        for relation, last in by_first_sentence[index]:
            counts["relations"] += 1
            counts["relations that cross sentences"] += last.end != end
            yield _row(document, document.text[start : last.end], start, *relation)
        text = document.text[start:end]
        for head, tail in permutations({identity(mention): mention for mention in entities}.values(), 2):
            if (identity(head), identity(tail)) not in related:
                counts[f"pairs labelled {no_relation}" if no_relation else "unlabelled pairs"] += 1
                yield _row(document, text, start, head, tail, no_relation)


def _by_first_sentence(
    relations: list[Relation], sentences: list[Sentence]
) -> dict[int, list[tuple[Relation, Sentence]]]:
    """Each relation with the sentence where it ends, under the index of the one where it starts."""
    starts = [sentence.start for sentence in sentences]
    found = defaultdict(list)
    for relation in dict.fromkeys(relations):
        first, last = sorted(bisect_right(starts, mention.start) - 1 for mention in (relation.head, relation.tail))
        found[first].append((relation, sentences[last]))
    return found


def _row(document: Document, text: str, origin: int, head: Mention, tail: Mention, label: str | None) -> Row:
    example = Example(text, shifted(head, origin), shifted(tail, origin), label)
    source = document.sources.get(Relation(head, tail, label or "")) or document.sources.get(head, document.source)
    return Row(source, canonical_record(example), example)
