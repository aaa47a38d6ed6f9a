"""The Hugging Face tokenizer: character ids, BMES word sets and entity positions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer

from .entity_window import position_in_window, token_span, window
from .lattice_vocabulary import VOCABULARY_FILE, Vocabulary
from .mention_finding import Span, check_span, find_pair
from .sentence_splitting import sentence_spans
from .text_folding import NUMBER, NUMBER_TOKEN, fold
from .word_matching import FIRST_WORD, PAST_END, WordSets, code_points
from .word_pieces import NO_PIECE, PIECES_FILE, WordPieces

PAD_ID, UNKNOWN_ID = 0, 1
_WORD_SET_KEYS = ("word_set_ids", "word_set_weights")


def _is_two_spans(pair: Any) -> bool:
    return len(pair) == 2 and all(hasattr(span, "__len__") and len(span) == 2 for span in pair)


class LatticeTokenizer(PreTrainedTokenizer):
    """Call it with `text` and, for relations, `entity_spans=[head, tail]`: code points, end exclusive.

    It gives `input_ids` and `attention_mask` `[length]`, `word_set_ids` and `word_set_weights` `[length, 4, k]`, and
    `entity_positions` `[2, 2]`: the head's and the tail's start and end in tokens. For a backbone it also gives
    `piece_ids` `[pieces]` and `piece_spans` `[length, 2]`: the pieces that cover each token.
    """

    vocab_files_names = {"vocab_file": VOCABULARY_FILE, "pieces_file": PIECES_FILE}
    model_input_names = ["input_ids", "attention_mask", *_WORD_SET_KEYS, "entity_positions"]
    _auto_class = "AutoTokenizer"
    find_pair = staticmethod(find_pair)

    def __init__(
        self,
        vocab_file: str | None = None,
        vocabulary: Vocabulary | None = None,
        max_word_set_size: int = 4,
        pieces_file: str | None = None,
        word_pieces: WordPieces | None = None,
        **kwargs: Any,
    ) -> None:
        if vocabulary is None:
            if vocab_file is None:
                raise ValueError(f"{kwargs.get('name_or_path', 'tokenizer')}: the lexicon {VOCABULARY_FILE} is missing")
            vocabulary = Vocabulary.from_file(vocab_file)
        self.vocabulary, self.max_word_set_size = vocabulary, max_word_set_size
        self.word_pieces = WordPieces.from_file(pieces_file) if pieces_file else word_pieces
        self.words = ["[PAD]", "none", *(word.replace(NUMBER, NUMBER_TOKEN) for word in vocabulary.words)]
        self._tokens = ["[PAD]", "[UNK]", *(char.replace(NUMBER, NUMBER_TOKEN) for char in vocabulary.characters)]
        self._token_ids = {token: index for index, token in enumerate(self._tokens)}
        self._word_sets = WordSets(vocabulary, max_word_set_size)
        codes = [ord(char) for char in vocabulary.characters]
        self._id_of_code = np.full(max(codes, default=0) + 2, UNKNOWN_ID, dtype=np.int32)
        self._id_of_code[codes] = np.arange(len(codes)) + UNKNOWN_ID + 1
        defaults = {"pad_token": "[PAD]", "unk_token": "[UNK]", "model_max_length": 256}
        super().__init__(max_word_set_size=max_word_set_size, **(defaults | kwargs))

    @property
    def vocab_size(self) -> int:
        return len(self._tokens)

    @property
    def word_vocab_size(self) -> int:
        return FIRST_WORD + len(self.vocabulary.words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._token_ids)

    def add_tokens(self, *args: Any, **kwargs: Any) -> int:
        raise NotImplementedError("a token is one character; lattice_re.build_tokenizer(texts, base=…) adds new ones")

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        prefix = f"{filename_prefix}-" if filename_prefix else ""
        lexicon, pieces = (Path(save_directory, prefix + name) for name in (VOCABULARY_FILE, PIECES_FILE))
        lexicon.write_text(self.vocabulary.to_json(), encoding="utf-8", newline="")
        if self.word_pieces is None:
            pieces.unlink(missing_ok=True)  # that of a model which this one replaces
            return (str(lexicon),)
        pieces.write_bytes(self.word_pieces.to_bytes())
        return str(lexicon), str(pieces)

    def is_saved_in(self, directory: str | Path) -> bool:
        paths = (Path(directory, name) for name in (VOCABULARY_FILE, PIECES_FILE))
        saved = [path.read_bytes() if path.is_file() else None for path in paths]
        return saved == [self.vocabulary.to_json().encode(), self.word_pieces and self.word_pieces.to_bytes()]

    def tokenize(self, text: str, **kwargs: Any) -> list[str]:
        return [char.replace(NUMBER, NUMBER_TOKEN) for char in fold(text, self.vocabulary.folding).tokens]

    def pieces(self, text: str) -> list[Span]:
        """The whole text if the model takes it at once, else its sentences, each cut to the maximum length."""
        if len(text) > self.model_max_length:
            return list(sentence_spans(text, self.model_max_length))
        return [(0, len(text))] if text.strip() else []

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return "".join(tokens)

    def _convert_token_to_id(self, token: str) -> int:
        return self._token_ids.get(token, UNKNOWN_ID)

    def _convert_id_to_token(self, index: int) -> str:
        return self._tokens[index]

    def __call__(self, text: str | Sequence[str], *args: Any, **kwargs: Any) -> BatchEncoding:
        if kwargs.get("entity_spans") is not None and kwargs.get("truncation") is None:
            kwargs["truncation"] = True  # safe as a default, because the window holds both entities
        return super().__call__(text, *args, **kwargs)

    def _encode_plus(self, text: str | Sequence[str], entity_spans: Any = None, **options: Any) -> BatchEncoding:
        if options.get("text_pair") is not None or options.get("is_split_into_words"):
            raise ValueError("LatticeTokenizer takes whole single texts, with entities in entity_spans")
        single = isinstance(text, str)
        texts = [text] if isinstance(text, str) else list(text)
        pairs = [()] * len(texts) if entity_spans is None else [entity_spans] if single else list(entity_spans)
        if len(pairs) != len(texts) or (entity_spans is not None and not all(map(_is_two_spans, pairs))):
            raise ValueError("entity_spans must hold two (start, end) spans for each text: the head's and the tail's")
        max_length = options["max_length"] if options["truncation_strategy"] != "do_not_truncate" else None
        windows, positions, offsets = self._cut(texts, pairs, max_length, options.get("return_offsets_mapping", False))

        lengths = [len(tokens) for tokens in windows]
        width = self._padded_length(max(lengths, default=0), options)
        arrays = self._encode_windows(windows, width)
        if offsets:
            arrays["offset_mapping"] = np.stack([np.pad(row, ((0, width - len(row)), (0, 0))) for row in offsets])
        tensor_type = options.get("return_tensors")
        encoding: dict[str, Any] = dict(arrays)
        if tensor_type is None:
            encoding = {key: array.tolist() for key, array in arrays.items()}
            if options["padding_strategy"] == "do_not_pad":
                for key, rows in encoding.items():
                    kept = (arrays[key] != NO_PIECE).sum(1) if key == "piece_ids" else lengths
                    encoding[key] = [row[:n] for row, n in zip(rows, kept, strict=True)]
        if entity_spans is not None:
            encoding["entity_positions"] = np.array(positions) if tensor_type else positions
        if options.get("return_length"):
            encoding["length"] = np.array(lengths) if tensor_type else lengths
        if single and tensor_type is None:
            encoding = {key: rows[0] for key, rows in encoding.items()}
        return BatchEncoding(encoding, tensor_type=tensor_type)

    def _cut(
        self, texts: list[str], pairs: list[Any], max_length: int | None, with_offsets: bool
    ) -> tuple[list[str], list[list[list[int]]], list[np.ndarray]]:
        """Each row's folded window, its entities' positions there, and its tokens' offsets in the caller's text."""
        folded = {text: fold(text, self.vocabulary.folding) for text in set(texts)}
        windows, positions, offsets = [], [], []
        for text, pair in zip(texts, pairs, strict=True):
            tokens, boundaries = folded[text]
            entities = [token_span(boundaries, check_span(text, span)) for span in pair]
            stretches: list[Span] = [(0, len(tokens))]
            if max_length is not None and len(tokens) > max_length:
                stretches = window(len(tokens), entities, max_length)
                tokens = "".join(tokens[start:end] for start, end in stretches)
                entities = [position_in_window(stretches, entity) for entity in entities]
            windows.append(tokens)
            positions.append([list(entity) for entity in entities])
            if with_offsets:
                edges = (np.array(boundaries[start : end + 1]) for start, end in stretches)
                offsets.append(np.concatenate([np.stack([edge[:-1], edge[1:]], axis=1) for edge in edges]))
        return windows, positions, offsets

    def _encode_windows(self, windows: list[str], width: int) -> dict[str, np.ndarray]:
        # The pairs of one sentence share its matching.
        distinct = {tokens: index for index, tokens in enumerate(dict.fromkeys(windows))}
        codes = code_points(list(distinct), width)
        in_text = codes != PAST_END
        input_ids = np.where(in_text, self._id_of_code.take(codes, mode="clip"), PAD_ID).astype(np.int64)
        lattice = (input_ids, in_text.astype(np.int64), *self._word_sets(codes))
        arrays = dict(zip(self.model_input_names, lattice, strict=False))
        if self.word_pieces is not None:
            arrays["piece_ids"], arrays["piece_spans"] = self.word_pieces(list(distinct), width)
        rows = [distinct[tokens] for tokens in windows]
        return {key: array[rows] for key, array in arrays.items()}

    def _padded_length(self, longest: int, options: Mapping[str, Any]) -> int:
        if (options.get("padding_side") or self.padding_side) != "right":
            raise ValueError("LatticeTokenizer pads on the right only")
        if options["padding_strategy"] == "max_length":
            longest = max(longest, options["max_length"])
        multiple = options.get("pad_to_multiple_of") or 1
        return -(-longest // multiple) * multiple

    def pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        """Pad to one length, and to one size of word set, since rows may come from different calls."""
        if not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {key: [row[key] for row in encoded_inputs] for key in encoded_inputs[0]}
        columns = dict(encoded_inputs)
        for key in _WORD_SET_KEYS:
            rows = [np.asarray(row) for row in columns[key]]
            size = max(row.shape[-1] for row in rows)
            columns[key] = [
                np.pad(row, [(0, 0)] * (row.ndim - 1) + [(0, size - row.shape[-1])]).tolist() for row in rows
            ]
        if "piece_ids" in columns and np.ndim(columns["piece_ids"][0]):
            longest = max(map(len, columns["piece_ids"]))
            columns["piece_ids"] = [
                [*map(int, row)] + [NO_PIECE] * (longest - len(row)) for row in columns["piece_ids"]
            ]
            columns["piece_spans"] = [np.asarray(row).tolist() for row in columns["piece_spans"]]
        return super().pad(columns, *args, **kwargs)

    def _pad(self, encoded_inputs: dict[str, Any], **options: Any) -> dict[str, Any]:
        self._padded_length(0, options)
        padded = super()._pad(encoded_inputs, **options)
        for key in {*_WORD_SET_KEYS, "piece_spans", "offset_mapping"} & set(padded):
            filler = np.zeros_like(padded[key][0]).tolist()
            padded[key] = padded[key] + [filler] * (len(padded["input_ids"]) - len(padded[key]))
        return padded
