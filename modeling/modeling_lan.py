"""LAN, the lattice-aligned attention network (Zhao et al., IEEE TNNLS), with a relation head or a CRF."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_lattice import LanConfig
from .lan_layers import CrossLatticeAttention, GatedFusion, SelfLatticeLayer
from .lattice_checkpoint import LatticePreTrainedModel
from .lattice_crf import Crf
from .masked_lstm import BiLstm
from .modeling_lattice import LatticeEncoder, LatticeOutput, LatticeRelationClassifier
from .residual_linear import ResidualLinear


class LanModel(LatticeEncoder):
    """Its attentions are the cross-lattice one, then one for each self-lattice layer."""

    config_class = LanConfig

    def __init__(self, config: LanConfig) -> None:
        super().__init__(config)
        if config.use_lattice:
            self.cross_attention = CrossLatticeAttention(config)
            self.fusion = GatedFusion(config)
        if config.use_lstm:
            self.lstm = BiLstm(config.hidden_size)
            self.lstm_norm = nn.LayerNorm(config.hidden_size)
        self.layers = nn.ModuleList(SelfLatticeLayer(config) for _ in range(config.num_hidden_layers))
        self.post_init()

    def encode(
        self, chars: Tensor, words: Tensor | None, mask: Tensor, with_weights: bool, tree_links: Tensor | None
    ) -> tuple[list, list[Any]]:
        fused, attentions = chars, []
        if words is not None:
            chars, weights = self.cross_attention(chars, words, mask, with_weights)
            fused, attentions = self.fusion(chars, words), [weights]
        if self.config.use_lstm:
            fused = self.lstm_norm(self.lstm(fused, mask))
        states = [fused]
        for layer in self.layers:
            output, weights = layer(states[-1], mask, with_weights)
            states.append(output)
            attentions.append(weights)
        return states, attentions


class LanForRelationClassification(LatticeRelationClassifier):
    config_class = LanConfig
    encoder_class = LanModel


@dataclass
class TaggerOutput(ModelOutput):
    """`logits` are the CRF's emissions. `tags` is its best path, with -100 on padding; training leaves it out."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    tags: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class LanForTokenClassification(LatticePreTrainedModel):
    config_class = LanConfig
    _auto_class = "AutoModelForTokenClassification"
    # The standard names lead here too, because the standard pipeline would ignore the CRF.
    pipeline_tasks = ("entity-recognition", "token-classification", "ner")

    def __init__(self, config: LanConfig) -> None:
        super().__init__(config)
        self.model = LanModel(config)
        self.dropout = nn.Dropout(config.dropout)
        self.emissions = nn.Linear(config.hidden_size, config.num_labels)
        if config.encoder_config is not None:
            self.backbone_emissions = ResidualLinear(config.backbone_size, config.num_labels)
        self.crf = Crf([config.id2label[index] for index in range(config.num_labels)])
        self.post_init()

    @staticmethod
    def pipeline_class() -> type:
        from .entity_pipeline import EntityRecognitionPipeline

        return EntityRecognitionPipeline

    def emit(self, encoded: LatticeOutput) -> Tensor:
        """`[batch, length, tags]`: the scores that the CRF reads."""
        logits = self.emissions(self.dropout(encoded.last_hidden_state))
        if encoded.backbone_states is None:
            return logits
        return logits + self.backbone_emissions(self.dropout(encoded.backbone_states))

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_set_ids: Tensor,
        word_set_weights: Tensor,
        labels: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        piece_ids: Tensor | None = None,
        piece_spans: Tensor | None = None,
    ) -> TaggerOutput:
        lattice, pieces = (input_ids, attention_mask, word_set_ids, word_set_weights), (piece_ids, piece_spans)
        encoded = self.model(*lattice, None, output_attentions, output_hidden_states, *pieces, return_dict=True)
        logits, mask = self.emit(encoded), attention_mask.bool()
        return TaggerOutput(
            loss=None if labels is None else -self.crf.log_likelihood(logits, labels, mask).mean(),
            logits=logits,
            tags=None if self.training else self.crf.decode(logits, mask),
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
        )
