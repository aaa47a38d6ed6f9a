"""Saving and loading: a saved model stands alone, and a damaged one does not load."""

import sys
import warnings
from pathlib import Path
from typing import Any

from torch import nn
from transformers import AutoTokenizer, PreTrainedModel, initialization
from transformers.utils import cached_file

from .configuration_lattice import LatticeConfig
from .residual_linear import ResidualLinear

_HUB_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


class LatticePreTrainedModel(PreTrainedModel):
    config_class = LatticeConfig
    base_model_prefix = "model"
    # The loss is a mean, so Trainer must do the scaling under gradient accumulation.
    accepts_loss_kwargs = False
    pipeline_tasks: tuple[str, ...] = ()
    # The tokenizer that the embedding rows belong to. It is loaded and saved with the model.
    tokenizer: Any = None

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, ResidualLinear):
            initialization.normal_(module.weight, std=module.initial_std)
        if not isinstance(module, (nn.Linear, nn.Embedding, nn.LSTM, nn.LayerNorm)):
            for parameter in module.parameters(recurse=False):
                initialization.zeros_(parameter)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        name, wants_report = pretrained_model_name_or_path, kwargs.pop("output_loading_info", False)
        try:
            model, report = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        except Exception as error:
            # By name, because this file may not import safetensors.
            if type(error).__name__ == "SafetensorError":
                raise OSError(f"{name}: the weights file is damaged or cut off ({error})") from None
            raise
        # Only a head that the checkpoint never had may start afresh.
        new_head = bool(cls.pipeline_tasks) and cls.__name__ not in (model.config.architectures or [cls.__name__])
        missing = sorted(key for key in report["missing_keys"] if key.startswith("model.") or not new_head)
        if missing:
            raise OSError(f"{name}: the weights file lacks {len(missing)} of the model's tensors, such as {missing[0]}")
        model._attach_tokenizer(name, kwargs)
        return (model, report) if wants_report else model

    def _attach_tokenizer(self, name: Any, options: dict[str, Any]) -> None:
        hub = {key: options[key] for key in _HUB_OPTIONS if options.get(key) is not None}
        if not name or not cached_file(
            name, "tokenizer_config.json", _raise_exceptions_for_missing_entries=False, **hub
        ):
            return
        remote = type(self).__module__.startswith("transformers_modules.")
        # The caller trusts this checkpoint's code only where an Auto class has just taken the model's class from it.
        if remote and not options.get("_from_auto"):
            return
        self.tokenizer = AutoTokenizer.from_pretrained(name, config=self.config, trust_remote_code=remote, **hub)
        if backbone := self.base_model.backbone:
            self.tokenizer.max_pieces = backbone.max_pieces  # checkpoints before format 3 do not record it
        check_tokenizer(name, self.config, self.tokenizer, any_size=bool(options.get("ignore_mismatched_sizes")))

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, **kwargs: Any) -> None:
        push = kwargs.pop("push_to_hub", False)
        self._describe_code()
        super().save_pretrained(save_directory, is_main_process, **kwargs)
        if not self.should_save_on_this_rank(is_main_process):
            return
        if self.tokenizer is not None and not _sizes_fit(self.config, self.tokenizer):
            warnings.warn("the embeddings were resized, so save a tokenizer that fits them too", stacklevel=2)
        # A tokenizer that the caller has already saved there may have settings of their own.
        elif self.tokenizer is not None and not self.tokenizer.is_saved_in(save_directory):
            self.tokenizer.save_pretrained(save_directory)
        if push:
            hub = {key: kwargs[key] for key in ("commit_message", "create_pr", "private", "token") if key in kwargs}
            self.push_to_hub(kwargs.get("repo_id", Path(save_directory).name), **hub)

    def _describe_code(self) -> None:
        """Tell the Auto classes and `pipeline` where the code is, in the files that Transformers copies."""
        module = sys.modules[type(self).__module__]
        classes = [x for x in vars(module).values() if isinstance(x, type) and x.__module__ == module.__name__]
        self.config.auto_map = {
            cls._auto_class: _reference(cls) for cls in classes if issubclass(cls, LatticePreTrainedModel)
        }
        self.config.custom_pipelines = {
            task: {"impl": _reference(self.pipeline_class()), "pt": [self._auto_class]} for task in self.pipeline_tasks
        }


def check_tokenizer(name: Any, config: LatticeConfig, tokenizer: Any, any_size: bool = False) -> None:
    if config.encoder_config is not None and tokenizer.word_pieces is None:
        raise OSError(f"{name}: the backbone's tokenizer, backbone_tokenizer.json, is missing")
    # An earlier release's tokenizer, loaded from a checkpoint's own code, knows no trees.
    if getattr(config, "tree_source", None) != getattr(tokenizer, "tree_source", None):
        raise OSError(f"{name}: config.json and tokenizer_config.json name different sources of trees")
    if not _sizes_fit(config, tokenizer) and not any_size:
        raise OSError(f"{name}: the lexicon belongs to another model: its size differs from the embeddings'")


def _sizes_fit(config: LatticeConfig, tokenizer: Any) -> bool:
    return (tokenizer.vocab_size, tokenizer.word_vocab_size) == (config.vocab_size, config.word_vocab_size)


def _reference(cls: type) -> str:
    return f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"
