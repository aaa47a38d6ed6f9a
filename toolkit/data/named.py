"""The data sets that have a name: where they come from, and who made them."""

import hashlib
import logging
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.request import urlopen

from ..errors import InputError
from .decoding import Source
from .writing import atomic_output

if TYPE_CHECKING:
    from datasets import DatasetDict

logger = logging.getLogger(__name__)

COMMIT = "2cd47e6dc1b95e8ca3e93b5b8567666c37c5d654"
DOWNLOAD_ROOT = f"https://raw.githubusercontent.com/thunlp/Chinese_NRE/{COMMIT}/data"
FILE_NAMES = {"train": "train.txt", "validation": "valid.txt", "test": "test.txt"}
MAX_DOWNLOAD_SIZE = 1 << 26
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class NamedDataset:
    title: str  # also the name of its folder
    credit: str
    licence: str
    url: str | None = None
    sha256: dict[str, str] = field(default_factory=dict)  # by split; none for data inside the package


NAMED_DATASETS = {
    "finre": NamedDataset(
        "FinRE",
        "Li et al., ACL 2019",
        "MIT",
        f"https://github.com/thunlp/Chinese_NRE/tree/{COMMIT}/data/FinRE",
        {
            "train": "1dc75af255bb2da7e3c01952f1b97b20fe3f4b5f06f307d9d265843345898267",
            "validation": "94842290437ca421cf93b544a4caf8f3e9355ffe754ac04780a072dcb984c72c",
            "test": "f8bfff9691ccdea0fd4e0fcdb38c3cf7c41d75a1f9e5e3e84818e87370258151",
        },
    ),
    "sanwen": NamedDataset(
        "SanWen",
        "Xu et al., 2017, as distributed by Li et al., ACL 2019",
        "MIT",
        f"https://github.com/thunlp/Chinese_NRE/tree/{COMMIT}/data/SanWen",
        {
            "train": "1b50540a3ef585956fe5006724e0e573a110863e0858fefb6e6a7a1f46369ecc",
            "validation": "64a46712fff04b8b6435d033dfb79d08bb7644289c5e9258e13d2f50d03650bc",
            "test": "3e4ae94f14be46fc3e60eec432160b0a5d5427844c0bcd1ec061a33d80b383ef",
        },
    ),
    "sample": NamedDataset("lattice-re sample", "Invented sentences about invented companies, model-labelled", "MIT"),
}


def named_files(name: str, data_dir: Source | None = None) -> dict[str, Path]:
    """The file of each split: from `data_dir` if it is given, else downloaded once."""
    dataset = NAMED_DATASETS.get(name.lower())
    if dataset is None:
        raise InputError(f"unknown data set {name!r}; choose from {', '.join(NAMED_DATASETS)}")
    if not dataset.sha256:
        return {split: Path(__file__).with_name(f"sample_{split}.jsonl") for split in FILE_NAMES}
    if data_dir is None:
        return {split: _download(dataset, split) for split in FILE_NAMES}
    given = Path(data_dir).expanduser()
    folder = given / dataset.title if (given / dataset.title).is_dir() else given
    files = {split: folder / file_name for split, file_name in FILE_NAMES.items()}
    if missing := [path.name for path in files.values() if not path.is_file()]:
        raise InputError(
            f"{folder}: no {', '.join(missing)}; --data_dir takes the {dataset.title} folder or its parent"
        )
    for split, path in files.items():
        if not _is_published(path.read_bytes(), dataset, split):
            logger.warning("%s differs from the published %s file", path, dataset.title)
    return files


def load_dataset(name: str, data_dir: Source | None = None) -> "DatasetDict":
    """The train, validation and test splits of `finre`, `sanwen` or `sample`."""
    from datasets import DatasetDict

    from .loading import load_relations

    return DatasetDict({split: load_relations(path) for split, path in named_files(name, data_dir).items()})


def _is_published(content: bytes, dataset: NamedDataset, split: str) -> bool:
    return hashlib.sha256(content).hexdigest() == dataset.sha256[split]


def _download(dataset: NamedDataset, split: str) -> Path:
    from huggingface_hub import cached_assets_path

    path = cached_assets_path("lattice-re", dataset.title, COMMIT) / FILE_NAMES[split]
    if path.is_file() and _is_published(path.read_bytes(), dataset, split):
        return path
    url = f"{DOWNLOAD_ROOT}/{dataset.title}/{path.name}"
    advice = f"get the files from {dataset.url} and pass their folder as --data_dir"
    logger.info("downloading %s", url)
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_DOWNLOAD_SIZE)
    except (OSError, HTTPException) as error:
        raise InputError(f"could not download {url}: {error}; {advice}") from None
    if not _is_published(content, dataset, split):
        raise InputError(f"the download of {url} has the wrong SHA-256 checksum; {advice}")
    with atomic_output(path, ()) as temporary:
        temporary.write_bytes(content)
    return path
