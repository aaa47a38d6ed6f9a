"""Write a model as ONNX, checked against PyTorch. predict, evaluate and extract run the folder."""

import argparse

from ..export.extra import TO_EXPORT, require
from .common import MODEL_HELP, quiet_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    parser.add_argument(
        "--output", "-o", metavar="FOLDER", required=True, help="A new or empty folder, or an earlier export."
    )
    parser.add_argument("--int8", action="store_true", help="Quantize the weights: faster, and slightly less exact.")


def run(args: argparse.Namespace) -> None:
    require(TO_EXPORT, "exporting")

    from ..export.exporting import export_model

    quiet_libraries()
    export_model(args.model, args.output, args.int8)
