"""Put other names of the same type in a sentence, so that a tagger learns the context as well as the names."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from .sampling import GroupedSampler


class MentionSwapper:
    """A draw depends only on the text and the sampler's seed and epoch, so a resumed run repeats it."""

    def __init__(self, rows: Iterable[Mapping[str, Any]], share: float, sampler: GroupedSampler) -> None:
        names: dict[str, dict[str, None]] = defaultdict(dict)
        for row in rows:
            for entity in row["entities"]:
                names[entity["type"]][row["text"][entity["start"] : entity["end"]]] = None
        # Each name counts once, so rare names are drawn as often as common ones.
        self.names = {entity_type: list(distinct) for entity_type, distinct in names.items()}
        self.share, self.sampler = share, sampler

    def __call__(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row's entities must not overlap."""
        rng = random.Random(ascii((self.sampler.seed, self.sampler.epoch, row["text"])))
        text, entities, position = "", [], 0
        for entity in sorted(row["entities"], key=lambda entity: entity["start"]):
            text += row["text"][position : entity["start"]]
            position, name = entity["end"], row["text"][entity["start"] : entity["end"]]
            if rng.random() < self.share:
                name = rng.choice(self.names[entity["type"]])
            entities.append({"start": len(text), "end": len(text) + len(name), "type": entity["type"]})
            text += name
        return {"text": text + row["text"][position:], "entities": entities}
