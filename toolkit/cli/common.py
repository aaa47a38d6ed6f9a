"""What the commands that load a model share."""

import argparse
import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..data.writing import write_records
from ..ready_models import READY_MODELS

MODEL_HELP = f"A checkpoint folder, a repository on the Hub, or a ready model: {', '.join(READY_MODELS)}."
FILE_HELP = "A file, a brat folder, a Hub data set, or - for standard input."


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda, cuda:1, mps … By default, a GPU if there is one.")


def add_precision_argument(parser: argparse.ArgumentParser) -> None:
    description = "Run a backbone in bfloat16. By default, on a GPU that has it."
    parser.add_argument("--bf16", action=argparse.BooleanOptionalAction, help=description)


def add_extraction_arguments(parser: argparse.ArgumentParser, entities_required: bool) -> None:
    entities = "A tagger, or a file of names: one a line, with an optional type after a tab."
    parser.add_argument("--entities", metavar="MODEL", required=entities_required, help=entities)
    parser.add_argument("--threshold", type=float, default=0.0, help="The least score of a triple, from 0 to 1.")


def quiet_libraries() -> None:
    """Transformers draws a bar, and prints a table, for every load and save."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()


@contextmanager
def starting_up() -> Iterator[None]:
    """For imports and loading. What they make lasts, and searching it for garbage costs seconds."""
    gc.disable()
    try:
        quiet_libraries()
        yield
    finally:
        if not gc.get_freeze_count():  # a program that calls `main` again must not lose each call's garbage
            gc.freeze()
            atexit.register(gc.unfreeze)  # or Triton, which torch imports, prints its frozen objects as leaks
            gc.set_threshold(50_000)  # a chunk's rows are many, and make no cycles
        gc.enable()


def run_settings(args: argparse.Namespace, sources: list[str], pipe: Any) -> list[Any]:
    """What a run must share with the interrupted one that it goes on from, besides its models."""
    from ..inference.fingerprints import file_stamps

    options = {name: value for name, value in vars(args).items() if name not in ("run", "output", "device", "bf16")}
    return [options, file_stamps(sources), pipe.device.type]


def print_json(record: dict[str, Any]) -> None:
    write_records([record], None, [])
