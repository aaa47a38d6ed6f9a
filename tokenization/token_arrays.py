"""A batch of tokens as the arrays that the models read."""

from collections.abc import Sequence

import numpy as np

from .dependency_trees import Tree, tree_links
from .lattice_vocabulary import Vocabulary
from .text_folding import FoldedText
from .word_matching import NONE_WORD, PAST_END, WordSets, code_points
from .word_pieces import WordPieces, as_written

PAD_ID, UNKNOWN_ID, FIRST_TOKEN = 0, 1, 2
Arrays = dict[str, np.ndarray]


class TokenArrays:
    def __init__(self, vocabulary: Vocabulary, max_word_set_size: int) -> None:
        self.by_word = vocabulary.word_tokens is not None
        self.id_of_word = {word: index for index, word in enumerate(vocabulary.word_tokens or (), FIRST_TOKEN)}
        self.word_sets = WordSets(vocabulary, max_word_set_size)
        codes = [ord(char) for char in vocabulary.characters]
        self.id_of_code = np.full(max(codes, default=0) + 2, UNKNOWN_ID, dtype=np.int32)
        self.id_of_code[codes] = np.arange(len(codes)) + FIRST_TOKEN

    def __call__(
        self, texts: list[str], windows: list[FoldedText], width: int, pieces: WordPieces | None, max_pieces: int | None
    ) -> Arrays:
        # The pairs of one sentence share the work. A backbone reads words as they were written.
        keys = [
            (text, *window.starts, *window.ends) if self.by_word else window.tokens
            for text, window in zip(texts, windows, strict=True)
        ]
        distinct = dict(zip(keys, zip(texts, windows, strict=True), strict=True))
        tokens = [window.tokens for _, window in distinct.values()]
        ids, set_ids, set_weights = (self._of_words if self.by_word else self._of_characters)(tokens, width)
        mask = (ids != PAD_ID).astype(np.int64)
        arrays = {"input_ids": ids, "attention_mask": mask, "word_set_ids": set_ids, "word_set_weights": set_weights}
        if pieces is not None:
            read = [as_written(*row) if self.by_word else _by_character(row[1].tokens) for row in distinct.values()]
            arrays["piece_ids"], arrays["piece_spans"] = pieces(read, width, max_pieces)
        row_of = {key: row for row, key in enumerate(distinct)}
        rows = [row_of[key] for key in keys]
        return {name: array[rows] for name, array in arrays.items()}

    def _of_characters(self, texts: list[str], width: int) -> tuple[np.ndarray, ...]:
        codes = code_points(texts, width)
        ids = np.where(codes != PAST_END, self.id_of_code.take(codes, mode="clip"), PAD_ID).astype(np.int64)
        return ids, *self.word_sets(codes)

    def _of_words(self, texts: list[Sequence[str]], width: int) -> tuple[np.ndarray, ...]:
        ids = np.full((len(texts), width), PAD_ID, dtype=np.int64)
        for row, words in zip(ids, texts, strict=True):
            row[: len(words)] = [self.id_of_word.get(word, UNKNOWN_ID) for word in words]
        empty_sets = np.repeat((ids != PAD_ID)[..., None, None], 4, axis=2)
        return ids, empty_sets * np.int64(NONE_WORD), empty_sets.astype(np.float32)


def _by_character(text: str) -> FoldedText:
    return FoldedText(text, range(len(text)), range(1, len(text) + 1))


def offset_array(windows: list[FoldedText], width: int) -> np.ndarray:
    offsets = np.zeros((len(windows), width, 2), dtype=np.int64)
    for row, (_, starts, ends) in zip(offsets, windows, strict=True):
        row[: len(starts), 0], row[: len(ends), 1] = starts, ends
    return offsets


def tree_array(trees: list[Tree], windows: list[FoldedText], entities: list[list[list[int]]], width: int) -> np.ndarray:
    links = np.zeros((len(windows), width, 3), dtype=np.int64)
    for row, tree, window, spans in zip(links, trees, windows, entities, strict=True):
        row[: len(window.starts)] = tree_links(tree, window.starts, spans)
    return links
