"""Parse the command line, run one command, and turn the user's errors into one line."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from ..errors import InputError

# Each is a module of this package with a docstring, `add_arguments(parser)` and `run(args)`.
COMMANDS = ("train", "predict", "evaluate", "extract", "convert", "export", "push", "demo")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lattice-re", description="Relation extraction, Chinese first.")
    parser.add_argument("--version", action="version", version=version("lattice-re"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"{__package__}.{name}")
        options = getattr(module, "PARSER_OPTIONS", {})
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, **options)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    logger, handler = logging.getLogger("lattice_re"), logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        args.run(args)
    except BrokenPipeError:
        # The reader left, as `| head` does. Without this, Python complains again while it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
