"""An example as a line of this package's JSON Lines."""

from typing import Any

from .example import Example, Mention


def canonical_record(example: Example, *, entity_types: bool = False) -> dict[str, Any]:
    def entity(mention: Mention) -> dict[str, Any]:
        span = {"text": mention.text, "start": mention.start, "end": mention.end}
        return span | {"type": mention.type} if entity_types and mention.type else span

    record: dict[str, Any] = {"text": example.text, "head": entity(example.head), "tail": entity(example.tail)}
    if example.relation is not None:
        record["relation"] = example.relation
    return record | {"tree": example.tree} if example.tree else record
