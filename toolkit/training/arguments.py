"""The flags of a training run."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from transformers import TrainingArguments
from transformers.hf_argparser import HfArg
from transformers.trainer_utils import IntervalStrategy, SaveStrategy
from transformers.utils import is_torch_bf16_gpu_available

from ..data.options import ReadOptions
from .presets import PRESETS

MAX_VECTOR_WORDS = 100_000


@dataclass
class ModelArguments:
    preset: str | None = HfArg(default=None, help="A recipe: small, base or large.", metadata={"choices": PRESETS})
    task: str | None = HfArg(default=None, help="re (the default) or ner.", metadata={"choices": ["re", "ner"]})
    model_type: str | None = HfArg(default=None, help="lan (the default) or aglstm.")
    model_name_or_path: str | None = HfArg(default=None, help="A checkpoint to go on from.")
    config_overrides: str | None = HfArg(default=None, help="Config fields, as in hidden_size=64,dropout=0.2.")
    tokens: str | None = HfArg(
        default=None, help="By default, words for text with spaces.", metadata={"choices": ["characters", "words"]}
    )
    trees: str | None = HfArg(default=None, help="For AGLSTM: a spaCy model that parses, or data, or data:PARSER.")
    lexicon: str | None = HfArg(default=None, help="A word list or jieba user dictionary. By default, jieba's own.")
    word_classes: bool | None = HfArg(default=None, help="Rare words share embeddings by class. On for taggers.")
    min_word_count: int | None = HfArg(default=None, help="Occurrences that earn a word its own embedding.")
    max_seq_length: int | None = HfArg(default=None, help="The most tokens that the model reads at once (256).")
    backbone: str | None = HfArg(default=None, help="An encoder such as BERT, or a checkpoint that has one.")
    backbone_layers: str | None = HfArg(default=None, help="Keep half, even, the first N, or a list: 1,3,5.")
    char_vectors: str | None = HfArg(default=None, help="A word2vec or GloVe file, a spaCy model or an encoder.")
    word_vectors: str | None = HfArg(default=None, help="The same, for the lexicon's words or for word tokens.")
    max_vector_words: int = HfArg(
        default=MAX_VECTOR_WORDS, help="The vectors' first entries that become word tokens too."
    )
    tie_inverse_labels: bool = HfArg(default=True, help="Score both directions together, if labels come in pairs.")


@dataclass
class TeacherArguments:
    teacher: str | None = HfArg(default=None, help="A classifier with the same labels, to learn from.")
    augment: int = HfArg(default=3, help="Altered copies of each training pair for the teacher to label.")
    unlabelled_text: str | None = HfArg(default=None, help="Raw text, in which known names make pairs to label.")
    unlabelled_file: str | None = HfArg(default=None, help="Pairs to label, in any readable format.")
    max_unlabelled_pairs: int = HfArg(default=100_000, help="The most that are drawn from these two.")
    match_states: float = HfArg(default=1.0, help="The weight of matching the teacher's hidden states.")
    teacher_cache: str | None = HfArg(default=None, help="A folder that keeps the teacher's outputs for later runs.")


@dataclass
class DataArguments(ReadOptions):
    dataset_name: str | None = HfArg(default=None, help="finre, sanwen, semeval, sample, or a data set on the Hub.")
    data_dir: str | None = HfArg(default=None, help="A local copy of finre, sanwen or semeval.")
    train_file: str | None = HfArg(default=None, help="Training data, in any readable format.")
    validation_file: str | None = HfArg(default=None, help="By default, a part of the training data is split off.")
    test_file: str | None = HfArg(default=None, help="The data for --do_predict, with or without labels.")
    data_credit: str | None = HfArg(default=None, help="For the card: your data's name, authors and licence.")
    validation_fraction: float = HfArg(default=0.1, help="The share that is split off.")
    drop_shared_sentences: bool = HfArg(default=False, help="Leave out training rows with validation or test text.")
    max_train_samples: int | None = HfArg(default=None, help="Train on the first rows only.")
    max_eval_samples: int | None = HfArg(default=None, help="Validate on the first rows only.")
    max_predict_samples: int | None = HfArg(default=None, help="Predict the first test rows only.")
    swap_mentions: float = HfArg(default=0.0, help="The share of a tagger's entities that train under another name.")
    max_negative_ratio: float = HfArg(default=6, help="Unrelated rows an epoch for each related one; 0 takes all.")


@dataclass
class RunArguments(TrainingArguments):
    """`TrainingArguments` with defaults for small models that learn from scratch."""

    overwrite_output_dir: bool = HfArg(default=False, help="Replace the run in --output_dir.")
    average_weights: bool = HfArg(default=True, help="Validate and keep a running average of the weights.")
    num_train_epochs: float = HfArg(default=0, help="By default 12, or 4 with a backbone; more on little data.")
    per_device_train_batch_size: int = HfArg(default=0, help="Rows in a batch: 64, or 32 for a tagger or a backbone.")
    per_device_eval_batch_size: int = HfArg(default=0, help="Rows in an evaluation batch. By default, by length.")
    learning_rate: float | None = HfArg(default=None, help="The peak learning rate: 3e-3, or 5e-4 above a backbone.")
    backbone_learning_rate: float = HfArg(default=5e-5, help="The backbone's own peak learning rate.")
    frozen_layers: int = HfArg(default=0, help="The backbone's first layers that do not train, which saves time.")
    layer_decay: float = HfArg(default=1.0, help="Each backbone layer's learning rate, as a share of the next one's.")
    adversarial: float = HfArg(default=0.0, help="Learn each batch again with its embeddings pushed by this share.")
    warmup_steps: float = HfArg(default=0.05, help="Steps of warm-up or, below 1, their share.")
    weight_decay: float = HfArg(default=0.01, help="AdamW's weight decay.")
    bf16: bool | None = HfArg(default=None, help="Train in bfloat16. By default, where it is faster.")
    logging_steps: float = HfArg(default=0.02, help="Steps between logs of the loss or, below 1, their share.")
    eval_strategy: IntervalStrategy | str | None = HfArg(default=None, help="When to validate. By default, each epoch.")
    eval_steps: float | None = HfArg(default=None, help="Steps between validations or, below 1, their share.")
    save_steps: float = HfArg(default=500, help="Steps between saves, under --save_strategy steps.")
    save_strategy: SaveStrategy | str | None = HfArg(default=None, help="When to save. By default, at each validation.")
    save_total_limit: int | None = HfArg(default=None, help="Checkpoints to keep. By default, none outlives the run.")
    metric_for_best_model: str | None = HfArg(default=None, help="What picks the model to keep: official_f1, else f1.")
    use_cpu: bool = HfArg(default=False, help="Stay on the CPU although there is a GPU.")
    disable_tqdm: bool = HfArg(default=False, help="Draw no progress bar.")
    load_best_model_at_end: bool | None = HfArg(default=None, help="Keep the best checkpoint, not the last (true).")

    def __post_init__(self) -> None:
        if self.eval_strategy is None:
            self.eval_strategy = "steps" if self.eval_steps or self.save_strategy == "steps" else "epoch"
        validates = self.eval_strategy != "no"
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = validates
        if self.eval_strategy == "steps" and self.save_strategy == "steps":
            self.eval_steps = self.eval_steps or self.save_steps
        # The best model comes from a checkpoint, so each validation saves one. None outlives the run unasked.
        if self.save_strategy is None or (self.save_strategy == "no" and self.load_best_model_at_end):
            self.save_strategy = self.eval_strategy if validates else "epoch"
            self.save_steps = self.eval_steps or self.logging_steps
        self.metric_for_best_model = (self.metric_for_best_model or "f1").removeprefix("eval_") if validates else None
        self.remove_unused_columns = False  # the collators read the text
        on_gpu = torch.cuda.is_available() and not self.use_cpu
        if self.bf16 is None:
            self.bf16 = on_gpu and not self.fp16 and is_torch_bf16_gpu_available()
        if not torch.accelerator.is_available():
            self.use_cpu, self.dataloader_pin_memory = True, False
        super().__post_init__()


class Arguments(NamedTuple):
    model: ModelArguments
    data: DataArguments
    run: RunArguments
    teaching: TeacherArguments
    given: dict[str, Any]  # the flags that differ from their defaults
    public_names: dict[str, str | None]  # of the pretrained parts, as the run found them; None for a local path
