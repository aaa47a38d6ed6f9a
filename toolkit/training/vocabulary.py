"""Build a tokenizer from the training text and a lexicon."""

import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from opencc import OpenCC

from ..data.raw_text import read_lines
from ..errors import InputError
from ..tokenization.lattice_vocabulary import Vocabulary
from ..tokenization.text_folding import fold
from ..tokenization.tokenization_lattice import LatticeTokenizer
from ..tokenization.word_matching import WordMatcher, code_points

MAX_WORD_LENGTH = 200
_CHUNK = 1_000_000


def build_tokenizer(
    texts: Iterable[str],
    lexicon: str | Path | None = None,
    *,
    min_word_count: int = 1,
    base: LatticeTokenizer | None = None,
) -> LatticeTokenizer:
    """A tokenizer that knows the characters of `texts`, and the words of `lexicon` that occur in them.

    `lexicon` is a word list or a jieba user dictionary; the default is jieba's own. With `base`, its characters and
    words keep their ids and the new ones follow.
    """
    known = base.vocabulary if base is not None else Vocabulary("", {}, folding_table())
    sentences = list(dict.fromkeys(fold(text, known.folding).tokens for text in dict.fromkeys(texts)))
    characters = {char for sentence in sentences for char in sentence} - set(known.characters)
    listed = read_lexicon(lexicon or jieba_dictionary(), known.folding)
    counts = zip(listed, _count_words(list(listed), sentences), strict=True)
    words = {word: listed[word] or count for word, count in counts if count >= min_word_count}
    vocabulary = Vocabulary(
        known.characters + "".join(sorted(characters)), known.words | words | known.words, known.folding
    )
    if base is None:
        return LatticeTokenizer(vocabulary=vocabulary)
    return LatticeTokenizer(
        vocabulary=vocabulary, max_word_set_size=base.max_word_set_size, model_max_length=base.model_max_length
    )


def jieba_dictionary() -> Path:
    # Found without importing jieba, which would load its segmenter's models and warn about setuptools.
    spec = find_spec("jieba")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("dict.txt")


@cache
def folding_table() -> dict[int, int]:
    """One character for one: compatibility forms, letter case, white space, and OpenCC's traditional characters."""
    characters = [chr(code) for code in range(sys.maxunicode + 1) if unicodedata.category(chr(code))[0] != "C"]
    characters = [char for char in characters if not char.isspace()]
    simplified = OpenCC("t2s").convert("\n".join(characters)).split("\n")
    steps = {}
    for char, simple in zip(characters, simplified, strict=True):
        forms = (unicodedata.normalize("NFKC", char), char.lower(), simple)
        if changed := [form for form in forms if len(form) == 1 and form != char]:
            steps[char] = changed[0]
    steps |= {chr(code): " " for code in range(0x3001) if chr(code).isspace() and chr(code) != " "}
    table = {}
    for char in steps:
        # "Ａ" goes to "A" and on to "a".
        chain = [char]
        while chain[-1] in steps and steps[chain[-1]] not in chain:
            chain.append(steps[chain[-1]])
        table[ord(char)] = ord(chain[-1])
    return table


def read_lexicon(path: str | Path, folding: dict[int, int]) -> dict[str, int]:
    """Folded words with their frequencies, or 0 where the file gives none. A line is `word [frequency] [tag]`."""
    words: dict[str, int] = {}
    for number, line in read_lines(path):
        fields = line.split()
        if not fields:
            continue
        if len(fields) > 1 and _is_tag(fields[-1]) and (fields[-2].isdecimal() or not fields[-2].isascii()):
            fields.pop()
        frequency = int(fields.pop()) if len(fields) > 1 and fields[-1].isdecimal() else 0
        word = fold(" ".join(fields), folding).tokens
        if len(word) > MAX_WORD_LENGTH:
            raise InputError(f"{path}:{number}: a word of {len(word)} characters; the limit is {MAX_WORD_LENGTH}")
        words[word] = words.get(word, 0) + frequency
    if not words:
        raise InputError(f"{path}: the lexicon has no words")
    return words


def _is_tag(field: str) -> bool:
    return field.isascii() and field.isalpha()


def _count_words(words: list[str], sentences: list[str]) -> list[int]:
    matcher, counts = WordMatcher(words), np.zeros(len(words), dtype=np.int64)
    # Folding leaves no line break in any word, so none matches across two sentences.
    text = "\n".join(sentences)
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) % (len(text) + 1)
        counts += np.bincount(matcher.match(code_points([text[start:end]], end - start))[2], minlength=len(words))
        start = end
    return counts.tolist()
