"""What LAN and AGLSTM share: the encoder's interface and the relation classifier."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutput, SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_lattice import LatticeConfig
from .lattice_checkpoint import LatticePreTrainedModel
from .lattice_embeddings import CharacterEmbeddings, WordSetEmbeddings, in_text_order
from .relation_head import RelationHead


class LatticeEncoder(LatticePreTrainedModel):
    """Embeds the lattice and hands it to a model's own `encode`."""

    _auto_class = "AutoModel"

    def __init__(self, config: LatticeConfig) -> None:
        super().__init__(config)
        self.char_embeddings = CharacterEmbeddings(config)
        self.word_embeddings = WordSetEmbeddings(config)
        self.embedding_dropout = nn.Dropout(config.embedding_dropout)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.char_embeddings.characters

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        self.char_embeddings.characters = value

    def encode(self, chars: Tensor, words: Tensor, mask: Tensor, with_weights: bool) -> tuple[list[Tensor], list[Any]]:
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
    ) -> BaseModelOutput:
        with_weights = self.config.output_attentions if output_attentions is None else output_attentions
        with_states = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        chars = self.embedding_dropout(self.char_embeddings(input_ids, entity_positions))
        words = self.embedding_dropout(self.word_embeddings(word_set_ids, word_set_weights))
        states, attentions = self.encode(chars, words, attention_mask.bool(), with_weights)
        return BaseModelOutput(
            last_hidden_state=states[-1],
            hidden_states=tuple(states) if with_states else None,
            attentions=tuple(attentions) if with_weights else None,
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
    ) -> SequenceClassifierOutput:
        if entity_positions is None:
            raise ValueError("a relation needs its entities: call the tokenizer with entity_spans=[head, tail]")
        tail_first = torch.zeros_like(entity_positions[:, 0, 0], dtype=torch.bool)
        if self.config.share_directions:
            entity_positions, tail_first = in_text_order(entity_positions)
        # Neighbouring rows that the encoder cannot tell apart, such as the two directions of a pair, share one pass.
        inputs = (input_ids, attention_mask, word_set_ids, word_set_weights, entity_positions)
        changed = torch.stack([(x[1:] != x[:-1]).flatten(1).any(1) for x in inputs]).any(0)
        is_new = functional.pad(changed, (1, 0), value=True)
        distinct, shared_row = is_new.nonzero()[:, 0], is_new.cumsum(0) - 1
        ids, mask, set_ids, set_weights, positions = (x.index_select(0, distinct) for x in inputs)

        encoded = self.model(
            ids, mask, set_ids, set_weights, positions, output_attentions, output_hidden_states, return_dict=True
        )
        pooled = self.relation_head.pool(encoded.last_hidden_state, mask.bool(), positions)
        logits = self.relation_head(pooled.index_select(0, shared_row), tail_first)
        loss = None
        if labels is not None:
            loss = functional.cross_entropy(logits.float(), labels, label_smoothing=self.config.label_smoothing)
        details = {
            name: tuple(x[shared_row] for x in encoded[name])
            for name in ("hidden_states", "attentions")
            if name in encoded
        }
        return SequenceClassifierOutput(loss=loss, logits=logits, **details)
