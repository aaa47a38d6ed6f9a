"""The Hugging Face tokenizer: character ids, BMES word sets and entity positions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import BatchEncoding, PreTrainedTokenizer

from .dependency_trees import Tree, check_tree, comes_with_data, parse
from .entity_window import cut_to_window, token_span
from .lattice_vocabulary import VOCABULARY_FILE, Vocabulary
from .mention_finding import Span, check_span, find_pair
from .sentence_splitting import sentence_spans
from .text_folding import NUMBER, NUMBER_TOKEN, FoldedText
from .token_arrays import UNKNOWN_ID, TokenArrays, offset_array, tree_array
from .word_matching import FIRST_WORD
from .word_pieces import NO_PIECE, PIECES_FILE, WordPieces
from .word_splitting import split_words

_CHARACTERS_A_WORD = 10  # more than prose has
WORD_SET_KEYS = ("word_set_ids", "word_set_weights")


def _is_two_spans(pair: Any) -> bool:
    return len(pair) == 2 and all(hasattr(span, "__len__") and len(span) == 2 for span in pair)


def _shown(token: str) -> str:
    return NUMBER_TOKEN if token == NUMBER else token


class LatticeTokenizer(PreTrainedTokenizer):
    """Call it with `text` and, for relations, `entity_spans=[head, tail]`: code points, end exclusive.

    It gives `input_ids` and `attention_mask` `[length]`, `word_set_ids` and `word_set_weights` `[length, 4, k]`, and
    `entity_positions` `[2, 2]`: the head's and the tail's start and end in tokens. For a backbone it also gives
    `piece_ids` `[pieces]` and `piece_spans` `[length, 2]`: the pieces that cover each token. For a model that reads
    dependency trees it gives `tree_links` `[length, 3]`, from `trees` or else from its own parser.
    """

    vocab_files_names = {"vocab_file": VOCABULARY_FILE, "pieces_file": PIECES_FILE}
    model_input_names = ["input_ids", "attention_mask", *WORD_SET_KEYS, "entity_positions"]
    _auto_class = "AutoTokenizer"
    find_pair = staticmethod(find_pair)

    def __init__(
        self,
        vocab_file: str | None = None,
        vocabulary: Vocabulary | None = None,
        max_word_set_size: int = 4,
        pieces_file: str | None = None,
        word_pieces: WordPieces | None = None,
        max_pieces: int | None = None,
        tree_source: str | None = None,
        **kwargs: Any,
    ) -> None:
        if vocabulary is None:
            if vocab_file is None:
                raise ValueError(f"{kwargs.get('name_or_path', 'tokenizer')}: the lexicon {VOCABULARY_FILE} is missing")
            vocabulary = Vocabulary.from_file(vocab_file)
        self.vocabulary, self.max_word_set_size = vocabulary, max_word_set_size
        self.word_pieces = WordPieces.from_file(pieces_file) if pieces_file else word_pieces
        self.max_pieces, self.tree_source = max_pieces, tree_source
        self.words = ["[PAD]", "none", *(word.replace(NUMBER, NUMBER_TOKEN) for word in vocabulary.words)]
        self._tokens = ["[PAD]", "[UNK]", *map(_shown, vocabulary.tokens)]
        self._token_ids = {token: index for index, token in enumerate(self._tokens)}
        self._arrays = TokenArrays(vocabulary, max_word_set_size)
        defaults = {"pad_token": "[PAD]", "unk_token": "[UNK]", "model_max_length": 256}
        saved = {"max_word_set_size": max_word_set_size, "max_pieces": max_pieces, "tree_source": tree_source}
        super().__init__(**saved, **(defaults | kwargs))

    @property
    def by_word(self) -> bool:
        return self.vocabulary.word_tokens is not None

    @property
    def longest_sentence(self) -> int:
        """In characters: where running text that has no stop is cut."""
        return self.model_max_length * (_CHARACTERS_A_WORD if self.by_word else 1)

    @property
    def needs_given_trees(self) -> bool:
        """Whether the model reads trees that this tokenizer cannot make."""
        return self.tree_source is not None and comes_with_data(self.tree_source)

    @property
    def vocab_size(self) -> int:
        return len(self._tokens)

    @property
    def word_vocab_size(self) -> int:
        return FIRST_WORD + len(self.vocabulary.words)

    def get_vocab(self) -> dict[str, int]:
        return dict(self._token_ids)

    def add_tokens(self, *args: Any, **kwargs: Any) -> int:
        raise NotImplementedError("lattice_re.build_tokenizer or build_word_tokenizer, with base=…, adds new tokens")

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
        return [*map(_shown, self.vocabulary.split(text).tokens)]

    def pieces(self, text: str) -> list[Span]:
        """The whole text if the model takes it at once, else its sentences, each cut to the maximum length."""
        size = self.model_max_length
        if len(self.vocabulary.split(text).tokens if self.by_word else text) <= size:
            return [(0, len(text))] if text.strip() else []
        sentences = list(sentence_spans(text, self.longest_sentence))
        if not self.by_word:
            return sentences
        split = ((start, self.vocabulary.split(text[start:end])) for start, end in sentences)
        return [
            (start + words.starts[first], start + words.ends[first : first + size][-1])
            for start, words in split
            for first in range(0, len(words.tokens), size)
        ]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return (" " if self.by_word else "").join(tokens)

    def _convert_token_to_id(self, token: str) -> int:
        return self._token_ids.get(token, UNKNOWN_ID)

    def _convert_id_to_token(self, index: int) -> str:
        return self._tokens[index]

    def __call__(self, text: str | Sequence[str], *args: Any, **kwargs: Any) -> BatchEncoding:
        if kwargs.get("entity_spans") is not None and kwargs.get("truncation") is None:
            kwargs["truncation"] = True  # safe as a default, because the window holds both entities
        return super().__call__(text, *args, **kwargs)

    def _encode_plus(
        self, text: str | Sequence[str], entity_spans: Any = None, trees: Any = None, **options: Any
    ) -> BatchEncoding:
        if options.get("text_pair") is not None or options.get("is_split_into_words"):
            raise ValueError("LatticeTokenizer takes whole single texts, with entities in entity_spans")
        single = isinstance(text, str)
        texts = [text] if isinstance(text, str) else list(text)
        pairs = [()] * len(texts) if entity_spans is None else [entity_spans] if single else list(entity_spans)
        if len(pairs) != len(texts) or (entity_spans is not None and not all(map(_is_two_spans, pairs))):
            raise ValueError("entity_spans must hold two (start, end) spans for each text: the head's and the tail's")
        max_length = options["max_length"] if options["truncation_strategy"] != "do_not_truncate" else None
        windows, positions = self._cut(texts, pairs, max_length)

        lengths = [len(window.tokens) for window in windows]
        width = self._padded_length(max(lengths, default=0), options)
        arrays = self._arrays(texts, windows, width, self.word_pieces, self.max_pieces)
        if self.tree_source is not None:
            arrays["tree_links"] = tree_array(
                self.trees(texts, [trees] if single else trees), windows, positions, width
            )
        if options.get("return_offsets_mapping"):
            arrays["offset_mapping"] = offset_array(windows, width)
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
        self, texts: list[str], pairs: list[Any], max_length: int | None
    ) -> tuple[list[FoldedText], list[list[list[int]]]]:
        """The tokens that each row keeps, and its entities' positions among them."""
        split = {text: self.vocabulary.split(text) for text in set(texts)}
        windows, positions = [], []
        for text, pair in zip(texts, pairs, strict=True):
            folded = split[text]
            entities = [token_span(folded, check_span(text, span)) for span in pair]
            if self.by_word and [(folded.starts[a], folded.ends[b - 1]) for a, b in entities] != [*map(tuple, pair)]:
                # An entity may be a part of a word.
                folded = split_words(text, self.vocabulary.folding, (edge for span in pair for edge in span))
                entities = [token_span(folded, span) for span in pair]
            if max_length is not None and len(folded.tokens) > max_length:
                folded, entities = cut_to_window(folded, entities, max_length)
            windows.append(folded)
            positions.append([list(entity) for entity in entities])
        return windows, positions

    def trees(self, texts: Sequence[str], given: Sequence[Any] | None = None) -> list[Tree]:
        """Each text's `given` tree, checked, or else the one that the model's parser makes."""
        assert self.tree_source is not None
        rows = list(zip(texts, [None] * len(texts) if given is None else given, strict=True))
        missing = list(dict.fromkeys(text for text, tree in rows if tree is None))
        if missing and self.needs_given_trees:
            parser = self.tree_source.partition(":")[2] or "the parser that made those of its training data"
            raise ValueError(f"this model reads dependency trees, and the text has none: add one from {parser}")
        parsed = dict(zip(missing, parse(self.tree_source, missing), strict=True)) if missing else {}
        return [parsed[text] if tree is None else check_tree(text, tree) for text, tree in rows]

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
        for key in WORD_SET_KEYS:
            rows = [np.asarray(row) for row in columns[key]]
            size = max(row.shape[-1] for row in rows)
            columns[key] = [
                np.pad(row, [(0, 0)] * (row.ndim - 1) + [(0, size - row.shape[-1])]).tolist() for row in rows
            ]
        if "tree_links" in columns:
            columns["tree_links"] = [np.asarray(row).tolist() for row in columns["tree_links"]]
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
        for key in {*WORD_SET_KEYS, "piece_spans", "tree_links", "offset_mapping"} & set(padded):
            filler = np.zeros_like(padded[key][0]).tolist()
            padded[key] = padded[key] + [filler] * (len(padded["input_ids"]) - len(padded[key]))
        return padded
