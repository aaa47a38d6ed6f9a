"""The model that a training run starts from, with its tokenizer and whatever pretrained parts the flags name."""

import logging
from typing import Any

from ..errors import InputError
from ..inference.loading import check_parser
from .arguments import MAX_VECTOR_WORDS, ModelArguments
from .backbones import install, keep_layers, load_pretrained, takes_positions
from .models import create_model, grow_model
from .pretrained_vectors import fill_new_rows, fill_table, start_from_vectors
from .task import Task
from .vector_sources import Vectors, read_vectors
from .vocabulary import build_tokenizer
from .word_vocabulary import as_word, build_word_tokenizer, count_words

logger = logging.getLogger(__name__)


def starting_model(task: Task, settings: ModelArguments, texts: list[str], config: dict[str, Any], base: Any) -> Any:
    """`base` is the checkpoint to go on from, or None."""
    has_backbone = bool(settings.backbone or (base and base.model.backbone))
    _check_flags(settings, has_backbone, base)
    pretrained = load_pretrained(settings.backbone) if settings.backbone else None
    if pretrained is not None:
        if pretrained.checkpoint and pretrained.checkpoint.tokenizer.by_word != (settings.tokens == "words"):
            logger.warning("%s was trained with other --tokens", settings.backbone)
        if settings.backbone_layers:
            keep_layers(pretrained, settings.backbone_layers)
        if settings.preset == "base" and takes_positions(pretrained):
            config = {"marker_placement": "appended"} | config
        config = config | {"encoder_config": pretrained.config, "backbone_name": pretrained.name}
    shared: dict[str, Any] = {
        "min_word_count": settings.min_word_count,
        "base": base.tokenizer if base else None,
        "word_pieces": pretrained.word_pieces if pretrained else None,
        "tree_source": settings.trees,
    }
    vectors: Vectors = {}
    if settings.tokens == "words":
        if source := settings.word_vectors:
            vectors = read_vectors(source, count_words(texts).keys(), as_word, settings.max_vector_words)
            # Frozen, so that the words which training lacks stay in line with the others.
            width = max(map(len, vectors.values()), default=1)
            config = config if base else {"char_embedding_size": width, "freeze_token_vectors": True} | config
        # A backbone needs no list of words, and one would give away the training text's.
        tokenizer = build_word_tokenizer([] if has_backbone else texts, vectors, **shared)
    else:
        word_classes = settings.word_classes
        if word_classes is None:
            word_classes = bool(base.tokenizer.vocabulary.classed_words) if base else task.word_classes
        tokenizer = build_tokenizer(texts, settings.lexicon, word_classes=word_classes, **shared)
    if base is not None:
        model = grow_model(base, tokenizer, **config)
        if dropped := [label for label in base.config.label2id if label not in model.config.label2id]:
            logger.warning("the data has new labels, so the new head lacks %s", ", ".join(dropped))
        if model.config.freeze_token_vectors and not has_backbone:
            fill_new_rows(model, base.tokenizer.vocab_size, vectors)
        return model
    model = create_model(settings.model_type or "lan", tokenizer, task=task.pipeline, **config)
    if pretrained is not None:
        install(pretrained, model)
    if not tokenizer.by_word:
        start_from_vectors(model, settings.char_vectors, settings.word_vectors)
    elif settings.word_vectors:
        fill_table(model.get_input_embeddings(), tokenizer.vocabulary.tokens, vectors, settings.word_vectors)
    return model


def _check_flags(settings: ModelArguments, has_backbone: bool, base: Any) -> None:
    if settings.word_vectors and base and not (settings.tokens == "words" and base.config.freeze_token_vectors):
        raise InputError("--word_vectors does not go with --model_name_or_path, unless its word tokens came from them")
    if settings.max_vector_words != MAX_VECTOR_WORDS and not (settings.word_vectors and settings.tokens == "words"):
        raise InputError("--max_vector_words needs --word_vectors and word tokens")
    if settings.tokens == "words":
        for name in ("char_vectors", "lexicon", "word_classes"):
            if getattr(settings, name):
                raise InputError(f"--{name} needs --tokens characters, and this text is read in words")
        if settings.word_vectors and has_backbone:
            raise InputError("--word_vectors does not go with --backbone where the tokens are words")
    check_parser(settings.trees)
