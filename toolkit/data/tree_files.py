"""Trees from a file beside the rows: FILE.dep, matched by order, or FILE.conllu, matched by text."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from ..errors import InputError
from ..tokenization.dependency_trees import Tree
from .conllu import SentenceIndex
from .decoding import Line, Source, line_blocks, numbered_lines, open_text
from .example import Row
from .folders import tree_files
from .options import ReadOptions
from .record import WHOLE_NUMBER, brief
from .trees import as_head, tree_of_words

logger = logging.getLogger(__name__)


def with_trees_beside(rows: Iterator[Row], source: Source, options: ReadOptions) -> Iterator[Row]:
    files = [str(path) for path in tree_files(source)]
    if len(files) > 1:
        raise InputError(f"{source}: {' and '.join(files)} could each hold its trees; rename one")
    return _with_trees(rows, files[0], options) if files else rows


def _with_trees(rows: Iterator[Row], name: str, options: ReadOptions) -> Iterator[Row]:
    logger.info("reading trees from %s", name)
    with open_text(name, options.encoding) as text:
        blocks = line_blocks(numbered_lines(text, name))
        if name.endswith(".conllu"):
            index = SentenceIndex(blocks, name)
            yield from (_with_tree(row, index.tree_of) for row in rows)
            return
        # With a tree too few or too many, any row before this point may have been given its neighbour's.
        for count, row in enumerate(rows):
            if not (block := next(blocks, None)):
                raise InputError(f"{row.source}: no tree is left for this row: {name} has only {count:,}")
            yield _with_tree(row, partial(_tree_of_edges, block, name))
        if block := next(blocks, None):
            raise InputError(f"{name}:{block[0][0]}: no row is left for this tree")


def _with_tree(row: Row, tree_of: Callable[[str], Tree]) -> Row:
    if row.example and not row.example.tree:
        try:
            row.example = row.example._replace(tree=tree_of(row.example.text))
        except ValueError as error:
            row.example, row.error = None, str(error)
    return row


def _tree_of_edges(block: list[Line], name: str, text: str) -> Tree:
    """The lines are `head dependent label` in any order, and count the words between the text's spaces."""
    heads: dict[int, int] = {}
    for number, line in block:
        ends = line.split()[:2]
        if len(ends) < 2 or not all(map(WHOLE_NUMBER.fullmatch, ends)):
            raise ValueError(f"{name}:{number}: expected the numbers of a head and its dependent, not {brief(line)}")
        head, word = map(as_head, ends)
        if word in heads:
            raise ValueError(f"{name}:{number}: word {word} has a second head")
        heads[word] = head
    try:
        return tree_of_words(text, text.split(), [heads[word] for word in range(1, len(heads) + 1)])
    except KeyError as error:
        raise ValueError(f"{name}:{block[0][0]}: word {error} of the tree has no head") from None
    except ValueError as error:
        raise ValueError(f"{name}:{block[0][0]}: {error}") from None
