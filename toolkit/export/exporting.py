"""From a checkpoint to an exported folder that is known to work."""

import logging
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn
from transformers.utils import cached_file

from ..errors import InputError
from ..inference.loading import MODEL_FILES, load_model
from ..modeling.modeling_lan import LanForTokenClassification
from .checking import FLOAT_TOLERANCE, INT8_TOLERANCE, check_graph
from .folder import CARD_FILE, CRF_FILE, GRAPH_FILE, check_destination, landing, write_marker
from .graph_writing import quantize, write_onnx
from .onnx_layers import put_stand_ins
from .sample_batches import checking_batches, free_axes, tracing_batch

logger = logging.getLogger(__name__)


class _Emissions(nn.Module):
    """A tagger up to its CRF."""

    def __init__(self, tagger: LanForTokenClassification) -> None:
        super().__init__()
        self.tagger = tagger

    def forward(self, **inputs: Tensor) -> Tensor:
        return self.tagger.emit(self.tagger.model(**inputs, return_dict=True))


def export_model(name: str | Path, output: str | Path, int8: bool = False) -> float:
    """Gives the relative difference between the export's logits and PyTorch's. A failure leaves `output` as it was."""
    output = Path(output)
    check_destination(output)
    model = load_model(name)
    with landing(output, MODEL_FILES) as staging:
        _save_all_but_the_graph(model, staging)
        write_marker(staging, int8)
        try:
            difference = _write_checked_graph(model, staging / GRAPH_FILE, int8)
        except Exception as error:  # torch, ONNX and its runtime each raise classes of their own
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            raise InputError(f"{name}: the export failed, and nothing was written: {reason}") from error
        check_destination(output)  # time has passed
    logger.info("exported to %s; its logits are within %.2f%% of PyTorch's", output, max(100 * difference, 0.01))
    return difference


def _save_all_but_the_graph(model: Any, folder: Path) -> None:
    # They would name classes that cannot run this folder.
    for key in ("auto_map", "custom_pipelines"):
        vars(model.config).pop(key, None)
    model.config.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    if card := cached_file(model.name_or_path, "README.md", _raise_exceptions_for_missing_entries=False):
        shutil.copyfile(card, folder / CARD_FILE)
    if isinstance(model, LanForTokenClassification):
        (folder / CRF_FILE).write_bytes(save(model.crf.state_dict()))


def _write_checked_graph(model: Any, path: Path, int8: bool) -> float:
    is_tagger = isinstance(model, LanForTokenClassification)
    model.float()
    model.config.update({"return_dict": True, "output_attentions": False, "output_hidden_states": False})
    batches = checking_batches(model.tokenizer, with_entities=not is_tagger)
    with torch.no_grad():
        expected = [model(**batch).logits for batch in batches]
    put_stand_ins(model)
    example = tracing_batch(model.tokenizer, with_entities=not is_tagger)
    write_onnx(_Emissions(model) if is_tagger else model, example, free_axes(example), path)
    # Before quantizing too, whose noise would hide a small mistake.
    difference = check_graph(path, batches, expected, FLOAT_TOLERANCE)
    if not int8:
        return difference
    quantize(path)
    return check_graph(path, batches, expected, INT8_TOLERANCE)
