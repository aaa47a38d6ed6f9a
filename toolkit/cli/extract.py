"""Find the triples in raw text."""

import argparse
from pathlib import Path

from .common import (
    MODEL_HELP,
    add_device_argument,
    add_extraction_arguments,
    add_precision_argument,
    run_settings,
    starting_up,
)
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files = "Text files, folders of them, JSON Lines of documents, or - for standard input."
    parser.add_argument("files", metavar="FILE", nargs="+", help=files)
    parser.add_argument("--relations", metavar="MODEL", required=True, help=f"A relation classifier. {MODEL_HELP}")
    add_extraction_arguments(parser, entities_required=True)
    output = "A .jsonl, .csv, .xlsx or .graphml file, which lets an interrupted run go on. By default, standard output."
    parser.add_argument("--output", "-o", help=output)
    add_device_argument(parser)
    add_precision_argument(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with starting_up():
        from ..data.raw_text import read_texts_in_pieces
        from ..data.writing import write_records
        from ..inference.extraction import Extractor
        from ..inference.fingerprints import digest, pipeline_fingerprint
        from ..inference.graph import write_graph
        from ..inference.jobs import Runner
        from ..inference.loading import checkpoint_files
        from ..inference.name_list import NameList
        from ..inference.processes import rank_and_count
        from ..inference.running import run_jobs

        # Before the models load, so that a mistyped path costs no wait. Only rank zero has the input.
        documents = () if rank_and_count()[0] else read_texts_in_pieces(args.files, read_options(args))
        extractor = Extractor(args.entities, args.relations, args.threshold, args.device, args.bf16)

    def write(runner: Runner) -> None:
        write_triples = write_graph if Path(args.output or "").suffix.lower() == ".graphml" else write_records
        inputs = [*args.files, *checkpoint_files(args.entities), *checkpoint_files(args.relations)]
        write_triples(extractor.stream(documents, progress=True, run=runner), args.output, inputs)

    def identity() -> str:
        finder = extractor.find_entities
        entities = finder.names if isinstance(finder, NameList) else pipeline_fingerprint(args.entities, finder)
        return digest(entities, pipeline_fingerprint(args.relations, extractor.classifier), args.threshold)

    run_jobs(
        extractor.facts, write, args.files, args.output, identity, run_settings(args, args.files, extractor.classifier)
    )
