"""Try a model in the browser, on a page that only this computer can open."""

import argparse
from importlib.util import find_spec

from ..errors import InputError
from .common import MODEL_HELP, add_device_argument, add_extraction_arguments, quiet_libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=f"A relation classifier, or a tagger. {MODEL_HELP}")
    add_extraction_arguments(parser, entities_required=False)
    parser.add_argument("--port", type=int, help="By default, the first free one from 7860.")
    add_device_argument(parser)


def run(args: argparse.Namespace) -> None:
    if find_spec("gradio") is None:
        raise InputError("the demo needs Gradio: run pip install '.[demo]' in the checkout")
    if args.port is not None and not 1 <= args.port <= 65535:
        raise InputError(f"the port must be between 1 and 65535, not {args.port}")

    from ..inference.loading import load_pipeline
    from ..report.demo_analysis import Analyser
    from ..report.demo_server import serve

    quiet_libraries()
    analyser = Analyser(load_pipeline(args.model, device=args.device), args.entities, args.threshold, args.device)
    with serve(analyser, args.port) as app:
        print(app.local_url, flush=True)
        app.block_thread()
