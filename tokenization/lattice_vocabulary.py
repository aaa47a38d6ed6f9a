"""What a tokenizer knows, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path

VOCABULARY_FILE = "lattice_vocab.json"


@dataclass(frozen=True)
class Vocabulary:
    """Characters and words are folded, and in the order of their embedding rows."""

    characters: str
    words: dict[str, int]  # with their frequencies
    folding: dict[int, int]  # code point to code point

    def to_json(self) -> str:
        content = {
            "characters": self.characters,
            "fold_from": "".join(map(chr, self.folding)),
            "fold_to": "".join(map(chr, self.folding.values())),
            "words": list(self.words.items()),
        }
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n"

    @classmethod
    def from_file(cls, path: str) -> "Vocabulary":
        try:
            content = json.loads(Path(path).read_bytes())
            folding = str.maketrans(content["fold_from"], content["fold_to"])
            return cls(content["characters"], dict(content["words"]), folding)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path}: the lexicon is damaged or cut off ({error})") from None
