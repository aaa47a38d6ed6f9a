"""The configs of LAN and AGLSTM. A field's default is the value that older checkpoints without it are read with."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 3
# They act only in training, so they may change when a run goes on from a checkpoint.
REGULARISERS = ("dropout", "embedding_dropout", "char_dropout", "word_dropout", "label_smoothing")


class LatticeConfig(PreTrainedConfig):
    """What both models share. docs/models.md describes each field."""

    _auto_class = "AutoConfig"

    format_version: int = FORMAT_VERSION
    vocab_size: int = 2
    word_vocab_size: int = 2
    char_embedding_size: int = 128
    word_embedding_size: int = 48
    distance_embedding_size: int = 32
    max_distance: int = 40
    hidden_size: int = 128
    num_attention_heads: int = 4
    initializer_range: float = 0.07
    dropout: float = 0.2
    embedding_dropout: float = 0.3
    char_dropout: float = 0.1
    word_dropout: float = 0.3
    label_smoothing: float = 0.1
    share_directions: bool = True
    entity_pooling: bool = True
    no_relation_label: str | None = None
    related_types: list[list[str]] | None = None
    use_lattice: bool = True
    freeze_token_vectors: bool = False
    encoder_config: dict[str, Any] | None = None
    backbone_name: str | None = None
    marker_placement: str = "inline"
    inverse_labels: dict[str, str] | None = None
    text_order_only: bool = False
    temperature: float = 1.0
    label_threshold: float = 0.5
    problem_type: str | None = "single_label_classification"

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"this checkpoint has format version {self.format_version}, and this lattice-re reads up to version "
                f"{FORMAT_VERSION}: upgrade lattice-re"
            )
        for name in (
            "char_embedding_size",
            "word_embedding_size",
            "hidden_size",
            "num_attention_heads",
            "max_distance",
        ):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}")
        if self.distance_embedding_size < 0:
            raise ValueError("distance_embedding_size cannot be negative")
        for name in REGULARISERS:
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1, not {getattr(self, name)}")
        if self.hidden_size % (2 * self.num_attention_heads):
            raise ValueError(
                f"hidden_size ({self.hidden_size}) must be a multiple of twice num_attention_heads "
                f"({self.num_attention_heads})"
            )
        if self.marker_placement not in ("inline", "appended"):
            raise ValueError(f"marker_placement must be 'inline' or 'appended', not {self.marker_placement!r}")
        if self.inverse_labels is not None and not self.share_directions:
            raise ValueError("inverse_labels needs share_directions")
        super().__post_init__(**kwargs)
        self.label2id: dict[str, int] = {label: index for index, label in self.id2label.items()}

    @property
    def backbone_size(self) -> int:
        """The width of the backbone's states, or 0 without one."""
        return AutoConfig.for_model(**self.encoder_config).hidden_size if self.encoder_config else 0

    @property
    def is_multi_label(self) -> bool:
        return self.problem_type == "multi_label_classification"


class LanConfig(LatticeConfig):
    model_type = "lan"

    num_hidden_layers: int = 1
    intermediate_size: int = 256
    use_lstm: bool = True
    residual_scale: float = 0.15


class AglstmConfig(LatticeConfig):
    model_type = "aglstm"

    candidate_activation: str = "sigmoid"
    graph_residual: bool = True
    use_graphs: bool = True
    tree_source: str | None = None
    path_distances: bool = True

    def __post_init__(self, **kwargs: Any) -> None:
        if self.candidate_activation not in ("sigmoid", "tanh"):
            raise ValueError(f"candidate_activation must be 'sigmoid' or 'tanh', not {self.candidate_activation!r}")
        if self.tree_source is not None and not self.use_graphs:
            raise ValueError("trees enter through the graphs, so they need use_graphs")
        super().__post_init__(**kwargs)
