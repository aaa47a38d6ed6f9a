"""Tell whether a text repeats validation or test text, however the two were cut, punctuated or normalised."""

from collections import defaultdict
from collections.abc import Iterable

from ..tokenization.sentence_splitting import sentence_spans
from ..tokenization.text_folding import fold
from .vocabulary import folding_table

# This many Chinese characters in a row are seldom the same by chance. A Latin letter counts as a third of one.
_RUN = 12
# A shorter sentence, such as "他说", is in too many others to count unless it is the whole of one.
_MIN_PART = 6


class HeldOut:
    def __init__(self, texts: Iterable[str]) -> None:
        self.sentences = {sentence for text in set(texts) for sentence in _sentences(text)}
        self.runs: dict[int, set[str]] = defaultdict(set)
        for sentence in self.sentences:
            scale = 3 if sentence.isascii() else 1
            if len(sentence) >= scale * _MIN_PART:
                self.runs[size := min(len(sentence), scale * _RUN)].update(_runs(sentence, size))

    def repeats(self, text: str) -> bool:
        """Whether one of its sentences is a held-out one."""
        return not self.sentences.isdisjoint(_sentences(text))

    def overlaps(self, text: str) -> bool:
        """Whether it repeats a held-out sentence or a long part of one."""
        letters = _letters(text)
        return self.repeats(text) or any(not runs.isdisjoint(_runs(letters, size)) for size, runs in self.runs.items())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text, folding_table()).tokens))


def _sentences(text: str) -> Iterable[str]:
    return filter(None, (_letters(text[start:end]) for start, end in sentence_spans(text)))


def _runs(letters: str, size: int) -> Iterable[str]:
    return (letters[start : start + size] for start in range(len(letters) - size + 1))
