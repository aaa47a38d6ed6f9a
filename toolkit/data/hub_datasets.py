"""The files of a data set on the Hugging Face Hub."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .decoding import Source

logger = logging.getLogger(__name__)

HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)((:(?P<config>[\w.-]+))?:(?P<split>[\w.]+))?", re.ASCII)
FILE_EXTENSION = re.compile(r"\.[A-Za-z]+$")
REVISION = re.compile("@[0-9a-f]{40}")


class HubSplit(NamedTuple):
    files: dict[str, str]  # local paths, by the name that messages use
    features: dict[str, Any]


def is_hub_id(source: Source) -> bool:
    """`owner/name[:config][:split]`, unless it looks like a mistyped path."""
    match = HUB_ID.fullmatch(source) if isinstance(source, str) else None
    if not match or Path(source).exists():
        return False
    return bool(match["split"]) or not (FILE_EXTENSION.search(match[0]) or Path(source).parent.is_dir())


def fetch_split(hub_id: str) -> HubSplit:
    """Only the files are taken from `datasets`, since its own CSV reader would retype NA and 000001."""
    from datasets import DownloadManager, load_dataset_builder

    repository, *names = hub_id.split(":")
    with _hub_errors(hub_id):
        builder = load_dataset_builder(repository, *names[:-1])
        splits = {str(split): urls for split, urls in builder.config.data_files.items()}
        split = names[-1] if names else "train" if len(splits) > 1 else next(iter(splits))
        if split not in splits:
            raise ValueError(f"name one of its splits ({', '.join(splits)}), as in {repository}:{next(iter(splits))}")
        paths = DownloadManager().download_and_extract(list(splits[split]))
    logger.info("%s: reading the %s split", repository, split)
    files = {REVISION.sub("", url): path for url, path in zip(splits[split], paths, strict=True)}
    return HubSplit(files, builder.info.features.to_dict() if builder.info.features else {})


def split_names(hub_id: str) -> list[str]:
    """The splits of `owner/name[:config]`."""
    from datasets import load_dataset_builder

    with _hub_errors(hub_id):
        return [str(split) for split in load_dataset_builder(*hub_id.split(":")).config.data_files]


@contextmanager
def _hub_errors(hub_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the network, the Hub and `datasets` each have errors of their own
        raise InputError(f"{hub_id}: no such file, and not readable as a Hub data set: {error}") from None
