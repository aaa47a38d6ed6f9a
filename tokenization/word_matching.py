"""Match a lexicon against a whole batch of folded text with array operations."""

from collections.abc import Sequence

import numpy as np

from .lattice_vocabulary import Vocabulary

PAD_WORD, NONE_WORD, FIRST_WORD = 0, 1, 2
BEGIN, MIDDLE, END, SINGLE = range(4)
_CODE_BITS = 21
# Fills each row past its text. It is no code point, so no word runs from one row into the next.
PAST_END = (1 << _CODE_BITS) - 1


def code_points(texts: Sequence[str], width: int) -> np.ndarray:
    """`[texts, width]`, filled with `PAST_END`."""
    codes = np.full((len(texts), width), PAST_END, dtype=np.int64)
    lengths = np.array([len(text) for text in texts], dtype=np.int64)
    joined = "".join(texts).encode("utf-32-le", "surrogatepass")
    codes[np.arange(width) < lengths[:, None]] = np.frombuffer(joined, dtype="<u4")
    return codes


class WordMatcher:
    """A trie with one sorted array of edges a level, so that all positions advance in one `searchsorted`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.levels: list[tuple[np.ndarray, np.ndarray]] = []
        lengths = np.array([len(word) for word in words], dtype=np.int64)
        codes = code_points(["".join(words)], int(lengths.sum()))[0]
        starts, alive, nodes = np.cumsum(lengths) - lengths, np.arange(len(words)), np.zeros_like(lengths)
        while len(alive):
            depth = len(self.levels)
            edges, nodes = np.unique(nodes << _CODE_BITS | codes[starts[alive] + depth], return_inverse=True)
            complete = lengths[alive] == depth + 1
            word_at_node = np.full(len(edges), -1)
            word_at_node[nodes[complete]] = alive[complete]
            self.levels.append((edges, word_at_node))
            alive, nodes = alive[~complete], nodes[~complete]

    def match(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The start (in `codes.ravel()`), length and index of every word in the rows of `codes`."""
        rows, width = codes.shape
        closed = np.concatenate([codes, np.full((rows, 1), PAST_END)], axis=1).ravel()
        starts = np.flatnonzero(closed != PAST_END)
        nodes = np.zeros_like(starts)
        found = [np.empty((3, 0), dtype=np.int64)]
        for depth, (edges, word_at_node) in enumerate(self.levels):
            wanted = nodes << _CODE_BITS | closed[starts + depth]
            nodes = np.minimum(np.searchsorted(edges, wanted), len(edges) - 1)
            alive = edges[nodes] == wanted
            starts, nodes = starts[alive], nodes[alive]
            if not len(starts):
                break
            words = word_at_node[nodes]
            found.append(np.stack([starts, np.full_like(starts, depth + 1), words])[:, words >= 0])
        starts, lengths, words = np.concatenate(found, axis=1)
        return starts - starts // (width + 1), lengths, words


class WordSets:
    """Each character's B, M, E and S sets: the commonest `max_size` words, weighted by their share of the set."""

    def __init__(self, vocabulary: Vocabulary, max_size: int) -> None:
        rows = {word: row for row, word in enumerate(vocabulary.words, FIRST_WORD)}
        classed = vocabulary.classed_words
        self.matcher = WordMatcher([*rows, *classed])
        self.ids = np.array([*rows.values(), *(rows[name] for name, _ in classed.values())], dtype=np.int64)
        self.frequencies = np.array([*vocabulary.words.values(), *(n for _, n in classed.values())], dtype=np.float64)
        # Ties go by id, so that the order of the file does not matter.
        self.by_rank = np.lexsort((self.ids, -self.frequencies))
        self.rank = np.argsort(self.by_rank)
        self.max_size = max_size

    def __call__(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ids and weights, each `[rows, width, 4, k]`."""
        starts, lengths, words = self.matcher.match(codes)
        offset = _count_within(lengths)
        start, length, word = (np.repeat(column, lengths) for column in (starts, lengths, words))
        place = np.where(offset == 0, np.where(length == 1, SINGLE, BEGIN), np.where(offset == length - 1, END, MIDDLE))
        # One sort groups the sets and orders each by frequency. A word that overlaps itself counts once.
        keys = np.sort(((start + offset) * 4 + place) << 32 | self.rank[word])
        keys = keys[np.diff(keys, prepend=-1) != 0]
        sets, word = keys >> 32, self.by_rank[keys & 0xFFFFFFFF]
        slot = _count_within(np.bincount(sets))
        sets, word, slot = (column[slot < self.max_size] for column in (sets, word, slot))

        shape = (codes.size * 4, int(slot.max(initial=0)) + 1)
        ids, weights = np.full(shape, PAD_WORD, dtype=np.int64), np.zeros(shape, dtype=np.float32)
        in_text = np.repeat(codes.ravel() != PAST_END, 4)
        ids[:, 0], weights[:, 0] = in_text * NONE_WORD, in_text
        ids[sets, slot] = self.ids[word]
        weights[sets, slot] = self.frequencies[word] / np.bincount(sets, self.frequencies[word])[sets]
        return ids.reshape(*codes.shape, 4, shape[1]), weights.reshape(*codes.shape, 4, shape[1])


def _count_within(sizes: np.ndarray) -> np.ndarray:
    """`[2, 3]` gives `[0, 1, 0, 1, 2]`."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
