"""Label each row of a file, in order."""

import argparse
from functools import partial

from .common import FILE_HELP, MODEL_HELP, add_device_argument, add_precision_argument, run_settings, starting_up
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    output = "A .jsonl, .csv, .tsv or .xlsx file, which lets an interrupted run go on. By default, standard output."
    parser.add_argument("--output", "-o", help=output)
    add_device_argument(parser)
    add_precision_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with starting_up():
        from ..data.writing import write_records
        from ..inference.fingerprints import pipeline_fingerprint
        from ..inference.jobs import Runner
        from ..inference.loading import checkpoint_files
        from ..inference.placement import placed_pipeline
        from ..inference.prediction import predict_file, predict_job
        from ..inference.running import run_jobs

        pipe = placed_pipeline(args.model, None, args.device, args.bf16)

    def write(runner: Runner) -> None:
        records = predict_file(pipe, args.file, read_options(args), runner)
        write_records(records, args.output, [args.file, *checkpoint_files(args.model)])

    identity = partial(pipeline_fingerprint, args.model, pipe)
    run_jobs(
        partial(predict_job, pipe), write, [args.file], args.output, identity, run_settings(args, [args.file], pipe)
    )
