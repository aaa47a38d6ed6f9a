"""The flags of every command that reads examples."""

import argparse
from dataclasses import fields

from ..data.options import ReadOptions


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the input")
    for option in fields(ReadOptions):
        flags = dict.fromkeys((f"--{option.name}", f"--{option.name.replace('_', '-')}"))
        if option.type is bool:
            group.add_argument(*flags, action="store_true", help=option.metadata["help"])
        else:
            group.add_argument(*flags, metavar="NAME", help=option.metadata["help"])


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{option.name: getattr(args, option.name) for option in fields(ReadOptions)})
