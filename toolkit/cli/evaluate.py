"""Score a model on a labelled file, and print the metrics as JSON."""

import argparse
import os
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

from ..errors import InputError
from .common import FILE_HELP, MODEL_HELP, add_device_argument, add_precision_argument, starting_up
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--output", "-o", help="A .json file. By default, standard output.")
    parser.add_argument("--report", metavar="PAGE", help="Also write an .html page of tables, plots and mistakes.")
    add_device_argument(parser)
    add_precision_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.report is not None:
        _check_report_path(Path(args.report), args.output)

    with starting_up():
        from ..inference.processes import rank_and_count

        if rank := rank_and_count()[0]:
            print(
                f"process {rank} leaves the evaluation to process 0; `env -u MASTER_ADDR` runs it alone",
                file=sys.stderr,
            )
            return
        from ..data.writing import atomic_output, write_records
        from ..inference.loading import checkpoint_files
        from ..inference.placement import placed_pipeline
        from ..report.evaluation_page import evaluation_page
        from ..training.tasks import task_of

    inputs = [args.file, *checkpoint_files(args.model)]
    # Opened first, so that a path that cannot be written costs no prediction.
    with atomic_output(args.report, inputs) if args.report else nullcontext() as report:
        pipe, options = placed_pipeline(args.model, None, args.device, args.bf16), read_options(args)
        task, config = task_of(pipe.model), pipe.model.config
        rows = task.scored_dataset(task.read(args.file, options, labelled=True), pipe.model, options)
        results = list(task.predict(pipe, rows)) if report else task.predict(pipe, rows)
        metrics = task.score_results(results, rows, config)
        write_records([metrics], args.output, inputs)
        if report:
            page = evaluation_page(task, config, rows, results, metrics, model=args.model, file=args.file)
            report.write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be valid Unicode


def _check_report_path(report: Path, output: str | None) -> None:
    if report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page; name an .html file")
    if output in (None, "-"):
        shared = False
        with suppress(OSError, ValueError):  # the report may be new, and standard output need not be a real file
            shared = os.path.samestat(os.fstat(sys.stdout.fileno()), report.stat())
    else:
        shared = os.path.realpath(report) == os.path.realpath(str(output))
    if shared:
        raise InputError(f"{report}: the metrics go there too; choose another name for the report")
