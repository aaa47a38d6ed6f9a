"""Everything before the first step: read and check the data, and make the model."""

from pathlib import Path
from typing import Any

from datasets import Dataset

from ..data.reading import checked
from ..errors import InputError
from ..modeling.configuration_lattice import REGULARISERS
from .arguments import Arguments, ModelArguments
from .models import create_model, grow_model, parse_overrides
from .splits import arrange_splits, describe_splits
from .task import Task
from .vocabulary import build_tokenizer


def config_overrides(settings: ModelArguments, base: Any) -> dict[str, Any]:
    if base is None:
        return parse_overrides(settings.model_type or "lan", settings.config_overrides)
    overrides = parse_overrides(base.config.model_type, settings.config_overrides)
    for name, value in (overrides | {"model_type": settings.model_type or base.config.model_type}).items():
        if name not in REGULARISERS and value != getattr(base.config, name):
            raise InputError(
                f"the architecture comes from {settings.model_name_or_path}, whose {name} is "
                f"{getattr(base.config, name)}, not {value}"
            )
    return overrides


def prepare(
    task: Task, sources: dict[str, str | Path], arguments: Arguments, base: Any
) -> tuple[Any, dict[str, Dataset]]:
    """The model to start from, and the splits with every row checked against it."""
    settings, data = arguments.model, arguments.data
    overrides = config_overrides(settings, base)
    read = {
        split: task.to_dataset(checked(task.read(source, data, labelled=split != "test"), data.skip_invalid))
        for split, source in sources.items()
    }
    splits = arrange_splits(read, data)
    if not arguments.run.do_predict:
        splits.pop("test", None)
    describe_splits(splits, task.count_labels)

    model = base
    if arguments.run.do_train:
        # From the whole training file, so that a rare label which the split moved to validation is still known.
        config = task.label_config(read["train"], data, base.config if base else None) | overrides
        word_classes = settings.word_classes
        if word_classes is None:
            word_classes = bool(base.tokenizer.vocabulary.classed_words) if base else task.word_classes
        tokenizer = build_tokenizer(
            splits["train"]["text"][:],
            settings.lexicon,
            min_word_count=settings.min_word_count,
            word_classes=word_classes,
            base=base.tokenizer if base else None,
        )
        if base is None:
            model = create_model(settings.model_type or "lan", tokenizer, task=task.pipeline, **config)
        else:
            model = grow_model(base, tokenizer, **config)
    else:
        splits.pop("train", None)
    model.tokenizer.model_max_length = settings.max_seq_length or model.tokenizer.model_max_length
    return model, {name: task.scored_dataset(task.to_rows(rows), model, data) for name, rows in splits.items()}
