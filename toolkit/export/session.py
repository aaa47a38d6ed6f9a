"""A graph on ONNX Runtime, with tensors in and a tensor out."""

from collections.abc import Mapping
from pathlib import Path

import onnxruntime
import torch
from torch import Tensor

_FATAL_ONLY = 4  # an error is raised as well as logged


class Session:
    """It runs on the CPU, with as many threads as torch has when it opens."""

    def __init__(self, path: str | Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = _FATAL_ONLY
        # Between two batches, spinning threads would take the cores from the tokenizer and from torch.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # On a CPU, the fused sum and norm takes three times as long as the two apart.
        self.runtime = onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.input_names = [node.name for node in self.runtime.get_inputs()]

    def __call__(self, inputs: Mapping[str, Tensor]) -> Tensor:
        if missing := [name for name in self.input_names if inputs.get(name) is None]:
            raise ValueError(f"the exported model needs {', '.join(missing)}: pass all that its tokenizer gives")
        [logits] = self.runtime.run(None, {name: inputs[name].numpy() for name in self.input_names})
        return torch.from_numpy(logits)
