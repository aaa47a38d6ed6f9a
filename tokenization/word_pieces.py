"""A backbone's word pieces, aligned to the lattice's tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerFast

from .text_folding import FoldedText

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

    def __call__(self, texts: Sequence[FoldedText], width: int, limit: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Ids `[texts, pieces]`, and for each token `[texts, width, 2]` its first piece and the one after its last.

        `texts` are what the backbone reads, each with its tokens' offsets in it. A token that no piece covers, such
        as a space, gets an empty span at the next piece. A text has at most `limit` pieces.
        """
        encodings = self.backend.encode_batch([_encodable(text.tokens) for text in texts])
        longest = max(map(len, encodings), default=0)
        ids = np.full((len(texts), min(longest, limit or longest)), NO_PIECE, dtype=np.int64)
        spans = np.zeros((len(texts), width, 2), dtype=np.int64)
        for row, (text, encoding) in enumerate(zip(texts, encodings, strict=True)):
            pieces, own_spans = np.array(encoding.ids), spans[row, : len(text.starts)]
            inner = np.flatnonzero(np.array(encoding.special_tokens_mask) == 0)
            if len(inner):
                starts, ends = np.array(encoding.offsets)[inner].T
                own_spans[:, 0] = inner[0] + np.searchsorted(ends, text.starts, side="right")
                own_spans[:, 1] = inner[0] + np.searchsorted(starts, text.ends, side="left")
            if len(pieces) > ids.shape[1]:
                kept = _first_pieces(len(pieces), own_spans[:, 0], ids.shape[1])
                pieces, own_spans[:] = pieces[kept], np.searchsorted(kept, own_spans)
            ids[row, : len(pieces)] = pieces
        return ids, spans


def as_written(text: str, words: FoldedText) -> FoldedText:
    """The words with their capitals and digits, and one space for whatever lies between two of them."""
    written, starts, ends = "", [], []
    for start, end, previous_end in zip(words.starts, words.ends, [*words.starts[:1], *words.ends], strict=False):
        written += " " * (start > previous_end) + text[start:end]
        starts.append(len(written) - (end - start))
        ends.append(len(written))
    return FoldedText(written, starts, ends)


def _first_pieces(count: int, firsts: np.ndarray, limit: int) -> np.ndarray:
    """Which `limit` of `count` pieces stay. A token is read at its first piece, so the longest ones lose their last."""
    index, firsts = np.arange(count), np.union1d(firsts, [0, count - 1])
    depth = index - firsts[np.searchsorted(firsts, index, side="right") - 1]
    return np.sort(np.argsort(depth, kind="stable")[:limit])


def _encodable(text: str) -> str:
    """A lone surrogate becomes one "?", so the offsets hold."""
    return text.encode(errors="replace").decode()
