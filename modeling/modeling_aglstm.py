"""AGLSTM, the attention graph LSTM (Zhang et al., CAAI Transactions on Intelligent Systems 16(3), 2021)."""

from typing import Any

from torch import Tensor, nn

from .aglstm_layers import AttentionGraphs, GraphLstm
from .configuration_lattice import AglstmConfig
from .masked_lstm import BiLstm
from .modeling_lattice import LatticeEncoder, LatticeRelationClassifier

_PATH_DISTANCES = 4  # on the path between the entities, one edge from it, two, and more
_PATH_SCALE = 5  # the tokens' states are normalised, and an embedding starts far smaller


class AglstmModel(LatticeEncoder):
    """Its one attention is the graphs, one for each head."""

    config_class = AglstmConfig

    def __init__(self, config: AglstmConfig) -> None:
        super().__init__(config)
        self.lstm = BiLstm(config.hidden_size)
        self.lstm_norm = nn.LayerNorm(config.hidden_size)
        if config.use_graphs:
            self.graphs = AttentionGraphs(config)
            self.graph_lstm = GraphLstm(config)
            self.dropout = nn.Dropout(config.dropout)
            self.output_norm = nn.LayerNorm(config.hidden_size)
        if config.tree_source is not None and config.path_distances:
            self.path_distances = nn.Embedding(_PATH_DISTANCES, config.hidden_size)
        self.post_init()

    def encode(
        self, chars: Tensor, words: Tensor | None, mask: Tensor, with_weights: bool, tree_links: Tensor | None
    ) -> tuple[list, list[Any]]:
        if self.config.tree_source is not None:
            if tree_links is None:
                raise ValueError("this model reads trees: pass all that its tokenizer gives, tree_links included")
            if self.config.path_distances:
                chars = chars + _PATH_SCALE * self.path_distances(tree_links[..., 2])
        states = self.lstm_norm(self.lstm(chars if words is None else chars + words, mask))
        if not self.config.use_graphs:
            return [states], []
        graphs = self.graphs(states, mask, tree_links)
        output = self.dropout(self.graph_lstm(states, graphs))
        if self.config.graph_residual:
            output = output + states
        return [states, self.output_norm(output)], [graphs]


class AglstmForRelationClassification(LatticeRelationClassifier):
    config_class = AglstmConfig
    encoder_class = AglstmModel
