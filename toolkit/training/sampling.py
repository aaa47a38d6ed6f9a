"""The order of training rows."""

import random
from collections.abc import Hashable, Iterator, Sequence

from torch.utils.data import Sampler

# Enough to leave little padding, and few enough that batches differ from epoch to epoch.
_BATCHES_SORTED_TOGETHER = 50


class GroupedSampler(Sampler[int]):
    """Shuffled batches of rows of like length. Rows with one key stay neighbours, so that they can share a pass.

    Of the groups whose rows are all `negative`, each epoch draws afresh at most `max_negative_ratio` rows for each row
    that is not negative.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        keys: Sequence[Hashable],
        batch_size: int,
        seed: int,
        negative: Sequence[bool] = (),
        max_negative_ratio: float = 0,
    ) -> None:
        groups: dict[Hashable, list[int]] = {}
        for index, key in enumerate(keys):
            groups.setdefault(key, []).append(index)
        self.always: list[list[int]] = []
        self.drawn: list[list[int]] = []
        for group in groups.values():
            optional = max_negative_ratio and negative and all(negative[row] for row in group)
            (self.drawn if optional else self.always).append(group)
        allowed = max(int(max_negative_ratio * (len(negative) - sum(negative))), 1)
        self.drawn_rows = min(sum(map(len, self.drawn)), allowed)
        self.lengths, self.batch_size, self.seed, self.epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return sum(map(len, self.always)) + self.drawn_rows

    def __iter__(self) -> Iterator[int]:
        rng = random.Random(f"{self.seed} {self.epoch}")
        groups, room = list(self.always), self.drawn_rows
        for group in rng.sample(self.drawn, min(room, len(self.drawn))):
            if room > 0:
                groups.append(group[:room])
                room -= len(group)
        rng.shuffle(groups)
        rows: list[int] = []
        for chunk in _chunks(groups, self.batch_size * _BATCHES_SORTED_TOGETHER):
            rows += (row for group in sorted(chunk, key=lambda group: self.lengths[group[0]]) for row in group)
        # The last batch may be short, and anywhere else it would shift the batches after it.
        *batches, last = _chunks(rows, self.batch_size)
        rng.shuffle(batches)
        return (row for batch in [*batches, last] for row in batch)


def _chunks(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]
