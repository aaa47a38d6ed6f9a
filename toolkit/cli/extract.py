"""Find the triples in raw text."""

import argparse
from pathlib import Path

from .common import MODEL_HELP, add_device_argument, add_extraction_arguments, add_precision_argument, quiet_libraries
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files = "Text files, folders of them, JSON Lines of documents, or - for standard input."
    parser.add_argument("files", metavar="FILE", nargs="+", help=files)
    parser.add_argument("--relations", metavar="MODEL", required=True, help=f"A relation classifier. {MODEL_HELP}")
    add_extraction_arguments(parser, entities_required=True)
    parser.add_argument("--output", "-o", help="A .jsonl, .csv, .xlsx or .graphml file. By default, standard output.")
    add_device_argument(parser)
    add_precision_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..data.raw_text import read_texts
    from ..data.writing import write_records
    from ..inference.extraction import Extractor
    from ..inference.graph import write_graph
    from ..inference.loading import checkpoint_files

    quiet_libraries()
    documents = read_texts(args.files, read_options(args))
    extractor = Extractor(args.entities, args.relations, args.threshold, args.device, args.bf16)
    write = write_graph if Path(args.output or "").suffix.lower() == ".graphml" else write_records
    inputs = [*args.files, *checkpoint_files(args.entities), *checkpoint_files(args.relations)]
    write(extractor.stream(documents, progress=True), args.output, inputs)
