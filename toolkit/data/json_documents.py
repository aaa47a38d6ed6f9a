"""Documents that are one JSON object each: doccano's export, plain spans, and DuIE's `spo_list`."""

from collections.abc import Iterator
from typing import Any

from ..tokenization.mention_finding import find_pair
from .columns import find_text
from .document import Document, Relation
from .example import Mention
from .options import ReadOptions
from .record import Record, as_list, as_offset, as_text, brief

ENTITY_KEYS = ("entities", "spans", "label", "labels")  # the last two are doccano's, for entities alone


def is_document(record: Record) -> bool:
    return any(isinstance(record.fields.get(key), list) for key in ("spo_list", *ENTITY_KEYS))


def parse_document(record: Record, options: ReadOptions) -> Document:
    """A record that is no document gives an empty one, with the reason among its bad annotations."""
    document = Document(record.source, "")
    try:
        document.text = find_text(record, options)
        if not is_document(record):
            raise ValueError("the text is unlabelled: it has no list of entities (write [] for a text with none)")
        if isinstance(record.fields.get("spo_list"), list):
            _read_triples(document, record.fields["spo_list"])
        else:
            _read_spans(document, record.fields)
    except ValueError as error:
        document.text = ""
        document.reject(error)
    return document


def _first(item: dict[str, Any], *keys: str) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def _read_spans(document: Document, fields: dict[str, Any]) -> None:
    document.relations_annotated = fields.get("relations") is not None
    relations = as_list(fields["relations"], "relations") if document.relations_annotated else []
    by_id: dict[str, Mention | None] = {}
    for item in next(fields[key] for key in ENTITY_KEYS if isinstance(fields.get(key), list)):
        try:
            document.entities.append(mention := _span(document, item))
        except ValueError as error:
            document.reject(error)
            continue
        if isinstance(item, dict):
            key = str(item.get("id"))
            by_id[key] = None if key in by_id else mention
    for item in relations:
        try:
            document.relations.append(_link(item, by_id))
        except ValueError as error:
            document.reject(error)


def _span(document: Document, item: Any) -> Mention:
    if isinstance(item, list) and len(item) == 3:
        item = dict(zip(("start", "end", "type"), item, strict=True))
    parts = item if isinstance(item, dict) else {}
    start, end = (as_offset(_first(parts, edge, f"{edge}_offset"), f"an entity's {edge}") for edge in ("start", "end"))
    if start is None or end is None:
        raise ValueError(f"an entity needs a start and an end: {brief(item)}")
    mention = document.mention(start, end, as_text(_first(parts, "type", "label"), "an entity's type") or None)
    if (name := as_text(parts.get("text"), "an entity's text")) and name != mention.text:
        raise ValueError(f"an entity is {brief(name)}, but the text at {start} to {end} is {brief(mention.text)}")
    return mention


def _link(item: Any, by_id: dict[str, Mention | None]) -> Relation:
    label = as_text(_first(item, "type", "label"), "a relation's type") if isinstance(item, dict) else ""
    if not label or "from_id" not in item or "to_id" not in item:
        raise ValueError(f"a relation needs from_id, to_id and type: {brief(item)}")
    head, tail = by_id.get(str(item["from_id"])), by_id.get(str(item["to_id"]))
    if not head or not tail:
        unknown = item["to_id" if head else "from_id"]
        raise ValueError(f"relation {label!r} refers to entity {brief(unknown)}, which is missing, bad or given twice")
    return Relation(head, tail, label)


def _read_triples(document: Document, items: list[Any]) -> None:
    document.relates_names = True
    for item in items:
        try:
            for head, head_type, tail, tail_type, label in _triples(item):
                head_span, tail_span = find_pair(document.text, head, tail)
                pair = document.mention(*head_span, head_type or None), document.mention(*tail_span, tail_type or None)
                document.relations.append(Relation(*pair, label))
        except ValueError as error:
            document.reject(error)
    document.entities = list(dict.fromkeys(mention for head, tail, _ in document.relations for mention in (head, tail)))


def _triples(item: Any) -> Iterator[list[str]]:
    """DuIE 2.0's object has slots. `@value` is the object itself; any other makes the label `predicate_slot`."""
    if isinstance(item, list) and len(item) == 3:
        item = dict(zip(("subject", "predicate", "object"), item, strict=True))
    if not isinstance(item, dict) or any(item.get(key) in (None, "", {}) for key in ("subject", "predicate", "object")):
        raise ValueError(f"a triple needs a subject, a predicate and an object: {brief(item)}")
    objects, types = (
        value if isinstance(value, dict) else {"@value": value} for value in (item["object"], item.get("object_type"))
    )
    predicate = as_text(item["predicate"], "the predicate")
    for slot, tail in objects.items():
        label = predicate if slot == "@value" else f"{predicate}_{slot}"
        parts = item["subject"], item.get("subject_type"), tail, types.get(slot), label
        yield [as_text(part, "each part of a triple") for part in parts]
