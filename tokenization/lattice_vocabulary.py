"""What a tokenizer knows, and its file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .text_folding import FoldedText, fold
from .word_splitting import split_words

VOCABULARY_FILE = "lattice_vocab.json"


@dataclass(frozen=True)
class Vocabulary:
    """Characters and words are folded, and in the order of their embedding rows."""

    characters: str
    words: dict[str, int]  # with their frequencies
    folding: dict[int, int]  # code point to code point
    # Words with no row of their own, each with its class, which is an entry of `words`, and its frequency.
    classed_words: dict[str, tuple[str, int]] = field(default_factory=dict)
    # Where a token is a word, these take the place of the characters, and there is no lattice.
    word_tokens: tuple[str, ...] | None = None

    @property
    def tokens(self) -> Sequence[str]:
        return self.characters if self.word_tokens is None else self.word_tokens

    def split(self, text: str) -> FoldedText:
        return (fold if self.word_tokens is None else split_words)(text, self.folding)

    def to_json(self) -> str:
        classes: dict[str, dict[str, int]] = {}
        for word, (name, frequency) in self.classed_words.items():
            classes.setdefault(name, {})[word] = frequency
        content = {
            "characters": self.characters,
            "fold_from": "".join(map(chr, self.folding)),
            "fold_to": "".join(map(chr, self.folding.values())),
            "words": list(self.words.items()),
            "classes": classes,
        }
        if self.word_tokens is not None:
            content["word_tokens"] = self.word_tokens
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"

    @classmethod
    def from_file(cls, path: str) -> "Vocabulary":
        try:
            content = json.loads(Path(path).read_bytes())
            folding = str.maketrans(content["fold_from"], content["fold_to"])
            classed = {word: (name, n) for name, words in content["classes"].items() for word, n in words.items()}
            word_tokens = tuple(content["word_tokens"]) if "word_tokens" in content else None
            return cls(content["characters"], dict(content["words"]), folding, classed, word_tokens)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path}: the lexicon is damaged or cut off ({error})") from None
