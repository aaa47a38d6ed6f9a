"""What LAN and AGLSTM share: the encoder's interface and the relation classifier."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput, SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_lattice import LatticeConfig
from .lattice_backbone import Backbone, starts_of_runs
from .lattice_checkpoint import LatticePreTrainedModel
from .lattice_embeddings import CharacterEmbeddings, WordSetEmbeddings, in_text_order
from .relation_head import RelationHead
from .relation_loss import gold_losses


@dataclass
class LatticeOutput(BaseModelOutput):
    """With a backbone, also its own states: `[batch, length, size]`, and `[batch, 5, size]` for the markers."""

    backbone_states: Tensor | None = None
    marker_states: Tensor | None = None


@dataclass
class RelationOutput(SequenceClassifierOutput):
    """A backbone's own states come with the hidden states."""

    backbone_states: Tensor | None = None


class LatticeEncoder(LatticePreTrainedModel):
    """Embeds the lattice and hands it to a model's own `encode`."""

    _auto_class = "AutoModel"

    def __init__(self, config: LatticeConfig) -> None:
        super().__init__(config)
        self.backbone = None if config.encoder_config is None else Backbone(config)
        self.char_embeddings = CharacterEmbeddings(config)
        if config.use_lattice:
            self.word_embeddings = WordSetEmbeddings(config)
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.backbone.encoder.get_input_embeddings() if self.backbone else self.char_embeddings.characters

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        if self.backbone:
            self.backbone.encoder.set_input_embeddings(value)
        else:
            self.char_embeddings.characters = value

    def encode(
        self, chars: Tensor, words: Tensor | None, mask: Tensor, with_weights: bool, tree_links: Tensor | None
    ) -> tuple[list, list[Any]]:
        """The states after each stage, and the weights of each attention."""
        raise NotImplementedError

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_set_ids: Tensor,
        word_set_weights: Tensor,
        entity_positions: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        piece_ids: Tensor | None = None,
        piece_spans: Tensor | None = None,
        tree_links: Tensor | None = None,
    ) -> LatticeOutput:
        with_weights = self.config.output_attentions if output_attentions is None else output_attentions
        with_states = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        backbone_states = marker_states = words = None
        if self.backbone is not None:
            if piece_ids is None or piece_spans is None:
                raise ValueError("this model has a backbone: pass all that its tokenizer gives, piece_ids included")
            if entity_positions is not None and self.config.share_directions:
                entity_positions, _ = in_text_order(entity_positions)
            backbone_states, marker_states = self.backbone(piece_ids, piece_spans, entity_positions)
        chars = self.embedding_dropout(self.char_embeddings(input_ids, entity_positions, backbone_states))
        if self.config.use_lattice:
            words = self.embedding_dropout(self.word_embeddings(word_set_ids, word_set_weights))
        states, attentions = self.encode(chars, words, attention_mask.bool(), with_weights, tree_links)
        return LatticeOutput(
            last_hidden_state=states[-1],
            hidden_states=tuple(states) if with_states else None,
            attentions=tuple(attentions) if with_weights else None,
            backbone_states=backbone_states,
            marker_states=marker_states,
        )


class LatticeRelationClassifier(LatticePreTrainedModel):
    _auto_class = "AutoModelForSequenceClassification"
    pipeline_tasks = ("relation-classification",)
    encoder_class: type[LatticeEncoder]

    def __init__(self, config: LatticeConfig) -> None:
        super().__init__(config)
        self.model = self.encoder_class(config)
        self.relation_head = RelationHead(config)
        self.post_init()

    @staticmethod
    def pipeline_class() -> type:
        from .relation_pipeline import RelationClassificationPipeline

        return RelationClassificationPipeline

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_set_ids: Tensor,
        word_set_weights: Tensor,
        entity_positions: Tensor | None = None,
        labels: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        piece_ids: Tensor | None = None,
        piece_spans: Tensor | None = None,
        tree_links: Tensor | None = None,
    ) -> RelationOutput:
        """`labels` are `[batch]` ids, or `[batch, labels]` weights such as a pair's several labels."""
        if entity_positions is None:
            raise ValueError("a relation needs its entities: call the tokenizer with entity_spans=[head, tail]")
        tail_first = torch.zeros_like(entity_positions[:, 0, 0], dtype=torch.bool)
        if self.config.share_directions:
            entity_positions, tail_first = in_text_order(entity_positions)
        # Neighbouring rows that the encoder cannot tell apart, such as the two directions of a pair, share one pass.
        optional = (piece_ids, piece_spans, tree_links)
        inputs = (input_ids, attention_mask, word_set_ids, word_set_weights, entity_positions, *optional)
        is_new = starts_of_runs(*(x for x in inputs if x is not None))
        distinct, shared_row = is_new.nonzero()[:, 0], is_new.cumsum(0) - 1
        shared: list[Any] = [None if x is None else x.index_select(0, distinct) for x in inputs]
        ids, mask, set_ids, set_weights, positions, *extras = shared

        lattice = (ids, mask, set_ids, set_weights, positions)
        encoded = self.model(*lattice, output_attentions, output_hidden_states, *extras, return_dict=True)
        pooled = self.relation_head.pool(encoded.last_hidden_state, mask.bool(), positions).index_select(0, shared_row)
        markers = None if encoded.marker_states is None else encoded.marker_states.index_select(0, shared_row)
        logits = self.relation_head(pooled, tail_first, markers)
        details: dict[str, Any] = {
            name: tuple(x.index_select(0, shared_row) for x in encoded[name])
            for name in ("hidden_states", "attentions")
            if name in encoded
        }
        if "hidden_states" in encoded and encoded.backbone_states is not None:
            details["backbone_states"] = encoded.backbone_states.index_select(0, shared_row)
        smoothing = self.config.label_smoothing
        loss = None if labels is None else gold_losses(logits, labels, self.config.is_multi_label, smoothing).mean()
        return RelationOutput(loss=loss, logits=logits / self.config.temperature, **details)
