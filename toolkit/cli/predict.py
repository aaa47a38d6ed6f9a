"""Label each row of a file, in order."""

import argparse

from .common import FILE_HELP, MODEL_HELP, add_device_argument, add_precision_argument, quiet_libraries
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--output", "-o", help="A .jsonl, .csv, .tsv or .xlsx file. By default, standard output.")
    add_device_argument(parser)
    add_precision_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..data.writing import write_records
    from ..inference.loading import checkpoint_files
    from ..inference.placement import placed_pipeline
    from ..inference.prediction import predict_file

    quiet_libraries()
    records = predict_file(placed_pipeline(args.model, None, args.device, args.bf16), args.file, read_options(args))
    write_records(records, args.output, [args.file, *checkpoint_files(args.model)])
