"""Any PyTorch module as an ONNX file, in float32 or int8."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from .onnx_layers import TRANSLATIONS

OPSET = 20
# One ONNX file holds 2 GB. Past this, the weights get a file of their own.
_MOST_BYTES_IN_ONE_FILE = 1536 * 2**20


class _Positional(nn.Module):
    """The exporter cannot match free axes to a `forward` that takes `**inputs`."""

    def __init__(self, module: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.module, self.names = module, names

    def forward(self, tensors: list[Tensor]) -> Tensor:
        output = self.module(**dict(zip(self.names, tensors, strict=True)))
        return output if isinstance(output, Tensor) else output.logits


def write_onnx(
    module: nn.Module,
    example: Mapping[str, Tensor],
    free_axes: Mapping[str, Mapping[int, str]],
    path: str | Path,
    int8: bool = False,
) -> None:
    """`module(**example)` gives a tensor, or an output with `logits`. The graph calls it `logits`.

    `free_axes` names the axes of each input that may take any size. In `example` they must be longer than 1.
    """
    names = list(example)
    with _quiet_libraries(), torch.no_grad():
        program = torch.onnx.export(
            _Positional(module, names).eval(),
            ([example[name] for name in names],),
            dynamic_shapes=([dict(free_axes[name]) for name in names],),
            input_names=names,
            output_names=["logits"],
            opset_version=OPSET,
            custom_translation_table=TRANSLATIONS,
            verbose=False,
        )
    assert program is not None
    # Each node carries its stack trace, with the paths of the machine that exported it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path, external_data=sum(x.nbytes for x in module.parameters()) > _MOST_BYTES_IN_ONE_FILE)
    if int8:
        quantize(path)


def quantize(path: str | Path) -> None:
    """Make the weights of the file's matrix products and LSTMs int8. Their inputs are scaled as each batch runs."""
    model, weights_file = onnx.load(path), Path(f"{path}.data")
    is_large = weights_file.exists()
    weights_file.unlink(missing_ok=True)
    # The quantizer transposes some weights, and then trips over their recorded shapes.
    del model.graph.value_info[:]
    with _quiet_libraries():
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul", "LSTM"],
            # A Gemm, which the quantizer renames, runs once a row and not once a token: int8 would only add error.
            nodes_to_exclude=[f"{node.name}_MatMul" for node in model.graph.node if node.op_type == "Gemm"],
            per_channel=True,
            # With all eight bits, sums saturate on x86 processors that lack VNNI.
            reduce_range=True,
            use_external_data_format=is_large,
        )


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """They warn of their own internals, and the quantizer's use of the root logger gives that a handler for good."""
    disabled, placeholder = logging.root.manager.disable, logging.NullHandler()
    logging.disable(max(disabled, logging.WARNING))
    logging.root.addHandler(placeholder)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(placeholder)
        logging.disable(disabled)
