"""Make the model that a run starts from: a fresh one, or a checkpoint grown to fit new data."""

import copy
import math
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import torch
from transformers import PreTrainedConfig

from ..errors import InputError
from ..modeling.configuration_lattice import FORMAT_VERSION
from ..registration import CONFIGS, TASK_MODELS
from ..tokenization.word_matching import FIRST_WORD
from .installed_tokenizer import as_installed

_TAGGER_DEFAULTS = {
    "distance_embedding_size": 0,
    "embedding_dropout": 0.2,
    "char_dropout": 0.05,
    "word_dropout": 0.2,
    "label_smoothing": 0.0,
}
_BACKBONE_DEFAULTS = {"embedding_dropout": 0.1, "char_dropout": 0.0, "label_smoothing": 0.0}
_WORD_DEFAULTS = {"use_lattice": False}
_FROM_DATA = (
    "text_order_only",
    "vocab_size",
    "word_vocab_size",
    "no_relation_label",
    "related_types",
    "inverse_labels",
)
_FROM_RUN = ("format_version", "encoder_config", "backbone_name", "temperature", "label_threshold", "tree_source")
_PROBLEM_TYPES = ("single_label_classification", "multi_label_classification")


def create_model(
    model_type: str, tokenizer: Any, labels: Iterable[str], task: str = "relation-classification", **config: Any
) -> Any:
    """An untrained model sized for `tokenizer`, which it saves along with itself. `config` sets config fields."""
    classes = {cls.config_class.model_type: cls for cls in TASK_MODELS if task in cls.pipeline_tasks}
    if model_type not in classes:
        raise InputError(f"model type {model_type!r} does not do {task}; choose from {', '.join(classes)}")
    tokenizer = as_installed(tokenizer)
    if config.get("encoder_config"):
        config = _BACKBONE_DEFAULTS | config
    if tokenizer.by_word:
        if config.get("use_lattice"):
            raise InputError("use_lattice needs --tokens characters: words have no lattice")
        config = _WORD_DEFAULTS | config
    if tokenizer.tree_source is not None and (model_type != "aglstm" or not config.get("use_graphs", True)):
        raise InputError("only AGLSTM's graphs read dependency trees: --trees needs --model_type aglstm and use_graphs")
    if task == "entity-recognition":
        if config.get("problem_type") == _PROBLEM_TYPES[1]:
            raise InputError("a tagger gives each character one tag, so it cannot be multi-label")
        config = _TAGGER_DEFAULTS | config
    model = classes[model_type](CONFIGS[model_type](**_sizes(tokenizer, labels), **config))
    if model.config.is_multi_label:
        # From even odds on every label, the first epochs would go on learning that nearly all are absent.
        torch.nn.init.constant_(model.relation_head.classifier.bias, -math.log(max(model.config.num_labels - 1, 1)))
    return _with_tokenizer(model, tokenizer)


def grow_model(base: Any, tokenizer: Any, labels: Iterable[str], **config: Any) -> Any:
    """A copy of `base` with rows for new characters and words. Labels that it already has keep their weights."""
    settings = copy.deepcopy(base.config)
    settings.update(_sizes(tokenizer, labels) | {"format_version": FORMAT_VERSION, "temperature": 1.0} | config)
    model = _with_tokenizer(type(base)(settings), tokenizer)
    kept = [label for label in settings.label2id if label in base.config.label2id]
    old_rows, new_rows = ([ids[label] for label in kept] for ids in (base.config.label2id, settings.label2id))
    weights = model.state_dict()
    with torch.no_grad():
        for name, old in base.state_dict().items():
            new = weights[name]
            if name == "crf.transitions":
                source, target = torch.tensor([*old_rows, -1]), torch.tensor([*new_rows, -1])
                new[target[:, None], target] = old[source[:, None], source].to(new)
            elif name.startswith(
                ("relation_head.classifier.", "relation_head.backbone_", "emissions.", "backbone_emissions.")
            ):
                new[new_rows] = old[old_rows].to(new)
            else:
                new[: len(old)] = old
        # A word that gets a row of its own starts from that of its class.
        rows = {word: row for row, word in enumerate(tokenizer.vocabulary.words, FIRST_WORD)}
        for word, (word_class, _) in base.tokenizer.vocabulary.classed_words.items():
            if word in rows and settings.use_lattice:
                table = model.model.word_embeddings.words.weight
                table[rows[word]] = table[rows[word_class]]
    return model


def settable_fields(model_type: str) -> dict[str, Any]:
    """The config fields that a recipe may set, with their defaults."""
    fixed = {field.name for field in fields(PreTrainedConfig)} | {*_FROM_DATA, *_FROM_RUN}
    own = {field.name: field.default for field in fields(CONFIGS[model_type]) if field.name not in fixed}
    return own | {"problem_type": _PROBLEM_TYPES[0]}


def parse_overrides(model_type: str, overrides: str | None) -> dict[str, Any]:
    """`hidden_size=64,use_lstm=false` as config fields of the right types."""
    if model_type not in CONFIGS:
        raise InputError(f"unknown model type {model_type!r}; choose from {', '.join(CONFIGS)}")
    defaults, parsed = settable_fields(model_type), {}
    for item in filter(None, (overrides or "").split(",")):
        name, _, value = (part.strip() for part in item.partition("="))
        if name not in defaults:
            raise InputError(f"--config_overrides: {model_type} has no field {name!r}; it has {', '.join(defaults)}")
        kind = type(defaults[name])
        try:
            parsed[name] = {"true": True, "false": False}[value.lower()] if kind is bool else kind(value)
        except KeyError, ValueError:
            raise InputError(f"--config_overrides: {name} takes a value like {defaults[name]}, not {value!r}") from None
    if parsed.get("problem_type", _PROBLEM_TYPES[0]) not in _PROBLEM_TYPES:
        raise InputError(f"--config_overrides: problem_type takes {' or '.join(_PROBLEM_TYPES)}")
    try:
        CONFIGS[model_type](**parsed)
    except ValueError as error:
        raise InputError(f"--config_overrides: {error}") from None
    return parsed


def _with_tokenizer(model: Any, tokenizer: Any) -> Any:
    model.tokenizer = tokenizer
    if backbone := model.model.backbone:
        tokenizer.max_pieces = backbone.max_pieces
    return model


def _sizes(tokenizer: Any, labels: Iterable[str]) -> dict[str, Any]:
    id2label = dict(enumerate(dict.fromkeys(labels)))
    trees = {} if tokenizer.tree_source is None else {"tree_source": tokenizer.tree_source}
    return trees | {
        "vocab_size": tokenizer.vocab_size,
        "word_vocab_size": tokenizer.word_vocab_size,
        "id2label": id2label,
        "label2id": {label: index for index, label in id2label.items()},
    }
