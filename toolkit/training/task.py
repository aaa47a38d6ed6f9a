"""What training and evaluation need to know about a task."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from datasets import Dataset

from ..data.example import Row
from ..data.options import ReadOptions
from ..data.reading import checked
from ..errors import InputError
from .sampling import GroupedSampler

if TYPE_CHECKING:
    from .arguments import Arguments
    from .preparation import Prepared


class TrainingParts(NamedTuple):
    items: Dataset | Sequence[Any]
    collator: Callable[[list[Any]], Any]
    sampler: GroupedSampler
    loss: Callable[[Any, dict[str, Any]], Any] | None = None  # from the model and a batch, in place of the model's own


class Task(ABC):
    flag: str
    pipeline: str
    metric_definition: str
    metrics: tuple[str, ...] = ("f1", "precision", "recall")
    foreign_flags: tuple[str, ...]  # those of the other task
    word_classes = False
    words_by_default = False  # for text that is written with spaces
    batch_size = 64

    @abstractmethod
    def read(self, source: str | Path, options: ReadOptions, labelled: bool) -> Iterator[Row]:
        """Every row, bad ones included. With `labelled`, a row without its gold label is bad."""

    @abstractmethod
    def to_dataset(self, rows: Iterable[Row]) -> Dataset:
        """The good rows."""

    @abstractmethod
    def to_rows(self, dataset: Dataset) -> Iterator[Row]:
        """The inverse of `to_dataset`."""

    @abstractmethod
    def fit_to_model(self, rows: Iterable[Row], model: Any, options: ReadOptions) -> Iterator[Row]:
        """The rows, with an error on those that the model cannot take or has no label for."""

    def scored_dataset(self, rows: Iterable[Row], model: Any, options: ReadOptions) -> Dataset:
        dataset = self.to_dataset(checked(self.fit_to_model(rows, model, options), options.skip_invalid))
        if not len(dataset):
            raise InputError("no usable rows are left")
        return dataset

    @abstractmethod
    def count_labels(self, rows: Dataset) -> Counter[str]:
        """How often each gold label occurs."""

    def best_metric(self, config: Any) -> str:
        """What picks the model to keep, unless a flag says."""
        return "f1"

    def labelled(self, rows: Dataset) -> Dataset:
        return rows

    @abstractmethod
    def label_config(self, rows: Dataset, arguments: Arguments, base: Any) -> dict[str, Any]:
        """`labels`, and the other config fields that come from the data. `base` is a checkpoint's config, or None."""

    @abstractmethod
    def training_parts(self, prepared: Prepared, arguments: Arguments, seed: int) -> TrainingParts:
        """What to train on, and in which batches."""

    @abstractmethod
    def predict(self, pipe: Any, rows: Dataset) -> Iterable[Any]:
        """The pipeline's result for each row."""

    @abstractmethod
    def score_results(self, results: Iterable[Any], rows: Dataset, config: Any) -> dict[str, Any]:
        """The metrics, with `f1` and a table `by_label`."""

    def score(self, pipe: Any, rows: Dataset, train: Dataset | None = None) -> dict[str, Any]:
        """Knowing the `train` rows, a task may add figures for what was not in them."""
        return self.score_results(self.predict(pipe, rows), rows, pipe.model.config)

    def after_training(self, pipe: Any, validation: Dataset, sampler: GroupedSampler) -> None:  # noqa: B027
        """A last adjustment of the model, chosen on the validation rows."""
