"""Give training rows other entity names, so that the model learns the wording and not the names."""

import random
import re
from collections.abc import Sequence

from .relation_batches import Pair, undirected
from .sampling import GroupedSampler


class NameSwapper:
    """A row's draw depends only on the row and the sampler's seed and epoch, so a resumed run repeats it."""

    def __init__(
        self, pairs: Sequence[Pair], labels: Sequence[str], share: float, max_length: int, sampler: GroupedSampler
    ) -> None:
        self.share, self.sampler = share, sampler
        usable = (pair for pair in pairs if _has_separate_names(pair))
        self.names = [names for names in map(_names, usable) if len("".join(names)) <= max_length]

    def __call__(self, pairs: list[Pair], labels: list[str]) -> list[Pair]:
        # Both directions of a pair get the same names, so that they still share a pass.
        swapped = {key: self._swap(key) for key in dict.fromkeys(map(undirected, pairs))}
        results = []
        for pair in pairs:
            text, first, second = swapped[undirected(pair)]
            results.append(Pair(text, first, second) if pair.head <= pair.tail else Pair(text, second, first))
        return results

    def _swap(self, pair: Pair) -> Pair:
        rng = random.Random(ascii((self.sampler.seed, self.sampler.epoch, pair)))
        if rng.random() >= self.share or not self.names or not _has_separate_names(pair):
            return pair
        return rename(pair, rng.choice(self.names))


def rename(pair: Pair, names: tuple[str, str]) -> Pair:
    """Replace every mention of the two names. The head must stand before the tail."""
    new_name = dict(zip(_names(pair), names, strict=True))
    pattern = re.compile("|".join(map(re.escape, new_name)))
    text, head, tail = pair
    before, between, after = (
        pattern.sub(lambda match: new_name[match[0]], part)
        for part in (text[: head[0]], text[head[1] : tail[0]], text[tail[1] :])
    )
    second = len(before) + len(names[0]) + len(between)
    return Pair(
        before + names[0] + between + names[1] + after,
        (len(before), len(before) + len(names[0])),
        (second, second + len(names[1])),
    )


def _names(pair: Pair) -> tuple[str, str]:
    return pair.text[slice(*pair.head)], pair.text[slice(*pair.tail)]


def _has_separate_names(pair: Pair) -> bool:
    """Where one name holds the other, or the mentions overlap, that itself is the evidence."""
    head, tail = _names(pair)
    return head not in tail and tail not in head and min(pair.head[1], pair.tail[1]) <= max(pair.head[0], pair.tail[0])
