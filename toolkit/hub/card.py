"""A model card, written from a run."""

import re
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, StrictUndefined

from ..data.named import NAMED_DATASETS
from ..training.models import settable_fields
from ..training.word_vocabulary import language_of
from .credits import pretrained_parts

if TYPE_CHECKING:
    from ..training.arguments import Arguments
    from ..training.preparation import Prepared
    from ..training.task import Task

_LOCAL_MODEL = 'model="."'
# A recipe in a card holds numbers, switches and only these texts, because any other may be a path or a secret.
_PUBLIC_TEXTS = (
    "backbone_layers",
    "tokens",
    "trees",
    "lr_scheduler_type",
    "optim",
    "eval_strategy",
    "metric_for_best_model",
    "no_relation_label",
)
_PRETRAINED = ("backbone", "char_vectors", "word_vectors")
_NOT_RECIPE = ("do_", "hub_", "push_to_hub", "overwrite_", "disable_tqdm", "use_cpu", "local_rank", "dataloader_")
_ALWAYS_IN_RECIPE = ("num_train_epochs", "learning_rate", "per_device_train_batch_size", "seed")


def write_card(path: Path, prepared: Prepared, task: Task, arguments: Arguments, metrics: dict[str, Any]) -> None:
    model, splits, teaching = prepared.model, prepared.splits, prepared.teaching
    data, config = arguments.data, model.config
    own_files = data.train_file or data.validation_file or data.test_file
    dataset_name = "" if own_files else (data.dataset_name or "").lower()
    dataset = NAMED_DATASETS.get(dataset_name)
    title = f"{config.model_type.upper()} for {task.pipeline.replace('-', ' ')}"
    title += f" on {dataset.title}" if dataset else ""
    scores = {split: metrics[split] for split in ("validation", "test") if split in metrics}
    results = [
        EvalResult(
            task_type=task.pipeline,
            dataset_type=dataset_name if dataset else "custom",
            dataset_name=dataset.title if dataset else "Custom data",
            dataset_split=split,
            metric_type=name,
            metric_value=round(value, 4),
        )
        for split, values in scores.items()
        for name, value in values.items()
        if isinstance(value, float)
    ]
    metadata = ModelCardData(
        language=language_of(splits["train"]["text"][:]),
        library_name="transformers",
        tags=["lattice-re", config.model_type, task.pipeline],
        base_model=config.backbone_name,
        model_name=title,
        eval_results=results,
    )
    recipe = yaml.safe_dump(_recipe(arguments, config, task, dataset_name if dataset else None), sort_keys=False)
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": as_markdown_text, "percent": lambda value: f"{100 * value:.1f}"}
    card = environment.from_string(Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")).render(
        metadata=metadata.to_yaml(),
        title=title,
        version=version("lattice-re"),
        model=model,
        task=task,
        arguments=arguments,
        dataset=dataset,
        sizes={split: len(rows) for split, rows in splits.items()},
        scores=scores,
        parts=pretrained_parts(config, arguments, teaching.teacher.config if teaching else None),
        unlabelled=len(teaching.unlabelled) if teaching else 0,
        vocabulary=model.tokenizer.vocabulary,
        local_model=_LOCAL_MODEL,
        official_metric=scores["validation"].get("official_metric"),
        recipe=recipe,
        fence="`" * (3 + recipe.count("`")),  # longer than any run of them in a label
    )
    path.write_text(card, encoding="utf-8")


def card_for_repository(card: str, repository: str) -> str:
    card = re.sub(r'(?<=load_pipeline\(")[\w-]+(?="\))', repository, card, count=1)  # a ready model's
    return card.replace(_LOCAL_MODEL, f'model="{repository}"')


def as_markdown_text(text: str) -> str:
    """Character references are text in Markdown and in HTML alike, even inside a table."""
    return re.sub(r"[^\w ,.()/-]|_|^[^\w]|(?<=www)\.", lambda match: f"&#{ord(match[0])};", text)


def _recipe(arguments: Arguments, config: Any, task: Task, dataset_name: str | None) -> dict[str, Any]:
    recipe: dict[str, Any] = {"task": task.flag, "model_type": config.model_type}
    if earlier := arguments.model.model_name_or_path:
        recipe["model_name_or_path"] = arguments.public_names[earlier] or "EARLIER_CHECKPOINT"
    for name in (*_PRETRAINED, "teacher", "unlabelled_text", "unlabelled_file"):
        if source := arguments.given.get(name):
            # A teacher or a data set on the Hub may be a private one.
            public = name in _PRETRAINED and source != arguments.teaching.teacher and arguments.public_names[source]
            recipe[name] = public or f"YOUR_{name.upper()}"
    if dataset_name:
        recipe["dataset_name"] = dataset_name
    for group in (arguments.model, arguments.data, arguments.teaching, arguments.run):
        for name in (field.name for field in fields(group) if not field.name.startswith(_NOT_RECIPE)):
            value = arguments.given.get(name, getattr(group, name) if name in _ALWAYS_IN_RECIPE else None)
            if (isinstance(value, int | float) and isinstance(getattr(group, name), int | float)) or (
                name in _PUBLIC_TEXTS and value
            ):
                recipe[name] = value
    return recipe | {"config_overrides": {name: getattr(config, name) for name in settable_fields(config.model_type)}}
