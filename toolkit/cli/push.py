"""Publish a checkpoint on the Hugging Face Hub."""

import argparse

from .common import quiet_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A checkpoint folder, or a ready model.")
    parser.add_argument("repository", metavar="REPOSITORY", help="NAME or OWNER/NAME.")
    parser.add_argument("--public", action="store_true", help="Make a new repository public. By default it is private.")
    parser.add_argument("--token", help="By default, HF_TOKEN or the token of `hf auth login`.")
    parser.add_argument("--revision", help="The branch to push to.")


def run(args: argparse.Namespace) -> None:
    from ..hub.pushing import push_checkpoint

    quiet_libraries()
    print(push_checkpoint(args.model, args.repository, not args.public, args.token, args.revision))
