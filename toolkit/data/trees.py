"""Dependency trees from the forms that rows hold them in."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from ..tokenization.dependency_trees import Tree, check_tree
from .columns import plain
from .record import as_list, as_offset, as_text, brief

_ROLE_OF_NAME = {"tree": "tree"} | dict.fromkeys(("stanfordhead", "heads", "dephead", "depheads"), "heads")
_WHOLE = r"""\s*["']?-?\d+(\.0)?["']?\s*"""
_TREE_START = re.compile(rf"\s*[\[(]\s*[\[(]{_WHOLE},{_WHOLE},{_WHOLE}[\])]")
_HEADS_START = re.compile(rf"\s*\[{_WHOLE}[,\]]")


def tree_columns(names: Iterable[str]) -> dict[str, str]:
    """The columns that may hold a tree, by role. Only a value shows whether they do, so none is ever ambiguous."""
    return {role: name for name in reversed(list(names)) if (role := _ROLE_OF_NAME.get(plain(name)))}


def read_tree(values: dict[str, Any], text: str) -> Tree | None:
    """`values` are keyed by role. A column that does not start as a tree is the user's own."""
    if _starts_as(_TREE_START, values.get("tree")):
        return check_tree(text, as_list(values["tree"], "the tree"))
    if "tokens" in values and (heads := written_heads(values.get("heads"))):
        words = [as_text(token, "a token") for token in as_list(values["tokens"], "tokens")]
        return tree_of_words(text, words, [head + 1 for head in heads] if counts_from_zero(heads) else heads)
    return None


def written_heads(value: Any) -> list[int]:
    return [as_head(head) for head in as_list(value, "the heads")] if _starts_as(_HEADS_START, value) else []


def counts_from_zero(heads: Sequence[int]) -> bool:
    return -1 in heads


def as_head(value: Any) -> int:
    head = as_offset(value, "a word's head")
    if head is None:
        raise ValueError("a word of the tree has no head")
    return head


def _starts_as(start: re.Pattern[str], value: Any) -> bool:
    written = str(list(value[:1])) if isinstance(value, list | tuple) else value
    return isinstance(written, str) and bool(start.match(written))


def without_spaces(text: str) -> str:
    return "".join(text.split())


def tree_of_words(text: str, words: Sequence[str], heads: Sequence[int]) -> Tree:
    """The tree of `words`, which spell `text` except for its spaces."""
    if len(words) != len(heads):
        raise ValueError(f"the tree has {len(heads)} words, but the text has {len(words)}")
    words = [without_spaces(word) for word in words]
    if "" in words:
        raise ValueError(f"word {words.index('') + 1} of the tree is empty")
    if (spelled := "".join(words)) != (letters := without_spaces(text)):
        same = next(index for index, (a, b) in enumerate(zip_longest(spelled, letters)) if a != b)
        raise ValueError(f"the tree's words have {brief(spelled[same:])} where the text has {brief(letters[same:])}")
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    tree, count = [], 0
    for word, head in zip(words, heads, strict=True):
        tree.append((offsets[count], offsets[count + len(word) - 1] + 1, head))
        count += len(word)
    return check_tree(text, tree)
