"""The lattice as two sequences: characters with their distances to the entities (X), and pooled word sets (Y)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lattice import LatticeConfig

# Row 1 is "[UNK]" among the characters and "none" among the words. Row 0 is padding in both.
_UNKNOWN_ROW = 1


def entity_distances(entity_positions: Tensor, length: int) -> Tensor:
    """`[batch, 2, 2]` to `[batch, length, 2]`: 0 inside an entity, else the signed distance to its nearest edge."""
    index = torch.arange(length, device=entity_positions.device)[None, :, None]
    start, end = entity_positions[:, None].unbind(-1)
    return (index - start).clamp(max=0) + (index - end + 1).clamp(min=0)


def in_text_order(entity_positions: Tensor) -> tuple[Tensor, Tensor]:
    """The two spans with the earlier one first, and `[batch]` flags for the rows whose tail is the earlier."""
    head, tail = entity_positions.unbind(1)
    tail_first = (tail[:, 0] < head[:, 0]) | ((tail[:, 0] == head[:, 0]) & (tail[:, 1] < head[:, 1]))
    return torch.where(tail_first[:, None, None], entity_positions.flip(1), entity_positions), tail_first


def _forget(ids: Tensor, probability: float) -> Tensor:
    """Show some tokens as unknown, so that training gives the unknown row a meaning."""
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < probability, _UNKNOWN_ROW)


class CharacterEmbeddings(nn.Module):
    def __init__(self, config: LatticeConfig) -> None:
        super().__init__()
        self.config = config
        size = config.backbone_size or config.char_embedding_size
        if config.encoder_config is None:
            self.characters = nn.Embedding(config.vocab_size, size)
        if config.distance_embedding_size:
            self.distances = nn.Embedding(2 * config.max_distance + 1, config.distance_embedding_size)
        self.projection = nn.Linear(size + 2 * config.distance_embedding_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)

    def forward(self, input_ids: Tensor, entity_positions: Tensor | None, features: Tensor | None = None) -> Tensor:
        """`[batch, length]` to `[batch, length, hidden]`. A backbone's `features` take the place of the table's."""
        config = self.config
        if features is None:
            features = self.characters(_forget(input_ids, config.char_dropout) if self.training else input_ids)
        if entity_positions is None or not config.distance_embedding_size:
            return self.norm(self.projection(functional.pad(features, (0, 2 * config.distance_embedding_size))))
        if config.share_directions:
            entity_positions, _ = in_text_order(entity_positions)
        distances = entity_distances(entity_positions, input_ids.shape[1])
        rows = distances.clamp(-config.max_distance, config.max_distance) + config.max_distance
        return self.norm(self.projection(torch.cat([features, self.distances(rows).flatten(2)], dim=-1)))


class WordSetEmbeddings(nn.Module):
    def __init__(self, config: LatticeConfig) -> None:
        super().__init__()
        self.config = config
        self.words = nn.Embedding(config.word_vocab_size, config.word_embedding_size)
        self.projection = nn.Linear(4 * config.word_embedding_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)

    def forward(self, word_set_ids: Tensor, word_set_weights: Tensor) -> Tensor:
        """Two `[batch, length, 4, k]` to `[batch, length, hidden]`."""
        return self.norm(self.projection(self.pool(word_set_ids, word_set_weights)))

    def pool(self, word_set_ids: Tensor, word_set_weights: Tensor) -> Tensor:
        """`[batch, length, 4 * size]`: each set's weighted sum."""
        # Most slots are padding, so only the filled ones are looked up.
        filled = word_set_ids != 0
        sizes = filled.sum(-1).flatten()
        slots = filled.flatten().nonzero()[:, 0]
        ids, weights = word_set_ids.flatten()[slots], word_set_weights.flatten()[slots]
        pooled = functional.embedding_bag(
            _forget(ids, self.config.word_dropout) if self.training else ids,
            self.words.weight,
            offsets=sizes.cumsum(0) - sizes,
            per_sample_weights=weights.to(self.words.weight.dtype),
            mode="sum",
        )
        return pooled.view(*word_set_ids.shape[:2], -1)
