"""The data sets that have a name: where they come from, and who made them."""

import hashlib
import logging
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.request import urlopen

from ..errors import InputError
from .decoding import Source
from .writing import atomic_output

if TYPE_CHECKING:
    from datasets import DatasetDict

logger = logging.getLogger(__name__)

DOWNLOAD_ROOT = "https://raw.githubusercontent.com"
FILE_NAMES = {"train": "train.txt", "validation": "valid.txt", "test": "test.txt"}
MAX_DOWNLOAD_SIZE = 1 << 26
TIMEOUT_SECONDS = 30


class Origin(NamedTuple):
    repository: str  # on GitHub
    commit: str
    folder: str


@dataclass(frozen=True)
class NamedDataset:
    title: str
    credit: str
    licence: str
    folder: str = ""  # the usual name of a local copy
    origin: Origin | None = None  # none for data inside the package
    sha256: dict[str, str] = field(default_factory=dict)  # by split
    paths: dict[str, str] = field(default_factory=FILE_NAMES.copy)  # by split, in the origin's folder

    @property
    def url(self) -> str | None:
        return "https://github.com/{}/tree/{}/{}".format(*self.origin) if self.origin else None


_CHINESE_NRE = ("thunlp/Chinese_NRE", "2cd47e6dc1b95e8ca3e93b5b8567666c37c5d654")
NAMED_DATASETS = {
    "finre": NamedDataset(
        "FinRE",
        "Li et al., ACL 2019",
        "MIT",
        "FinRE",
        Origin(*_CHINESE_NRE, "data/FinRE"),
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
        "SanWen",
        Origin(*_CHINESE_NRE, "data/SanWen"),
        {
            "train": "1b50540a3ef585956fe5006724e0e573a110863e0858fefb6e6a7a1f46369ecc",
            "validation": "64a46712fff04b8b6435d033dfb79d08bb7644289c5e9258e13d2f50d03650bc",
            "test": "3e4ae94f14be46fc3e60eec432160b0a5d5427844c0bcd1ec061a33d80b383ef",
        },
    ),
    "semeval": NamedDataset(
        "SemEval-2010 Task 8",
        "Hendrickx et al., SemEval 2010",
        "CC BY 3.0",
        "SemEval2010",
        Origin("sahitya0000/Relation-Classification", "8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c", "corpus"),
        {
            "train": "c22fee88957d245a4b1650c6743eb8c594dcdeffc6a2aa1fa6cced059eebf0e3",
            "test": "9ec7a35d5582b4da0fb72aa55a6121bc414ade573459e1dcf68bf189f8c18ae8",
        },
        {
            "train": "SemEval2010_task8_training/TRAIN_FILE.TXT",
            "test": "SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT",
        },
    ),
    "sample": NamedDataset("lattice-re sample", "Invented sentences about invented companies, model-labelled", "MIT"),
}


def named_files(name: str, data_dir: Source | None = None) -> dict[str, Path]:
    """The file of each split: from `data_dir` if it is given, else downloaded once."""
    dataset = NAMED_DATASETS.get(name.lower())
    if dataset is None:
        raise InputError(f"unknown data set {name!r}; choose from {', '.join(NAMED_DATASETS)}")
    if not dataset.origin:
        return {split: Path(__file__).with_name(f"sample_{split}.jsonl") for split in dataset.paths}
    if data_dir is None:
        return {split: _download(dataset, dataset.origin, split) for split in dataset.paths}
    given = Path(data_dir).expanduser()
    folder = given / dataset.folder if (given / dataset.folder).is_dir() else given
    files = {
        split: folder / (path if (folder / path).is_file() else Path(path).name)
        for split, path in dataset.paths.items()
    }
    if missing := [path.name for path in files.values() if not path.is_file()]:
        raise InputError(
            f"{folder}: no {', '.join(missing)}; --data_dir takes the {dataset.folder} folder or its parent"
        )
    for split, path in files.items():
        if not _is_published(path.read_bytes(), dataset, split):
            logger.warning("%s differs from the published %s file", path, dataset.title)
    return files


# Quoted, or `inspect.signature` fails on a name that only type checkers import.
def load_dataset(name: str, data_dir: Source | None = None) -> "DatasetDict":  # noqa: UP037
    """The train, validation and test splits of `finre`, `sanwen`, `semeval` or `sample`."""
    from datasets import DatasetDict

    from .loading import load_relations
    from .splitting import split_off_validation

    splits = {split: load_relations(path) for split, path in named_files(name, data_dir).items()}
    if "validation" not in splits:
        splits["train"], splits["validation"] = split_off_validation(splits["train"])
    return DatasetDict({split: splits[split] for split in FILE_NAMES})


def _is_published(content: bytes, dataset: NamedDataset, split: str) -> bool:
    return hashlib.sha256(content).hexdigest() == dataset.sha256[split]


def _download(dataset: NamedDataset, origin: Origin, split: str) -> Path:
    from huggingface_hub import cached_assets_path

    path = cached_assets_path("lattice-re", dataset.folder, origin.commit) / Path(dataset.paths[split]).name
    if path.is_file() and _is_published(path.read_bytes(), dataset, split):
        return path
    url = "/".join((DOWNLOAD_ROOT, *origin, dataset.paths[split]))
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
