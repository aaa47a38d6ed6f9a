"""From character states to relation logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lattice import LatticeConfig
from .lattice_backbone import MARKERS
from .lattice_embeddings import entity_distances
from .residual_linear import ResidualLinear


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
        if config.encoder_config is not None:
            # The residual path: the markers reach the logits without the new layers, with weights for each direction.
            self.backbone_dropout = nn.Dropout(config.dropout / 2)
            self.backbone_classifiers = nn.ModuleList(
                ResidualLinear((1 + MARKERS) * config.backbone_size, config.num_labels)
                for _ in range(2 if config.share_directions else 1)
            )

    def pool(self, states: Tensor, mask: Tensor, entity_positions: Tensor) -> Tensor:
        """`[batch, 3, hidden]`: the sentence by attention, then the mean of each entity."""
        scores = self.attention(states.tanh()).squeeze(-1)
        sentence = scores.masked_fill(~mask, float("-inf")).softmax(-1)[:, None].to(states.dtype)
        inside = (entity_distances(entity_positions, states.shape[1]) == 0).transpose(1, 2).to(states.dtype)
        return self.dropout(torch.cat([sentence, inside / inside.sum(-1, keepdim=True)], dim=1) @ states)

    def forward(self, pooled: Tensor, tail_first: Tensor, marker_states: Tensor | None = None) -> Tensor:
        """`[batch, labels]`. `tail_first` `[batch]` flags the rows whose first pooled entity is the tail."""
        config = self.config
        if config.inverse_labels is None:
            return self._one_direction(pooled, tail_first, marker_states)
        # "A owns B" is the same fact as "B is owned by A", so both readings vote on it, if both were trained.
        inverses = [config.label2id[config.inverse_labels[config.id2label[x]]] for x in range(config.num_labels)]
        if config.text_order_only:
            logits = self._one_direction(pooled, torch.zeros_like(tail_first), marker_states)
            return torch.where(tail_first[:, None], logits[:, inverses], logits)
        logits = self._one_direction(pooled, tail_first, marker_states)
        return (logits + self._one_direction(pooled, ~tail_first, marker_states)[:, inverses]) / 2

    def _one_direction(self, pooled: Tensor, tail_first: Tensor, marker_states: Tensor | None) -> Tensor:
        features, entities, flipped = pooled[:, 0], pooled[:, 1:], tail_first[:, None]
        if self.config.share_directions:
            # One wording means one thing read forwards and another read backwards, so each has its own weights.
            features = torch.cat([features * ~flipped, features * flipped], dim=-1)
        if self.config.entity_pooling:
            head_and_tail = torch.where(flipped[..., None], entities.flip(1), entities).flatten(1)
            features = self.dropout(functional.gelu(self.combine(torch.cat([features, head_and_tail], dim=-1))))
        if marker_states is None:
            return self.classifier(features)
        markers = self.backbone_dropout(marker_states.flatten(1))
        residuals = [classifier(markers) for classifier in self.backbone_classifiers]
        return self.classifier(features) + torch.where(flipped, residuals[-1], residuals[0])
