"""Sentences with their entities, for training a tagger."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..tokenization.sentence_splitting import DEFAULT_MAX_LENGTH
from .brat import is_brat, read_brat
from .conll import conll_records, fields_from_tags
from .decoding import Source, source_name
from .document import Document, Sentence, log_counts, shifted
from .example import Row
from .json_documents import is_document, parse_document
from .options import ReadOptions
from .reading import checked
from .record import Record, as_text
from .sources import read_records

if TYPE_CHECKING:
    from datasets import Dataset

TAG_KEYS = ("ner_tags", "tags", "labels")
ANNOTATION_TOOL_KEYS = ("spo_list", "relations", "label", "labels", "Comments")


# Quoted, or `inspect.signature` fails on a name that only type checkers import.
def load_entities(source: Source, **options: Any) -> "Dataset":  # noqa: UP037
    """The columns text, entities and source. `options` are the fields of `ReadOptions`."""
    from .loading import to_entity_dataset

    read_options = ReadOptions(**options)
    rows = checked(read_tagged_rows(source, read_options), read_options.skip_invalid)
    return to_entity_dataset(rows)


def read_tagged_rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    """Rows whose columns are `text` and `entities`, and bad rows."""
    counts: Counter[str] = Counter()
    empty = True
    for document, split in _documents(source, options):
        counts.update(document.counts)
        for row in _rows(document, split):
            empty = False
            yield row
    log_counts(source, counts)
    if empty:
        raise InputError(f"{source_name(source)}:1: every text is empty")


def _documents(source: Source, options: ReadOptions) -> Iterator[tuple[Document, bool]]:
    """Each with whether to split it. A set that comes as sentences keeps them, so that its scores compare."""
    if is_brat(source):
        yield from ((document, True) for document in read_brat(source, options))
        return
    for record in read_records(source, options, conll_records):
        record = _without_tags(record)
        document = parse_document(record, options)
        from_tool = is_document(record) and any(key in record.fields for key in ANNOTATION_TOOL_KEYS)
        yield document, from_tool or len(document.text) > DEFAULT_MAX_LENGTH


def _without_tags(record: Record) -> Record:
    """A record of tokens and tags, as on the Hub, as one of text and entities."""
    tokens = record.fields.get("tokens")
    tags = next((record.fields[key] for key in TAG_KEYS if key in record.fields), None)
    if not isinstance(tokens, list) or not isinstance(tags, list):
        return record
    try:
        if len(tokens) != len(tags):
            raise ValueError(f"{len(tokens)} tokens have {len(tags)} tags")
        words = [as_text(token, "a token") or " " for token in tokens]
        return Record(record.source, fields_from_tags(words, [as_text(tag, "a tag") for tag in tags]))
    except ValueError as error:
        return Record(record.source, {}, str(error))


def _rows(document: Document, split: bool) -> Iterator[Row]:
    yield from document.bad
    sentences = document.sentences()
    if sentences and not split:
        sentences = [Sentence(0, len(document.text), [entity for part in sentences for entity in part.entities])]
    if document.bad and len(sentences) == 1:
        return  # what is left of it would teach that the bad entity is none
    for start, end, entities in sentences:
        source = document.sources.get(entities[0], document.source) if entities else document.source
        if untyped := next((entity for entity in entities if entity.type is None), None):
            yield Row(source, {}, error=f"entity {untyped.text!r} has no type")
        else:
            spans = [shifted(entity, start)._asdict() for entity in entities]
            text = document.text[start:end]
            yield Row(source, {"text": text, "entities": spans}, text=text)
