"""Score a model on a labelled file, and print the metrics as JSON."""

import argparse

from .common import FILE_HELP, MODEL_HELP, add_device_argument, quiet_libraries
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--output", "-o", help="A .json file. By default, standard output.")
    add_device_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..data.writing import write_records
    from ..inference.loading import checkpoint_files, load_pipeline
    from ..training.tasks import task_of

    quiet_libraries()
    pipe, options = load_pipeline(args.model, device=args.device), read_options(args)
    task = task_of(pipe.model)
    rows = task.scored_dataset(task.read(args.file, options, labelled=True), pipe.model, options)
    write_records([task.score(pipe, rows)], args.output, [args.file, *checkpoint_files(args.model)])
