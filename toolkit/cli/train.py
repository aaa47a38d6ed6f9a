"""Train a relation classifier or a tagger."""

import argparse

from .common import print_json, quiet_libraries
from .train_usage import check_usage

# The flags are those of Transformers' dataclasses, so they pass through to a parser that loads only when it is needed.
PARSER_OPTIONS = {"add_help": False, "prefix_chars": "\0"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flags", nargs="+", metavar="FLAG (see `lattice-re train --help`)")


def run(args: argparse.Namespace) -> None:
    check_usage(args.flags)

    from ..training.run import train

    quiet_libraries()
    if metrics := train(args.flags):
        print_json({split: {k: v for k, v in scores.items() if k != "by_label"} for split, scores in metrics.items()})
