"""CoNLL-U: its tokens, its trees, and the pair that a sentence's comments name."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..tokenization.dependency_trees import Tree
from .columns import candidates, missing_roles
from .decoding import Line, line_blocks
from .options import ReadOptions
from .record import Record, brief, with_columns
from .tag_schemes import TagError
from .trees import as_head, tree_of_words, without_spaces

COLUMNS = 10
WORD_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?\t")
COMMENT = re.compile(r"#([^=]*)=(.*)")


class Token(NamedTuple):
    form: str
    space_after: str
    words: list[list[str]]  # the cells of each; a contraction has several


def is_word_line(line: str) -> bool:
    return bool(WORD_ID.match(line)) and line.rstrip().count("\t") == COLUMNS - 1


def is_conllu(opening: Iterable[Line]) -> bool:
    """A table of ten numbered columns has a header before them, and that is no `# key = value`."""
    lines = [line for _, line in opening if "\t" in line or COMMENT.match(line)]
    return any(map(is_word_line, lines)) and (is_word_line(lines[0]) or "\t" not in lines[0])


def read_tokens(block: list[Line]) -> list[Token]:
    tokens: list[Token] = []
    covered = 0
    for index, (_, line) in enumerate(block):
        if line.startswith("#"):
            continue
        if not is_word_line(line):
            raise TagError(index, f"expected a word's number and {COLUMNS - 1} more columns of CoNLL-U")
        cells = line.rstrip().split("\t")
        first, _, last = cells[0].partition("-")
        if "." in first:  # an empty node is neither in the text nor in the basic tree
            continue
        if int(first) > covered:
            covered = int(last or first)
            tokens.append(Token(cells[1], "" if "SpaceAfter=No" in cells[-1].split("|") else " ", []))
        if tokens and not last:
            tokens[-1].words.append(cells)
    return tokens


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token.form + token.space_after for token in tokens).rstrip(" ")


def conllu_records(lines: Iterable[Line], name: str, options: ReadOptions) -> Iterator[Record]:
    """Comments of the form `# head = …` are the columns."""
    for block in _sentences(line_blocks(lines)):
        try:
            yield Record(f"{name}:{block[0][0]}", _fields(block, options))
        except ValueError as error:
            yield Record(f"{name}:{_line_of(error, block)}", {}, str(error))


def _sentences(blocks: Iterable[list[Line]]) -> Iterator[list[Line]]:
    return (block for block in blocks if not all(line.startswith("#") for _, line in block))


def _line_of(error: ValueError, block: list[Line]) -> int:
    return block[error.index if isinstance(error, TagError) else 0][0]


def _fields(block: list[Line], options: ReadOptions) -> dict[str, Any]:
    advice = "give each sentence one # head = … and one # tail = …, or put this file beside the pairs as FILE.conllu"
    fields: dict[str, Any] = {}
    for index, (_, line) in enumerate(block):
        if comment := COMMENT.match(line):
            if (key := comment[1].strip()) in fields and candidates([key], options):
                raise TagError(index, f"a second {brief(key)}; {advice}")
            fields[key] = comment[2].strip()
    tokens = read_tokens(block)
    fields.setdefault("text", text_of(tokens))
    if missing := missing_roles(candidates(fields, options), options):
        raise ValueError(f"the sentence names no {' or '.join(missing)}; {advice}")
    if all(cells[6] == "_" for token in tokens for cells in token.words):
        return fields
    return with_columns(fields, {"tree": tree_of_words(fields["text"], *_words_and_heads(tokens))})


def _words_and_heads(tokens: list[Token]) -> tuple[list[str], list[int]]:
    """A contraction that its words do not spell, as du for de le, is one word with the head of its highest part."""
    cells = [cells for token in tokens for cells in token.words]
    if [int(row[0]) for row in cells] != list(range(1, len(cells) + 1)) or not all(token.words for token in tokens):
        raise ValueError("the words are not numbered 1, 2, 3 and so on; is a word or a blank line missing?")
    heads = [0, *(as_head(row[6]) for row in cells)]
    forms = [row[1] for row in cells]
    tree_of_words("".join(forms), forms, heads[1:])  # before anything follows the heads
    words: list[tuple[str, list[int]]] = []
    for token in tokens:
        parts = [(row[1], [int(row[0])]) for row in token.words]
        spelled = "".join(form for form, _ in parts) == token.form
        words += parts if spelled else [(token.form, [number for _, (number,) in parts])]
    renumbered = [0, *(new for new, (_, numbers) in enumerate(words, 1) for _ in numbers)]
    highest = (min(numbers, key=lambda x: _depth(x, heads)) if numbers[1:] else numbers[0] for _, numbers in words)
    return [form for form, _ in words], [renumbered[heads[number]] for number in highest]


def _depth(word: int, heads: list[int]) -> int:
    depth = 0
    while word := heads[word]:
        depth += 1
    return depth


class SentenceIndex:
    """The trees of a file by their text, whatever its spaces."""

    def __init__(self, blocks: Iterable[list[Line]], name: str) -> None:
        self.name, self.first_fault = name, ""
        self.parses: dict[str, tuple[tuple[int, ...], tuple[int, ...]] | str] = {}  # word ends and heads, or a fault
        for block in _sentences(blocks):
            letters = ""
            try:
                letters = without_spaces(text_of(tokens := read_tokens(block)))
                words, heads = _words_and_heads(tokens)
                self.parses[letters] = tuple(accumulate(len(without_spaces(word)) for word in words)), tuple(heads)
            except ValueError as error:
                fault = self.parses[letters] = f"{name}:{_line_of(error, block)}: {error}"
                self.first_fault = self.first_fault or f" (see also {fault})"
        self.lengths = sorted({len(letters) for letters in self.parses} - {0}, reverse=True)

    def tree_of(self, text: str) -> Tree:
        """A text may be several of the file's sentences."""
        letters = without_spaces(text)
        ends, heads = [0], list[int]()
        while (start := ends[-1]) < len(letters):
            prefixes = (letters[start : start + length] for length in self.lengths)
            parse = next(filter(None, map(self.parses.get, prefixes)), None)
            if parse is None:
                raise ValueError(f"{self.name} has no sentence {brief(letters[start:])}{self.first_fault}")
            if isinstance(parse, str):
                raise ValueError(parse)
            heads += [head and head + len(heads) for head in parse[1]]
            ends += [start + end for end in parse[0]]
        return tree_of_words(text, [letters[start:end] for start, end in pairwise(ends)], heads)
