"""The demo's controls. Results and errors go through the templates, since Gradio's own pop-ups interpret markup."""

from typing import Any

import gradio

from ..errors import InputError
from ..training.relation_batches import Pair
from .demo_analysis import MAX_CHARACTERS, Analyser, Analysis
from .graph_layout import MAX_TRIPLES, lay_out
from .marked_text import Mark, marked_pieces
from .pair_inspection import inspect_pair
from .templates import render

_TYPE_COLOURS = 8  # as in pages.css


def build_page(analyser: Analyser) -> gradio.Blocks:
    relates = analyser.extractor is not None

    def show_pair(pairs: list[Pair], index: int | None) -> str:
        if index is None or index >= len(pairs):
            return ""
        return render("pair", **inspect_pair(analyser.pipe, pairs[index])._asdict())

    def show_text(text: str | None, names: str | None) -> tuple[Any, ...]:
        try:
            analysis = analyser(text or "", names or "")
        except InputError as error:
            return render("analysis", error=error), [], gradio.update(choices=[], value=None, visible=False), ""
        pairs = list(analysis.pairs)
        choices = [(_caption(pair, label), index) for index, (pair, label) in enumerate(analysis.pairs.items())]
        menu = gradio.update(choices=choices, value=0 if pairs else None, visible=bool(pairs))
        return _render_analysis(text or "", analysis, relates), pairs, menu, show_pair(pairs, 0)

    with gradio.Blocks(title="lattice-re", analytics_enabled=False) as page:
        with gradio.Row(equal_height=True):
            text = gradio.Textbox(label="Text", info=f"Up to {MAX_CHARACTERS:,} characters.", lines=3, scale=3)
            hint = "One a line." if analyser.needs_names else "Optional; one a line."
            names = gradio.Textbox(label="Entity names", info=hint, lines=3, visible=relates)
        button = gradio.Button("Extract", variant="primary")
        results = gradio.HTML(elem_id="results", apply_default_css=False)
        pairs = gradio.State([])
        menu = gradio.Dropdown(label="Pair to look at", interactive=True, filterable=False, visible=False)
        details = gradio.HTML(elem_id="pair", apply_default_css=False)
        # One queue, so that the model serves one request at a time.
        options: dict[str, Any] = {"concurrency_id": "model", "api_visibility": "private"}
        button.click(show_text, [text, names], [results, pairs, menu, details], **options)
        menu.input(show_pair, [pairs, menu], details, **options)
    return page


def _render_analysis(text: str, analysis: Analysis, relates: bool) -> str:
    types = dict.fromkeys(entity["type"] or "" for entity in analysis.entities)
    styles = {name: f"type-{index % _TYPE_COLOURS}" for index, name in enumerate(types)}
    marks = [Mark(x["start"], x["end"], styles[x["type"] or ""], x["type"] or "") for x in analysis.entities]
    drawing = {"graph": lay_out(analysis.triples), "drawn": MAX_TRIPLES, "styles": styles}
    return render("analysis", analysis=analysis, pieces=marked_pieces(text, marks), relates=relates, **drawing)


def _caption(pair: Pair, label: str | None) -> str:
    return f"{pair.text[slice(*pair.head)]} → {pair.text[slice(*pair.tail)]}: {label or 'no triple'}"
