"""An exported folder as a model that the pipelines can run."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn
from transformers.modeling_outputs import SequenceClassifierOutput

from ..errors import InputError
from ..modeling.lattice_checkpoint import check_tokenizer
from ..modeling.lattice_crf import Crf
from ..modeling.modeling_lan import LanForTokenClassification, TaggerOutput
from ..tokenization.tokenization_lattice import LatticeTokenizer
from .folder import CRF_FILE, GRAPH_FILE, check_version
from .session import Session


class ExportedModel(nn.Module):
    """It stands for a model of `model_class`. The graph gives only logits, so there are no attentions."""

    device, dtype, input_modalities = torch.device("cpu"), torch.float32, "text"

    def __init__(self, folder: Path, model_class: Any) -> None:
        super().__init__()
        self.pipeline_tasks, self.pipeline_class = model_class.pipeline_tasks, model_class.pipeline_class
        self.config = model_class.config_class.from_pretrained(folder)
        self.tokenizer = LatticeTokenizer.from_pretrained(folder)
        check_tokenizer(folder, self.config, self.tokenizer)
        self.session = _read(folder / GRAPH_FILE, Session)

    def can_generate(self) -> bool:
        return False

    def forward(self, **inputs: Any) -> Any:
        return SequenceClassifierOutput(logits=self.session(inputs), attentions=())


class ExportedTagger(ExportedModel):
    """The graph gives the emissions, and the CRF runs in torch."""

    def __init__(self, folder: Path, model_class: Any) -> None:
        super().__init__(folder, model_class)
        self.crf = Crf([self.config.id2label[index] for index in range(self.config.num_labels)])
        _read(folder / CRF_FILE, lambda path: self.crf.load_state_dict(load_file(path)))

    def forward(self, **inputs: Any) -> Any:
        logits, mask = self.session(inputs), inputs["attention_mask"].bool()
        return TaggerOutput(logits=logits, tags=self.crf.decode(logits, mask), attentions=())


def load_exported(folder: Path, model_class: Any) -> ExportedModel:
    check_version(folder)
    return (ExportedTagger if model_class is LanForTokenClassification else ExportedModel)(folder, model_class).eval()


def _read(path: Path, reader: Any) -> Any:
    if not path.is_file():
        raise InputError(f"{path} is missing; export the checkpoint again")
    try:
        return reader(path)
    except Exception as error:  # the readers' errors share no narrower base
        raise InputError(f"{path} is damaged or cut off; export the checkpoint again ({error})") from None
