"""What a tokenizer knows, and its file."""

import json
from dataclasses import dataclass, field
from pathlib import Path

VOCABULARY_FILE = "lattice_vocab.json"


@dataclass(frozen=True)
class Vocabulary:
    """Characters and words are folded, and in the order of their embedding rows."""

    characters: str
    words: dict[str, int]  # with their frequencies
    folding: dict[int, int]  # code point to code point
    # Words with no row of their own, each with its class, which is an entry of `words`, and its frequency.
    classed_words: dict[str, tuple[str, int]] = field(default_factory=dict)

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
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"

    @classmethod
    def from_file(cls, path: str) -> "Vocabulary":
        try:
            content = json.loads(Path(path).read_bytes())
            folding = str.maketrans(content["fold_from"], content["fold_to"])
            classed = {word: (name, n) for name, words in content["classes"].items() for word, n in words.items()}
            return cls(content["characters"], dict(content["words"]), folding, classed)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path}: the lexicon is damaged or cut off ({error})") from None
