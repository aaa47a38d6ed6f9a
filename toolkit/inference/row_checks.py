"""Mark the rows that a model cannot read."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..data.example import Row


def readable_by(tokenizer: Any, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, with an error on those that lack a tree which the model needs, or whose entities it cannot take."""
    needs_tree, longest = tokenizer.needs_given_trees, tokenizer.model_max_length
    for row in rows:
        if (example := row.example) and (
            (needs_tree and not example.tree)
            or len(example.head.text) + len(example.tail.text) > longest
            or example.head.text.isspace()
            or example.tail.text.isspace()
        ):
            try:
                tokenizer(example.text, entity_spans=[example.head[1:3], example.tail[1:3]], trees=example.tree)
            except ValueError as error:
                row.example, row.error = None, str(error)
        yield row
