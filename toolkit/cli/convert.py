"""Convert examples in any readable format to JSON Lines, CSV or XLSX."""

import argparse

from .common import FILE_HELP
from .reading import add_read_arguments, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--output", "-o", help="A .jsonl, .csv, .tsv or .xlsx file. By default, standard output.")
    parser.add_argument("--entity_types", "--entity-types", action="store_true", help="Keep the entities' types.")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..data.canonical import canonical_record
    from ..data.reading import checked, read_rows
    from ..data.writing import write_records

    options = read_options(args)
    rows = checked(read_rows(args.file, options), options.skip_invalid)
    records = (canonical_record(row.example, entity_types=args.entity_types) for row in rows if row.example)
    write_records(records, args.output, [args.file])
