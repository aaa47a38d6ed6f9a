"""A backbone's word pieces, aligned to the lattice's tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerFast

PIECES_FILE = "backbone_tokenizer.json"
NO_PIECE = -1


class WordPieces:
    def __init__(self, tokenizer: Any) -> None:
        """`tokenizer` is the backbone's own."""
        self.backend = tokenizer.backend_tokenizer
        self.backend.no_padding()
        self.backend.no_truncation()
        self.unknown_id = self.backend.token_to_id(getattr(self.backend.model, "unk_token", None) or "<unk>")

    @classmethod
    def from_file(cls, path: str) -> "WordPieces":
        try:
            return cls(PreTrainedTokenizerFast(tokenizer_file=path))
        except Exception as error:  # the parser raises a bare Exception
            raise ValueError(f"{path}: the backbone's tokenizer is damaged or cut off ({error})") from None

    def to_bytes(self) -> bytes:
        return self.backend.to_str().encode()

    def ids(self, text: str) -> list[int]:
        """The pieces of `text` alone, with no special tokens around them."""
        return self.backend.encode(_encodable(text), add_special_tokens=False).ids

    def __call__(self, texts: Sequence[str], width: int) -> tuple[np.ndarray, np.ndarray]:
        """Ids `[texts, pieces]`, and for each character `[texts, width, 2]` its first piece and the one after its last.

        A character that no piece covers, such as a space, gets an empty span at the next piece.
        """
        encodings = self.backend.encode_batch([_encodable(text) for text in texts])
        ids = np.full((len(texts), max(map(len, encodings), default=0)), NO_PIECE, dtype=np.int64)
        spans = np.zeros((len(texts), width, 2), dtype=np.int64)
        for row, (text, encoding) in enumerate(zip(texts, encodings, strict=True)):
            ids[row, : len(encoding)] = encoding.ids
            inner = np.flatnonzero(np.array(encoding.special_tokens_mask) == 0)
            if len(inner):
                starts, ends = np.array(encoding.offsets)[inner].T
                characters = np.arange(len(text))
                spans[row, : len(text), 0] = inner[0] + np.searchsorted(ends, characters, side="right")
                spans[row, : len(text), 1] = inner[0] + np.searchsorted(starts, characters, side="right")
        return ids, spans


def _encodable(text: str) -> str:
    """A lone surrogate becomes one "?", so the offsets hold."""
    return text.encode(errors="replace").decode()
