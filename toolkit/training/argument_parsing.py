"""From a command line, and the recipe that it names, to the arguments of a run."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NoReturn

import yaml
from transformers import HfArgumentParser
from transformers.hf_argparser import string_to_bool

from ..data.decoding import open_text
from ..errors import InputError
from ..ready_models import names_ready_model
from .arguments import Arguments, DataArguments, ModelArguments, RunArguments, TeacherArguments
from .backbones import public_name
from .presets import preset_flags

# The models do not offer the first two, and batches are always grouped by length.
_UNSUPPORTED = ("gradient_checkpointing", "activation_checkpointing", "train_sampling_strategy")
_EXCLUSIVE = (
    ("backbone", "model_name_or_path"),
    ("char_vectors", "model_name_or_path"),
    ("char_vectors", "backbone"),
    ("label_smoothing_factor", "teacher"),
)


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def parse_arguments(argv: Sequence[str]) -> Arguments:
    """`argv` may start with a YAML recipe, which the flags after it override."""
    groups = (ModelArguments, DataArguments, RunArguments, TeacherArguments)
    parser = _Parser(groups, prog="lattice-re train", usage="%(prog)s [RECIPE.yaml] --output_dir OUT [FLAG ...]")
    for action in parser._actions:
        if action.type is string_to_bool:  # a switch whose default depends on the machine or the task
            action.nargs, action.const = "?", True
    argv = list(argv)
    if argv and not argv[0].startswith("-"):
        argv[:1] = _recipe_flags(argv[0], parser)
    values = vars(parser.parse_args(argv))
    if values["preset"] is not None:
        values = _under_preset(values, argv, parser)
    if not values["output_dir"]:
        parser.error("--output_dir is required")
    if not any(values[step] for step in ("do_train", "do_eval", "do_predict")):
        values |= {"do_train": True, "do_predict": values["test_file"] is not None}
    given = {name: value for name, value in values.items() if value != parser.get_default(name)}
    _check_ranges(values)
    _check_combinations(given)
    for name in _UNSUPPORTED:
        if name in given and given[name] != "group_by_length":
            raise InputError(f"--{name} is not supported")
    try:
        model, data, run, teaching = (_fill(group, values) for group in groups)
    except ValueError as error:
        raise InputError(str(error)) from None
    run.do_eval = values["do_eval"] or values["do_train"]
    public_names = {x: public_name(x) for x in (model.backbone, model.char_vectors, model.word_vectors) if x}
    if earlier := model.model_name_or_path:  # any but a ready model may be a private one
        public_names[earlier] = earlier if names_ready_model(earlier) else None
    return Arguments(model, data, run, teaching, given, public_names)


def _under_preset(values: dict[str, Any], argv: list[str], parser: HfArgumentParser) -> dict[str, Any]:
    if values["model_name_or_path"] is not None:
        raise InputError("--preset makes a new model, so it does not go with --model_name_or_path")
    preset = preset_flags(values["preset"], values)
    return vars(parser.parse_args([f"--{name}={value}" for name, value in preset.items()] + argv))


def _check_combinations(given: dict[str, Any]) -> None:
    """A flag that would do nothing is a mistake."""
    needs = {field.name: "teacher" for field in fields(TeacherArguments)} | {"backbone_layers": "backbone"}
    for name, needed in needs.items():
        if given.get(name) and not given.get(needed):
            raise InputError(f"--{name} needs --{needed}")
    for name, other in _EXCLUSIVE:
        if given.get(name) and given.get(other):
            raise InputError(f"--{name} does not go with --{other}")
    if given.get("teacher") and "do_train" not in given:
        raise InputError("--teacher needs --do_train")


def _fill(group: type, values: dict[str, Any]) -> Any:
    return group(**{field.name: values[field.name] for field in fields(group) if field.init})


def _check_ranges(values: dict[str, Any]) -> None:
    counts = ("min_word_count", "max_seq_length", "gradient_accumulation_steps", "max_unlabelled_pairs")
    for name in (*counts, "max_train_samples", "max_eval_samples", "max_predict_samples"):
        if values[name] is not None and values[name] < 1:
            raise InputError(f"--{name} must be at least 1, not {values[name]}")
    amounts = ("num_train_epochs", "per_device_train_batch_size", "max_negative_ratio", "augment", "match_states")
    rates = ("learning_rate", "backbone_learning_rate", "layer_decay", "adversarial")
    for name in (*amounts, *rates, "frozen_layers", "max_vector_words", "seed"):
        if (values[name] or 0) < 0:
            raise InputError(f"--{name} cannot be negative")
    if not 0 <= values["swap_mentions"] <= 1:
        raise InputError("--swap_mentions is a share, between 0 and 1")


def _recipe_flags(path: str, parser: HfArgumentParser) -> list[str]:
    with open_text(path, None) as text:
        try:
            # Every value stays text, as on a command line, so the label `no` or `001` is not retyped.
            recipe = yaml.load(text, Loader=yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise InputError(f"{path}: not a YAML recipe: {error}") from None
    if not isinstance(recipe, dict):
        raise InputError(f"{path}: a recipe is a YAML mapping of flag names to values")
    known, flags = vars(parser.parse_args([])), []
    for name, value in recipe.items():
        if name not in known:
            raise InputError(f"{path}: {name!r} is not a training flag")
        if isinstance(value, dict):
            value = ",".join(f"{key}={item}" for key, item in value.items())
        if isinstance(value, list):
            flags += [f"--{name}", *value]
        elif value not in ("", "null", "~"):
            flags.append(f"--{name}={value}")
    return flags
