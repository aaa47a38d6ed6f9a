"""Read a word list or a jieba dictionary."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..data.raw_text import read_lines
from ..errors import InputError
from ..tokenization.text_folding import fold

MAX_WORD_LENGTH = 200


class Entry(NamedTuple):
    frequency: int  # 0 where the file gives none
    tag: str


def jieba_dictionary() -> Path:
    # Found without importing jieba, which would load its segmenter's models and warn about setuptools.
    spec = find_spec("jieba")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("dict.txt")


def read_lexicon(path: str | Path, folding: dict[int, int]) -> dict[str, Entry]:
    """The folded words. A line is `word [frequency] [tag]`. Words that fold together add their frequencies."""
    words: dict[str, Entry] = {}
    for number, line in read_lines(path):
        fields = line.split()
        tag = fields.pop() if _ends_in_tag(fields) else ""
        frequency = int(fields.pop()) if len(fields) > 1 and fields[-1].isdecimal() else 0
        word = fold(" ".join(fields), folding).tokens
        if len(word) > MAX_WORD_LENGTH:
            raise InputError(f"{path}:{number}: a word of {len(word)} characters; the limit is {MAX_WORD_LENGTH}")
        entry = Entry(frequency, tag)
        if (twin := words.get(word)) is not None:
            entry = Entry(frequency + twin.frequency, max(entry, twin).tag)
        words[word] = entry
    if not words:
        raise InputError(f"{path}: the lexicon has no words")
    return words


def _ends_in_tag(fields: list[str]) -> bool:
    """Latin letters are a tag after a frequency or a Chinese word, and part of the word in "New York"."""
    if len(fields) < 2 or not (fields[-1].isascii() and fields[-1].isalpha()):
        return False
    return fields[-2].isdecimal() or not fields[-2].isascii()
