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
from .models import parse_overrides
from .presets import choose_encoder, chooses_char_vectors
from .splits import arrange_splits, describe_splits, limit_splits
from .starting_model import starting_model
from .task import Task
from .teaching import Teaching, prepare_teaching
from .word_vocabulary import is_written_with_spaces, language_of

logger = logging.getLogger(__name__)


class Prepared(NamedTuple):
    model: Any
    splits: dict[str, Dataset]  # with every row checked against the model
    test_rows: list[Row]  # as the user wrote them, bad ones included
    teaching: Teaching | None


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
    # Before the limits, because a row past them is still held out.
    teaching = prepare_teaching(arguments, splits) if arguments.teaching.teacher else None
    splits = limit_splits(splits, data)
    if not arguments.run.do_predict:
        splits.pop("test", None)
    describe_splits(splits, task.count_labels)

    model = base
    if arguments.run.do_train:
        if not overrides.get("share_directions", base.config.share_directions if base else True):
            settings.tie_inverse_labels = False  # the two directions would need a pass each
        # From the whole training file, so that a rare label which the split moved to validation is still known.
        config = task.label_config(read["train"], arguments, base.config if base else None) | overrides
        texts = splits["train"]["text"][:] + [pair.text for pair in (teaching.unlabelled if teaching else ())]
        _choose_tokens(task, arguments, texts, base)
        if settings.trees is None and read["train"][0].get("tree"):
            logger.info("the data has dependency trees; --model_type aglstm --trees data would use them")
        model = starting_model(task, settings, texts, config, base)
    else:
        splits.pop("train", None)
    readers = [model, teaching.teacher] if teaching else [model]
    model.tokenizer.model_max_length = _max_length(settings.max_seq_length, model.tokenizer.model_max_length, readers)
    splits = {name: task.scored_dataset(task.to_rows(rows), model, data) for name, rows in splits.items()}
    return Prepared(model, splits, test_rows[: data.max_predict_samples], teaching)


def _choose_tokens(task: Task, arguments: Arguments, texts: list[str], base: Any) -> None:
    settings = arguments.model
    if base is not None:
        tokens = "words" if base.tokenizer.by_word else "characters"
        if settings.tokens not in (None, tokens) or (settings.trees and base.tokenizer.tree_source is None):
            raise InputError(f"--tokens and --trees cannot change what {settings.model_name_or_path} reads")
        settings.tokens, settings.trees = tokens, settings.trees or base.tokenizer.tree_source
    elif settings.tokens is None:
        for_characters = settings.lexicon or settings.word_classes or chooses_char_vectors(settings)
        suits_words = (task.words_by_default or settings.backbone) and not for_characters
        settings.tokens = "words" if suits_words and is_written_with_spaces(texts) else "characters"
    logger.info("the tokens are %s", settings.tokens)
    choose_encoder(arguments, language_of(texts))


def _max_length(asked: int | None, longest: int, readers: list[Any]) -> int:
    """The length asked for, or else `longest` cut to what every reader's backbone takes beside two special tokens."""
    for limit in (reader.model.backbone.max_pieces - 2 for reader in readers if reader.model.backbone):
        if asked and asked > limit:
            raise InputError(f"--max_seq_length: the backbone reads at most {limit} tokens")
        longest = min(longest, limit)
    return asked or longest
