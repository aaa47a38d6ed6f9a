"""One token a line, as records with a text and its entities: CoNLL columns of tags, and CoNLL-U's words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from .conllu import is_word_line, read_tokens, text_of
from .decoding import Line, line_blocks
from .options import ReadOptions
from .record import Record, brief
from .tag_schemes import TAG, WORD, TagError, continues, tagged_spans
from .tokens import join_tokens

COLUMN_BREAK = re.compile("[ \t]+")  # not every space: a token may be a full-width one


def conll_records(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Record]:
    for block in _blocks(lines):
        try:
            yield Record(f"{name}:{block[0][0]}", _words(block) if is_word_line(block[0][1]) else _tagged(block))
        except TagError as error:
            yield Record(f"{name}:{block[error.index][0]}", {}, str(error))


def fields_from_tags(tokens: Sequence[str], tags: Sequence[str]) -> dict[str, Any]:
    text, spans = join_tokens(tokens)
    entities = ((spans[first][0], spans[after - 1][1], kind) for first, after, kind in tagged_spans(tags))
    return {"text": text, "entities": [[start, end, kind] for start, end, kind in entities if text[start:end].strip()]}


def _blocks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """The lines of each sentence. A break inside an entity, as ResumeNER has, is no break."""
    pending: list[Line] = []
    for run in line_blocks(lines):
        block = [(number, line) for number, line in run if not _is_comment(line)]
        if not block:
            continue
        if pending and not continues(pending[-1][1].split()[-1], block[0][1].split()[-1]):
            yield pending
            pending = []
        pending += block
    if pending:
        yield pending


def _is_comment(line: str) -> bool:
    """A line that starts with # may also be that character and its tag."""
    if line.startswith("#"):
        cells = line.split()
        return "=" in cells or len(cells) == 1 or not TAG.fullmatch(cells[-1])
    return line.startswith("-DOCSTART-")


def _tagged(block: list[Line]) -> dict[str, Any]:
    """The token is in the first column, and its tag in the last."""
    rows = [COLUMN_BREAK.split(line.rstrip()) for _, line in block]
    for index, cells in enumerate(rows):
        if len(cells) < 2:
            raise TagError(index, f"expected a token and its tag, not {brief(block[index][1])}")
        if not cells[0] and len(cells) > 2:
            del cells[0]  # an indent, whereas a tag alone after spaces is the tag of a space
    return fields_from_tags([cells[0] or " " for cells in rows], [cells[-1] for cells in rows])


def _words(block: list[Line]) -> dict[str, Any]:
    tokens, entities, start = read_tokens(block), [], 0
    for token in tokens:
        entities.append([start, start + len(token.form), WORD])
        start += len(token.form + token.space_after)
    return {"text": text_of(tokens), "entities": entities}
