"""Load a pipeline on this process's device, in the precision that was asked for."""

import logging
import os
from pathlib import Path
from typing import Any

import torch

from ..export.folder import is_export
from .loading import load_pipeline

logger = logging.getLogger(__name__)


def placed_pipeline(name: str | Path, task: str | None, device: str | None, bf16: bool | None) -> Any:
    """None leaves the choice to the pipeline."""
    pipe = load_pipeline(name, task, device if is_export(name) else own_device(device))
    if bf16 and pipe.backbone is None:
        logger.info("%s: bfloat16 is for a PyTorch backbone, and this model has none", name)
    elif bf16 is not None:
        pipe.bf16 = bf16
    return pipe


def own_device(device: str | None) -> str | None:
    """Under a launcher, a machine's processes take its GPUs in turn, unless `device` is more exact or no GPU."""
    local_rank = int(os.environ.get("LOCAL_RANK", -1))
    gpu = torch.accelerator.current_accelerator(check_available=True) if local_rank >= 0 else None
    if gpu is None or device not in (None, gpu.type):
        return device
    return f"{gpu.type}:{local_rank % torch.accelerator.device_count()}"
