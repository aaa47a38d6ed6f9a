"""The model that a training run starts from, with its tokenizer and whatever pretrained parts the flags name."""

import logging
from typing import Any

from .arguments import ModelArguments
from .backbones import install, keep_layers, load_pretrained
from .models import create_model, grow_model
from .pretrained_vectors import start_from_vectors
from .task import Task
from .vocabulary import build_tokenizer

logger = logging.getLogger(__name__)


def starting_model(task: Task, settings: ModelArguments, texts: list[str], config: dict[str, Any], base: Any) -> Any:
    """`base` is the checkpoint to go on from, or None."""
    word_classes = settings.word_classes
    if word_classes is None:
        word_classes = bool(base.tokenizer.vocabulary.classed_words) if base else task.word_classes
    pretrained = load_pretrained(settings.backbone) if settings.backbone else None
    tokenizer = build_tokenizer(
        texts,
        settings.lexicon,
        min_word_count=settings.min_word_count,
        word_classes=word_classes,
        base=base.tokenizer if base else None,
        word_pieces=pretrained.word_pieces if pretrained else None,
    )
    if base is not None:
        model = grow_model(base, tokenizer, **config)
        if dropped := [label for label in base.config.label2id if label not in model.config.label2id]:
            logger.warning("the data has new labels, so the new head lacks %s", ", ".join(dropped))
        return model
    if pretrained is not None:
        if settings.backbone_layers:
            keep_layers(pretrained, settings.backbone_layers)
        config = config | {"encoder_config": pretrained.config, "backbone_name": pretrained.name}
    model = create_model(settings.model_type or "lan", tokenizer, task=task.pipeline, **config)
    if pretrained is not None:
        install(pretrained, model)
    start_from_vectors(model, settings.char_vectors, settings.word_vectors)
    return model
