"""Open a pretrained encoder, cut it to some of its layers, and put it in a model."""

import inspect
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import MODEL_FOR_MASKED_LM_MAPPING, MODEL_MAPPING, AutoConfig, AutoModel, AutoTokenizer

from ..data.hub_datasets import is_hub_id
from ..errors import InputError
from ..inference.loading import load_model
from ..ready_models import resolve_model
from ..registration import CONFIGS
from ..tokenization.word_pieces import WordPieces
from .arguments import Arguments

# The markers start as brackets, which the encoder already reads as the edges of something.
_MARKER_TEXTS = "[]{}"
_LAYER = re.compile(r"\b(layers?\.)(\d+)(?=\.)")
_NOT_ARCHITECTURE = ("_name_or_path", "architectures", "auto_map", "dtype", "id2label", "label2id")


@dataclass
class Pretrained:
    name: str | None  # on the Hub
    config: dict[str, Any]
    weights: dict[str, Tensor]
    piece_vectors: Tensor
    word_pieces: WordPieces
    checkpoint: Any = None  # the lattice-re model that it was taken from

    def vector_of(self, text: str) -> Tensor | None:
        """The mean of the embeddings of its pieces, if the encoder knows them all."""
        ids = self.word_pieces.ids(text)
        return self.piece_vectors[ids].mean(0) if ids and self.word_pieces.unknown_id not in ids else None


def public_name(source: str) -> str | None:
    """The name of a Hub model or a spaCy package. A local path stays private."""
    return None if Path(source).exists() else source


def load_pretrained(name: str) -> Pretrained:
    """`name` is a Hub encoder, its folder, or a lattice-re checkpoint that has a backbone."""
    name = resolve_model(name)
    if not Path(name).is_dir() and not is_hub_id(name) and not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"{name}: no such file or folder")
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type in CONFIGS:
            return _of_checkpoint(name)
        if getattr(config, "is_encoder_decoder", False) or not _is_masked_model(config):
            raise InputError(f"a {config.model_type} model is no text encoder; choose one like BERT")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read as an encoder: {str(error).splitlines()[0]}") from None
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name}: the encoder has no fast tokenizer, which aligning its pieces needs")
    settings = {key: value for key, value in config.to_dict().items() if key not in _NOT_ARCHITECTURE}
    table = encoder.get_input_embeddings().weight.detach()
    return Pretrained(public_name(name), settings, encoder.state_dict(), table, WordPieces(tokenizer))


def _is_masked_model(config: Any) -> bool:
    return type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)


def _of_checkpoint(name: str) -> Pretrained:
    model = load_model(name)
    if model.config.encoder_config is None:
        raise InputError("this checkpoint has no backbone")
    config, weights = dict(model.config.encoder_config), model.model.backbone.encoder.state_dict()
    table = model.get_input_embeddings().weight.detach()
    return Pretrained(model.config.backbone_name, config, weights, table, model.tokenizer.word_pieces, model)


def keep_layers(pretrained: Pretrained, wanted: str) -> None:
    """`wanted` is `half`, `even`, a number of first layers, or layers counted from 1, as in `1,3,5`."""
    key = AutoConfig.for_model(**pretrained.config).attribute_map.get("num_hidden_layers", "num_hidden_layers")
    depth = pretrained.config[key]
    numbers = [str(max(depth // 2, 1))] if wanted in ("half", "even") else wanted.split(",")
    if not all(number.strip().isdecimal() and 1 <= int(number) <= depth for number in numbers):
        raise InputError(f"--backbone_layers takes half, even, a number or a list, from 1 to {depth}; not {wanted!r}")
    kept = list(range(int(numbers[0]))) if len(numbers) == 1 else [int(number) - 1 for number in numbers]
    if wanted == "even":
        kept = [min(2 * index + 1, depth - 1) for index in kept]
    if len(set(kept)) < len(kept):
        raise InputError(f"--backbone_layers names a layer twice: {wanted}")
    weights = {}
    for name, tensor in pretrained.weights.items():
        if not (layer := _LAYER.search(name)):
            weights[name] = tensor
        elif int(layer[2]) in kept:
            weights[_LAYER.sub(rf"\g<1>{kept.index(int(layer[2]))}", name, count=1)] = tensor
    pretrained.weights, pretrained.config[key] = weights, len(kept)
    if layer_types := pretrained.config.get("layer_types"):
        pretrained.config["layer_types"] = [layer_types[index] for index in kept]


def takes_positions(pretrained: Pretrained) -> bool:
    """Whether a marker after the text can be given its entity's position."""
    config = AutoConfig.for_model(**pretrained.config)
    relative = getattr(config, "relative_attention", False) or hasattr(config, "relative_attention_num_buckets")
    return not relative and "position_ids" in inspect.signature(MODEL_MAPPING[type(config)].forward).parameters


@torch.no_grad()
def install(pretrained: Pretrained, model: Any) -> None:
    """Give a new model's backbone the pretrained weights."""
    backbone, config, source = model.model.backbone, model.config, pretrained.checkpoint
    if config.marker_placement == "appended" and not takes_positions(pretrained):
        raise InputError("this encoder cannot put markers at given positions; use marker_placement=inline")
    try:
        missing = backbone.encoder.load_state_dict(pretrained.weights, strict=False).missing_keys
    except RuntimeError as error:
        missing = [str(error)]
    if missing:
        raise InputError("these layers of the encoder do not fit together; keep its first layers, or all")
    for row, text in zip(backbone.markers.weight, _MARKER_TEXTS, strict=True):
        vector = pretrained.vector_of(text)
        row.copy_(row * pretrained.piece_vectors.std() / row.std() if vector is None else vector)
    if source is not None:
        backbone.markers.load_state_dict(source.model.backbone.markers.state_dict())
        if source.config.id2label == config.id2label and source.config.share_directions == config.share_directions:
            model.load_state_dict(
                {name: x for name, x in source.named_parameters() if "backbone_" in name}, strict=False
            )


def freeze(model: Any, layers: int) -> None:
    """Keep the table of pieces as it is, so that those which training lacks stay in line with the others.

    With `layers`, keep also all that comes before the next layer, so that the backward pass stops there.
    """
    if model.config.freeze_token_vectors or model.model.backbone:
        model.get_input_embeddings().requires_grad_(False)
    if (backbone := model.model.backbone) is None:
        return
    for name, module in backbone.named_modules():
        layer = _LAYER.search(f"{name}.")
        if int(layer[2]) < layers if layer else layers and ("embeddings" in name or name == "markers"):
            module.requires_grad_(False)
            if isinstance(module, nn.Dropout):
                module.p = 0.0


def layers_above(model: Any) -> dict[nn.Parameter, int]:
    """The parameters that `--backbone_learning_rate` applies to, each with the number of layers after it."""
    above = {}
    for name, parameter in model.named_parameters():
        if "backbone.encoder." in name:
            depth, layer = model.model.backbone.encoder.config.num_hidden_layers, _LAYER.search(name)
            above[parameter] = depth - 1 - int(layer[2]) if layer else depth if "embeddings" in name else 0
        elif "backbone_" in name:
            above[parameter] = 0
    return above


def speed_up(model: Any, arguments: Arguments) -> None:
    """Run a backbone, if there is one, in bfloat16: with `--bf16`, and by default on a CPU that gains by it."""
    if (backbone := model.model.backbone) is None:
        return
    gains = torch.cpu._is_avx512_bf16_supported() and model.config.backbone_size >= 256
    by_default = gains and arguments.run.device.type == "cpu" and "bf16" not in arguments.given
    backbone.use_bfloat16 = arguments.run.bf16 or by_default
