"""From character states to relation logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lattice import LatticeConfig
from .lattice_embeddings import entity_distances


class RelationHead(nn.Module):
    def __init__(self, config: LatticeConfig) -> None:
        super().__init__()
        self.config = config
        self.attention = nn.Linear(config.hidden_size, 1, bias=False)
        self.dropout = nn.Dropout(config.dropout)
        size = config.hidden_size
        if config.entity_pooling:
            size = 2 * config.hidden_size
            self.combine = nn.Linear(3 * config.hidden_size, size)
        self.classifier = nn.Linear(size, config.num_labels * (2 if config.share_directions else 1))

    def forward(self, states: Tensor, mask: Tensor, entity_positions: Tensor) -> Tensor:
        """`[batch, directions, labels]`. Direction 0 has the first of `entity_positions` as the head."""
        scores = self.attention(states.tanh()).squeeze(-1)
        weights = scores.masked_fill(~mask, float("-inf")).softmax(-1)[:, None].to(states.dtype)
        if self.config.entity_pooling:
            inside = (entity_distances(entity_positions, states.shape[1]) == 0).transpose(1, 2).to(states.dtype)
            weights = torch.cat([weights, inside / inside.sum(-1, keepdim=True)], dim=1)
        features = self.dropout((weights @ states).flatten(1))
        if self.config.entity_pooling:
            features = self.dropout(functional.gelu(self.combine(features)))
        return self.classifier(features).unflatten(-1, (-1, self.config.num_labels))
