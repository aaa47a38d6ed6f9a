"""Serve the demo on loopback, and keep Gradio from reaching anything else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from .demo_analysis import Analyser
from .templates import STYLE

HOST = "127.0.0.1"


@contextmanager
def serve(analyser: Analyser, port: int | None = None) -> Iterator[Any]:
    """The running `gradio.Blocks`; its address is `local_url`. The process's Gradio variables are removed."""
    _isolate_environment()
    # Only now, because Gradio reads some of its variables on import.
    import gradio

    from .demo_page import build_page

    page = build_page(analyser)
    try:
        page.launch(
            server_name=HOST,
            server_port=port,
            share=False,
            ssr_mode=False,
            run_history=False,
            enable_monitoring=False,
            max_file_size=1,  # the page takes no files, but Gradio always has a route for them
            footer_links=[],
            theme=gradio.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            head=f"<style>{STYLE}</style>",
            prevent_thread_lock=True,
            quiet=True,
        )
    except OSError:
        raise InputError(f"cannot listen on port {port or 'numbers from 7860'}; choose another with --port") from None
    try:
        yield page
    finally:
        page.close(verbose=False)


def _isolate_environment() -> None:
    # Not every variable has an argument that overrides it, and some open ports, files or an editor.
    for name in [name for name in os.environ if name.startswith("GRADIO_") and name != "GRADIO_TEMP_DIR"]:
        del os.environ[name]
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # Gradio calls its own address as it starts, and that call must not go to a proxy.
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt != "*":
        os.environ["no_proxy"] = f"{exempt},{HOST}" if exempt else HOST
