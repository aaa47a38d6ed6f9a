"""What the commands that load a model share."""

import argparse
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


def print_json(record: dict[str, Any]) -> None:
    write_records([record], None, [])
