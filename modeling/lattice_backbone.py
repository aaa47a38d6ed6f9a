"""A pretrained encoder that gives the characters their vectors, and sees markers at the entities."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from .configuration_lattice import LatticeConfig

MARKERS = 4  # where the first entity opens and closes, then the second
# Attention is quadratic, so past this many pairs a second pass over the text is the cheaper.
_PAIRS_IN_A_PASS = 32


def starts_of_runs(*tensors: Tensor) -> Tensor:
    """`[batch]` flags for the rows that differ from the row before them in any of `tensors`."""
    changed = torch.stack([(x[1:] != x[:-1]).flatten(1).any(1) for x in tensors]).any(0)
    return functional.pad(changed, (1, 0), value=True)


def _take(states: Tensor, rows: Tensor, places: Tensor) -> Tensor:
    """`states[rows[:, None], places]`, with a faster backward pass."""
    index = rows[:, None] * states.shape[1] + places.clamp(max=states.shape[1] - 1)
    return states.flatten(0, 1).index_select(0, index.flatten()).unflatten(0, places.shape)


class Backbone(nn.Module):
    # Not in the config, because it suits the machine and not the model.
    use_bfloat16 = False

    def __init__(self, config: LatticeConfig) -> None:
        super().__init__()
        assert config.encoder_config is not None
        self.config = config
        self.encoder = AutoModel.from_config(AutoConfig.for_model(**config.encoder_config), trust_remote_code=False)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.markers = nn.Embedding(MARKERS, self.encoder.get_input_embeddings().embedding_dim)
        # RoBERTa and its kin count positions from after their padding row.
        self.first_position = getattr(getattr(self.encoder, "embeddings", None), "padding_idx", -1) + 1
        self.max_pieces = self.encoder.config.max_position_embeddings - self.first_position - MARKERS

    def forward(
        self, piece_ids: Tensor, piece_spans: Tensor, entity_positions: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        """The characters' states `[batch, length, size]`, and `[batch, 5, size]` the first piece's and the markers'."""
        if piece_ids.shape[1] > self.max_pieces:
            raise ValueError(
                f"a text has {piece_ids.shape[1]} word pieces, and the backbone reads {self.max_pieces}: "
                "lower the tokenizer's model_max_length (--max_seq_length)"
            )
        rows, first_pieces = torch.arange(piece_ids.shape[0], device=piece_ids.device), piece_spans[..., 0]
        if entity_positions is None:
            return _take(self._encode(self._embed(piece_ids), piece_ids >= 0), rows, first_pieces), None
        opens = first_pieces.gather(1, entity_positions[..., 0])
        closes = piece_spans[..., 1].gather(1, entity_positions[..., 1] - 1)
        edges = torch.stack([opens, closes], dim=-1).flatten(1)
        if self.config.marker_placement == "inline":
            states, piece_places, marker_places = self._inline(piece_ids, edges)
            first_pieces = piece_places.gather(1, first_pieces.clamp(max=piece_ids.shape[1] - 1))
        else:
            states, rows, marker_places = self._appended(piece_ids, edges)
        return _take(states, rows, first_pieces), _take(states, rows, functional.pad(marker_places, (1, 0)))

    def _inline(self, piece_ids: Tensor, edges: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One pass a pair, with the markers in the text. Gives the states, and where each piece and marker went."""
        batch, length = piece_ids.shape
        # Between two pieces, one entity closes before another opens, and the first entity is the outer one.
        marker_keys = 5 * edges + edges.new_tensor([2, 1, 3, 0])
        piece_keys = 5 * torch.arange(length, device=edges.device) + 4
        order = torch.cat([piece_keys.expand(batch, -1), marker_keys], dim=1).argsort(1)
        vectors = torch.cat([self._embed(piece_ids), self.markers.weight.expand(batch, -1, -1)], dim=1)
        mask = functional.pad(piece_ids >= 0, (0, MARKERS), value=True).gather(1, order)
        states = self._encode(_take(vectors, torch.arange(batch, device=edges.device), order), mask)
        places = order.argsort(1)
        return states, places[:, :length], places[:, length:]

    def _appended(self, piece_ids: Tensor, edges: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One pass a text. Gives the states, each row's pass, and where its markers went.

        The markers of all its pairs follow the text, with their entities' positions. They see the text and their own
        pair, and nothing else sees them, so no pair changes another's result.
        """
        index, length = torch.arange(piece_ids.shape[0], device=edges.device), piece_ids.shape[1]
        is_new = starts_of_runs(piece_ids)
        slots = (index - is_new.nonzero()[:, 0][is_new.cumsum(0) - 1]) % _PAIRS_IN_A_PASS
        passes, piece_ids = (slots == 0).cumsum(0) - 1, piece_ids[slots == 0]
        count, pairs = piece_ids.shape[0], slots.max().item() + 1
        marker_columns = torch.arange(MARKERS * pairs, device=edges.device)
        places = length + MARKERS * slots[:, None] + torch.arange(MARKERS, device=edges.device)
        positions = torch.arange(length + MARKERS * pairs, device=edges.device).clamp(max=length).repeat(count, 1)
        positions[passes[:, None], places] = (edges - edges.new_tensor([0, 1, 0, 1])).clamp(min=0)

        owners = functional.pad(marker_columns // MARKERS, (length, 0), value=-1)
        same_pair = (owners[:, None] == owners) & (owners >= 0)
        visible = functional.pad(piece_ids >= 0, (0, marker_columns.shape[0]))[:, None, None, :] | same_pair
        markers = self.markers(marker_columns % MARKERS).expand(count, -1, -1)
        vectors = torch.cat([self._embed(piece_ids), markers], dim=1)
        states = self._encode(vectors, visible.to(vectors.dtype).log(), position_ids=positions + self.first_position)
        return states, passes, places

    def _embed(self, piece_ids: Tensor) -> Tensor:
        return self.encoder.get_input_embeddings()(piece_ids.clamp(min=0))

    def _encode(self, vectors: Tensor, mask: Tensor, **inputs: Tensor) -> Tensor:
        kind = vectors.device.type
        dtype = torch.bfloat16 if self.use_bfloat16 else torch.get_autocast_dtype(kind)
        with torch.autocast(kind, dtype, enabled=self.use_bfloat16 or torch.is_autocast_enabled(kind)):
            states = self.encoder(inputs_embeds=vectors, attention_mask=mask, **inputs).last_hidden_state
        return states.to(vectors.dtype)
