"""Dependency trees: checking one, making one with spaCy, and laying one over a model's tokens."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

# For each word: its start and end in the text, and the number of its head, counted from 1. A root has 0.
Tree = tuple[tuple[int, int, int], ...]
# The source of a model's trees where it is no spaCy model. The parser's name may follow, as in "data:CoreNLP".
FROM_DATA = "data"
FAR_FROM_PATH = 3  # edges, or more


def check_tree(text: str, words: Any) -> Tree:
    """`words` as a tree of all of `text`. A text of several sentences has a root in each."""
    try:
        tree = tuple((_whole(start), _whole(end), _whole(head)) for start, end, head in words)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("a tree is a list with [start, end, head] for each word, in whole numbers") from None
    position = 0
    for number, (start, end, head) in enumerate(tree, 1):
        if not position <= start < end <= len(text):
            raise ValueError(
                f"word {number} of the tree, at ({start}, {end}), overlaps the one before it or is not in a text of "
                f"{len(text)} characters"
            )
        _check_nothing_left_out(text[position:start])
        if not 0 <= head <= len(tree):
            raise ValueError(f"word {number} of the tree has the head {head}, but the tree has {len(tree)} words")
        position = end
    _check_nothing_left_out(text[position:])
    reaches_root = {0}
    for number in range(1, len(tree) + 1):
        path = set()
        while number not in reaches_root:
            if number in path:
                start, end, _ = tree[number - 1]
                raise ValueError(f"the tree has a cycle through word {number}, {text[start:end]!r}")
            path.add(number)
            number = tree[number - 1][2]
        reaches_root |= path
    return tree


def _whole(number: Any) -> int:
    if isinstance(number, bool) or int(number) != number:
        raise ValueError
    return int(number)


def _check_nothing_left_out(gap: str) -> None:
    if gap.strip():
        raise ValueError(f"the tree is too short for its text: no word of it covers {gap.strip()[:20]!r}")


def tree_links(tree: Tree, token_starts: Sequence[int], entities: Sequence[Sequence[int]]) -> np.ndarray:
    """`[tokens, 3]`: the number of the word that each token starts in, that of its head, and a count of edges.

    The count is from that word to the shortest path between the `entities`, which are spans of tokens. A token in no
    word, such as a space, has the numbers 0.
    """
    starts, ends, heads = np.array([(0, 0, 0), *tree]).T
    words = np.searchsorted(starts, token_starts, side="right") - 1
    words[token_starts >= ends[words]] = 0
    steps = _steps_to_path(heads, [words[start:end] for start, end in entities])
    return np.stack([words, heads[words], steps[words]], axis=1)


def _steps_to_path(heads: np.ndarray, entities: list[np.ndarray]) -> np.ndarray:
    """The path is the smallest subtree that holds all the entities' words. Number 0 stands above every root."""
    members, below = {int(word) for entity in entities for word in entity} - {0}, np.zeros_like(heads)
    for word in members:
        while word:
            below[word] += 1
            word = heads[word]
    # An edge is on the path if it has some of those words below it, but not all.
    crossed = (below > 0) & (below < len(members))
    near = crossed.copy()
    near[[*members, *heads[crossed]]] = True
    steps = np.full_like(heads, FAR_FROM_PATH)
    for step in range(FAR_FROM_PATH):
        near[0] = False
        steps[near & (steps > step)] = step
        dependents = near[heads]
        near[heads[near]] = True
        near |= dependents
    return steps


def comes_with_data(source: str) -> bool:
    return source.partition(":")[0] == FROM_DATA


def parse(parser: str, texts: Sequence[str]) -> list[Tree]:
    """The trees that the spaCy model `parser` gives. A lone surrogate becomes one "?", so the offsets hold."""
    documents: Iterable[Any] = load_parser(parser).pipe(text.encode(errors="replace").decode() for text in texts)
    return [
        tuple((word.idx, word.idx + len(word), 0 if word.head == word else word.head.i + 1) for word in document)
        for document in documents
    ]


@cache
def load_parser(name: str) -> Any:
    advice = f"pip install spacy && python -m spacy download {name}"
    try:
        import spacy
    except ImportError:
        raise ValueError(f"the trees come from the spaCy model {name}, and spaCy is missing: {advice}") from None
    # The name may come from a checkpoint, and spaCy would import any package or open any folder of that name.
    if name not in spacy.util.get_installed_models():
        raise ValueError(f"the trees come from the spaCy model {name}, which is not installed: {advice}")
    try:
        parser = spacy.load(name, exclude=["ner", "tagger", "attribute_ruler", "lemmatizer", "senter"])
    except ImportError as error:  # a Chinese model needs its segmenter
        raise ValueError(f"the spaCy model {name} does not load: {error}") from None
    if "parser" not in parser.pipe_names:
        raise ValueError(f"the spaCy model {name} has no dependency parser")
    return parser
