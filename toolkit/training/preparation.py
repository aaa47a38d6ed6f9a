"""Everything before the first step: read and check the data, and make the model."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

from datasets import Dataset

from ..data.example import Row
from ..data.reading import checked
from ..errors import InputError
from ..modeling.configuration_lattice import REGULARISERS
from .arguments import Arguments, ModelArguments
from .models import create_model, grow_model, parse_overrides
from .splits import arrange_splits, describe_splits
from .task import Task
from .vocabulary import build_tokenizer

logger = logging.getLogger(__name__)


class Prepared(NamedTuple):
    model: Any
    splits: dict[str, Dataset]  # with every row checked against the model
    test_rows: list[Row]  # as the user wrote them, bad ones included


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


def prepare(task: Task, sources: dict[str, str | Path], arguments: Arguments, base: Any) -> Prepared:
    settings, data = arguments.model, arguments.data
    overrides = config_overrides(settings, base)
    # Trainer's own smoothing would replace the model's loss, and with it a tagger's CRF.
    if smoothing := arguments.run.label_smoothing_factor:
        overrides["label_smoothing"], arguments.run.label_smoothing_factor = smoothing, 0.0
    # Kept, since standard input can be read only once.
    test_rows = list(task.read(sources["test"], data, labelled=False)) if "test" in sources else []
    read = {
        split: task.to_dataset(
            checked(test_rows if split == "test" else task.read(source, data, labelled=True), data.skip_invalid)
        )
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
            if dropped := [label for label in base.config.label2id if label not in model.config.label2id]:
                logger.warning("the data has new labels, so the new head lacks %s", ", ".join(dropped))
    else:
        splits.pop("train", None)
    model.tokenizer.model_max_length = settings.max_seq_length or model.tokenizer.model_max_length
    splits = {name: task.scored_dataset(task.to_rows(rows), model, data) for name, rows in splits.items()}
    return Prepared(model, splits, test_rows[: data.max_predict_samples])
