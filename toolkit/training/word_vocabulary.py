"""Build a tokenizer whose tokens are words, for a language that is written with spaces."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..tokenization.lattice_vocabulary import Vocabulary
from ..tokenization.tokenization_lattice import LatticeTokenizer
from ..tokenization.word_pieces import WordPieces
from ..tokenization.word_splitting import split_words
from .installed_tokenizer import as_installed
from .vocabulary import folding_table, tokenizer_for

_SAMPLE = 1000
_LONGEST_USUAL_WORD = 15
_ENGLISH = {"the", "of", "and", "to", "is", "was", "with", "by", "for", "from", "that", "has"}


def language_of(texts: Sequence[str]) -> str | None:
    """`zh`, `en`, or None for any other."""
    letters = [char for text in _sample(texts) for char in text if char.isalpha()]
    chinese, kana = (sum(first <= char <= last for char in letters) for first, last in ("\u3400\u9fff", "\u3040\u30ff"))
    # One character says about as much as four letters.
    if 5 * chinese > len(letters) and 10 * kana < chinese:
        return "zh"
    words = [word for text in _sample(texts) for word in text.lower().split()]
    return "en" if 20 * sum(word in _ENGLISH for word in words) > len(words) else None


def is_written_with_spaces(texts: Sequence[str]) -> bool:
    """Not so for Chinese, even where it is segmented, nor for Japanese or Thai."""
    text = "".join(_sample(texts))
    letters = [char for char in text if char.isalpha()]
    unspaced = sum("\u3040" <= char <= "\u9fff" for char in letters)
    return 20 * unspaced < len(letters) < _LONGEST_USUAL_WORD * text.count(" ")


def _sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // _SAMPLE + 1]


def as_word(entry: str) -> str:
    """An entry of a list of vectors as its token. One of several tokens, such as "New_York", matches none."""
    return " ".join(split_words(entry, folding_table()).tokens)


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in dict.fromkeys(texts) for word in split_words(text, folding_table()).tokens)


def build_word_tokenizer(
    texts: Iterable[str],
    extra_words: Iterable[str] = (),
    *,
    min_word_count: int | None = None,
    base: LatticeTokenizer | None = None,
    word_pieces: WordPieces | None = None,
    tree_source: str | None = None,
) -> LatticeTokenizer:
    """A tokenizer that knows the words of `texts`, and `extra_words`, such as those that have pretrained vectors.

    With `base`, its words keep their ids and the new ones follow. `word_pieces` are a backbone's.
    """
    base = None if base is None else as_installed(base)
    if base is not None and not base.by_word:
        raise ValueError("the base tokenizer's tokens are characters: use build_tokenizer")
    known = base.vocabulary if base is not None else Vocabulary("", {}, folding_table(), word_tokens=())
    frequent = sorted(word for word, count in count_words(texts).items() if count >= (min_word_count or 1))
    whole = (word for word in extra_words if known.split(word).tokens == (word,))
    words = tuple(dict.fromkeys([*known.tokens, *frequent, *whole]))
    return tokenizer_for(Vocabulary("", {}, known.folding, word_tokens=words), base, word_pieces, tree_source)
