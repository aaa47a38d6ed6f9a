"""Text from tokens, for formats that keep no text."""

import unicodedata
from collections.abc import Sequence

from ..tokenization.mention_finding import Span


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """The text, and each token's span in it.

    Chinese takes no spaces, not even inside a number or a Latin name that was split into characters.
    """
    spaced = [not any(unicodedata.east_asian_width(character) in "WF" for character in token) for token in tokens]
    by_character = not all(spaced) and all(len(token) == 1 for token in tokens)
    pieces, spans, end = [], [], 0
    for index, token in enumerate(tokens):
        between_words = index > 0 and spaced[index - 1] and spaced[index] and not by_character
        pieces.append(" " + token if between_words else token)
        end += len(pieces[-1])
        spans.append((end - len(token), end))
    return "".join(pieces), spans
