"""Tokens for languages that are written with spaces: one a word."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from .text_folding import NUMBER, NUMBER_PATTERN, FoldedText

# Anything but spaces, punctuation, symbols and Chinese. `\w` would cut Indic and Arabic words at their vowel marks.
_LETTER = r"[^\s\x00-/:-@\[-`{-\xbf\u2000-\u2bff\u2e00-\u9fff\uf900-\ufaff\uff00-\uffef\U0001f000-\U0003ffff]"
# Clitics stand alone, as they do in treebanks and in GloVe's vocabulary.
_TOKEN = re.compile(
    rf"""(?P<number>(?>{NUMBER_PATTERN.pattern}))(?!{_LETTER})
    | (?:n't|'(?:s|re|ve|ll|d|m))(?!{_LETTER})
    | {_LETTER}+?(?=n't(?!{_LETTER}))
    | {_LETTER}+
    | \S
    """,
    re.VERBOSE,
)


def split_words(text: str, table: Mapping[int, int], cuts: Iterable[int] = ()) -> FoldedText:
    """Folded as characters are. No word crosses one of the `cuts`.

    A hyphen or a stop is a token too, so text that is already tokenised reads the same.
    """
    text, stretches = text.translate(table).replace("’", "'"), pairwise(sorted({0, *cuts, len(text)}))
    matches = [match for stretch in stretches for match in _TOKEN.finditer(text, *stretch)]
    tokens = tuple(NUMBER if match["number"] else match[0] for match in matches)
    return FoldedText(tokens, [match.start() for match in matches], [match.end() for match in matches])
