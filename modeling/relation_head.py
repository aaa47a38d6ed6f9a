"""From character states to relation logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lattice import LatticeConfig
from .lattice_embeddings import entity_distances


class RelationHead(nn.Module):
    """`pool` serves both directions of a pair. The direction enters in `forward`."""

    def __init__(self, config: LatticeConfig) -> None:
        super().__init__()
        self.config = config
        self.attention = nn.Linear(config.hidden_size, 1, bias=False)
        self.dropout = nn.Dropout(config.dropout)
        size = config.hidden_size * (2 if config.share_directions else 1)
        if config.entity_pooling:
            self.combine = nn.Linear(size + 2 * config.hidden_size, 2 * config.hidden_size)
            size = 2 * config.hidden_size
        self.classifier = nn.Linear(size, config.num_labels)

    def pool(self, states: Tensor, mask: Tensor, entity_positions: Tensor) -> Tensor:
        """`[batch, 3, hidden]`: the sentence by attention, then the mean of each entity."""
        scores = self.attention(states.tanh()).squeeze(-1)
        sentence = scores.masked_fill(~mask, float("-inf")).softmax(-1)[:, None].to(states.dtype)
        inside = (entity_distances(entity_positions, states.shape[1]) == 0).transpose(1, 2).to(states.dtype)
        return self.dropout(torch.cat([sentence, inside / inside.sum(-1, keepdim=True)], dim=1) @ states)

    def forward(self, pooled: Tensor, tail_first: Tensor) -> Tensor:
        """`[batch, labels]`. `tail_first` `[batch]` flags the rows whose first pooled entity is the tail."""
        features, entities, flipped = pooled[:, 0], pooled[:, 1:], tail_first[:, None]
        if self.config.share_directions:
            # One wording means one thing read forwards and another read backwards, so each has its own weights.
            features = torch.cat([features * ~flipped, features * flipped], dim=-1)
        if self.config.entity_pooling:
            head_and_tail = torch.where(flipped[..., None], entities.flip(1), entities).flatten(1)
            features = self.dropout(functional.gelu(self.combine(torch.cat([features, head_and_tail], dim=-1))))
        return self.classifier(features)
