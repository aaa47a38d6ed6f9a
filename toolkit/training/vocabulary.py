"""Build a tokenizer from the training text and a lexicon."""

import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from opencc import OpenCC

from ..tokenization.lattice_vocabulary import Vocabulary
from ..tokenization.text_folding import fold
from ..tokenization.tokenization_lattice import LatticeTokenizer
from ..tokenization.word_matching import WordMatcher, code_points
from ..tokenization.word_pieces import WordPieces
from .installed_tokenizer import as_installed
from .lexicon import Entry, jieba_dictionary, read_lexicon

_MANY_SENTENCES = 2000
_CHUNK = 1_000_000
# jieba's tags for names of people, places, organisations and other things; then nouns, verbs, numbers and times.
_CLASS_TAGS = ("nr", "ns", "nt", "nz", "n", "v", "m", "t")


def build_tokenizer(
    texts: Iterable[str],
    lexicon: str | Path | None = None,
    *,
    min_word_count: int | None = None,
    word_classes: bool = False,
    base: LatticeTokenizer | None = None,
    word_pieces: WordPieces | None = None,
    tree_source: str | None = None,
) -> LatticeTokenizer:
    """A tokenizer that knows the characters of `texts`, and the words of `lexicon` that occur in them.

    `lexicon` is a word list or a jieba user dictionary; the default is jieba's own. With `word_classes`, its words
    that occur fewer than `min_word_count` times share an embedding with others like them. With `base`, its characters
    and words keep their ids and the new ones follow. `word_pieces` are a backbone's. `tree_source` is as `--trees`.
    """
    base = None if base is None else as_installed(base)
    if base is not None and base.by_word:
        raise ValueError("the base tokenizer's tokens are words: use build_word_tokenizer")
    known = base.vocabulary if base is not None else Vocabulary("", {}, folding_table())
    sentences = list(dict.fromkeys(fold(text, known.folding).tokens for text in dict.fromkeys(texts)))
    if min_word_count is None:
        # Classes learn from the words that are too rare for a row. Without them, a large set gains by losing those
        # words, while a small set or the user's own list has none to spare.
        min_word_count = 5 if word_classes else 3 if lexicon is None and len(sentences) >= _MANY_SENTENCES else 1
    characters = {char for sentence in sentences for char in sentence} - set(known.characters)
    listed = read_lexicon(lexicon or jieba_dictionary(), known.folding)
    counts = dict(zip(listed, _count_words(list(listed), sentences), strict=True))
    words, rare = dict(known.words), {}
    for word, entry in listed.items():
        if counts[word] >= min_word_count:
            words.setdefault(word, entry.frequency or counts[word])
        elif word_classes and word not in words:
            rare[word] = (_word_class(word, entry), entry.frequency or 1)
    # A class that training never meets would have no meaning.
    words |= {name: 1 for word, (name, _) in rare.items() if counts[word]}
    classed = {word: x for word, x in (rare | known.classed_words).items() if x[0] in words and word not in words}
    vocabulary = Vocabulary(known.characters + "".join(sorted(characters)), words, known.folding, classed)
    return tokenizer_for(vocabulary, base, word_pieces, tree_source)


def tokenizer_for(
    vocabulary: Vocabulary, base: LatticeTokenizer | None, word_pieces: WordPieces | None, tree_source: str | None
) -> LatticeTokenizer:
    """With `base`, it has that one's settings."""
    if base is None:
        return LatticeTokenizer(vocabulary=vocabulary, word_pieces=word_pieces, tree_source=tree_source)
    return LatticeTokenizer(
        vocabulary=vocabulary,
        max_word_set_size=base.max_word_set_size,
        model_max_length=base.model_max_length,
        word_pieces=base.word_pieces,
        tree_source=tree_source or base.tree_source,
    )


def _word_class(word: str, entry: Entry) -> str:
    """In capitals, which folded text never has, so that no class is taken for a word."""
    tag = next((tag for tag in _CLASS_TAGS if entry.tag.lower().startswith(tag)), "x")
    frequency = "RARE" if entry.frequency < 10 else "USUAL" if entry.frequency < 300 else "COMMON"
    return f"[{tag.upper()}-{min(len(word), 4)}-{frequency}]"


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
