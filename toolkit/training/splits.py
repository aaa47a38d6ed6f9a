"""Find, read and describe the splits of a run."""

import logging
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from math import inf
from pathlib import Path

from datasets import Dataset

from ..data.hub_datasets import is_hub_id, split_names
from ..data.named import NAMED_DATASETS, named_files
from ..data.splitting import shared_sentences, split_off_validation, without_sentences_of
from ..errors import InputError
from .arguments import Arguments, DataArguments

logger = logging.getLogger(__name__)

# The split is the same for every --seed, so that runs compare.
_SPLIT_SEED = 42


def find_sources(arguments: Arguments) -> dict[str, str | Path]:
    """Where each split that the run needs comes from. A file that is named wins over the data set's own."""
    data, run = arguments.data, arguments.run
    given = {"train": data.train_file, "validation": data.validation_file, "test": data.test_file}
    sources = _dataset_sources(data) | {split: file for split, file in given.items() if file is not None}
    if not (run.do_predict or data.drop_shared_sentences or arguments.teaching.teacher):
        if data.test_file is not None:
            logger.warning("--test_file is not read without --do_predict")
        sources.pop("test", None)
    if not run.do_train and ("validation" in sources or not run.do_eval):
        sources.pop("train", None)
    if not run.do_eval:
        sources.pop("validation", None)
    for needed, split in ((run.do_train, "train"), (run.do_predict, "test")):
        if needed and split not in sources:
            raise InputError(f"there is no {split} data: pass --{split}_file or --dataset_name")
    if run.do_eval and not sources.keys() & {"train", "validation"}:
        raise InputError("there is no validation data: pass --validation_file or --dataset_name")
    return sources


def _dataset_sources(data: DataArguments) -> dict[str, str | Path]:
    name = data.dataset_name
    if name is None:
        if data.data_dir is not None:
            raise InputError("--data_dir needs --dataset_name; for files of your own, pass --train_file")
        return {}
    if name.lower() in NAMED_DATASETS or not is_hub_id(name):
        return dict(named_files(name, data.data_dir))
    usual = {"train": "train", "dev": "validation", "valid": "validation", "validation": "validation", "test": "test"}
    return {usual[split]: f"{name}:{split}" for split in split_names(name) if split in usual}


def arrange_splits(splits: dict[str, Dataset], data: DataArguments) -> dict[str, Dataset]:
    """Split off validation rows where there are none, and leave out the training rows that the flags exclude."""
    splits = dict(splits)
    if "train" in splits and "validation" not in splits:
        splits["train"], splits["validation"] = split_off_validation(
            splits["train"], data.validation_fraction, _SPLIT_SEED
        )
    if "train" in splits and data.drop_shared_sentences:
        kept = without_sentences_of(splits["train"], [rows for name, rows in splits.items() if name != "train"])
        logger.info("left out %d training rows with validation or test sentences", len(splits["train"]) - len(kept))
        splits["train"] = kept
    return splits


def limit_splits(splits: dict[str, Dataset], data: DataArguments) -> dict[str, Dataset]:
    limits = {"train": data.max_train_samples, "validation": data.max_eval_samples, "test": data.max_predict_samples}
    for name, rows in splits.items():
        if not len(rows):
            raise InputError(f"the {name} split has no usable rows")
    return {name: splits[name].take(min(n or inf, len(splits[name]))) for name, n in limits.items() if name in splits}


def describe_splits(splits: dict[str, Dataset], count_labels: Callable[[Dataset], Counter[str]]) -> None:
    for name, rows in splits.items():
        counts = count_labels(rows)
        listed = ", ".join(f"{label} {count:,}" for label, count in counts.most_common())
        logger.info("%s: %s rows, %d labels (%s)", name, f"{len(rows):,}", len(counts), listed)
    for first, second in combinations(splits, 2):
        logger.info("sentences shared by %s and %s: %d", first, second, shared_sentences(splits[first], splits[second]))
