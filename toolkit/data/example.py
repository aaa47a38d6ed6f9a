"""What every reader yields. Offsets count code points, end exclusive."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..tokenization.dependency_trees import Tree


class Mention(NamedTuple):
    text: str
    start: int
    end: int
    type: str | None = None


class Example(NamedTuple):
    """An ordered pair of mentions in a text, with its gold label where the input has one."""

    text: str
    head: Mention
    tail: Mention
    relation: str | None = None
    tree: Tree | None = None  # the text's dependency tree, where the input has one


@dataclass(slots=True)
class Row:
    """One input row: either its example or the reason that it has none."""

    source: str  # "file:line"
    columns: dict[str, Any]  # as the user wrote them, except that the gold label is under "relation"
    example: Example | None = None
    error: str | None = None
    text: str | None = None  # in place of an example, for a tagger
