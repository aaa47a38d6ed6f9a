"""AGLSTM, the attention graph LSTM (Zhang et al., CAAI Transactions on Intelligent Systems 16(3), 2021)."""

from typing import Any

from torch import Tensor, nn

from .aglstm_layers import AttentionGraphs, GraphLstm
from .configuration_lattice import AglstmConfig
from .masked_lstm import BiLstm
from .modeling_lattice import LatticeEncoder, LatticeRelationClassifier


class AglstmModel(LatticeEncoder):
    """Its one attention is the graphs, one for each head."""

    config_class = AglstmConfig

    def __init__(self, config: AglstmConfig) -> None:
        super().__init__(config)
        self.lstm = BiLstm(config.hidden_size)
        self.lstm_norm = nn.LayerNorm(config.hidden_size)
        self.graphs = AttentionGraphs(config)
        self.graph_lstm = GraphLstm(config)
        self.dropout = nn.Dropout(config.dropout)
        self.output_norm = nn.LayerNorm(config.hidden_size)
        self.post_init()

    def encode(self, chars: Tensor, words: Tensor | None, mask: Tensor, with_weights: bool) -> tuple[list, list[Any]]:
        states = self.lstm_norm(self.lstm(chars if words is None else chars + words, mask))
        graphs = self.graphs(states, mask)
        output = self.dropout(self.graph_lstm(states, graphs))
        if self.config.graph_residual:
            output = output + states
        return [states, self.output_norm(output)], [graphs]


class AglstmForRelationClassification(LatticeRelationClassifier):
    config_class = AglstmConfig
    encoder_class = AglstmModel
