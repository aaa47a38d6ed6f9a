"""What a classifier saw of one pair: the lattice's words, and where the entities attend."""

from typing import Any, NamedTuple

import torch

from ..modeling.relation_decisions import ranked_labels
from ..tokenization.mention_finding import Span
from ..tokenization.text_folding import NUMBER, NUMBER_TOKEN, fold
from ..tokenization.word_matching import FIRST_WORD
from ..training.relation_batches import Pair

_LABELS_SHOWN = 3


class Attention(NamedTuple):
    """Means over the attention heads and the entity's tokens, so each list sums to 1."""

    name: str
    from_head: list[float]
    from_tail: list[float]


class Inspection(NamedTuple):
    """Spans count tokens. Each lane holds words that do not overlap."""

    tokens: list[str]
    head: Span
    tail: Span
    word_lanes: list[list[Span]]
    attentions: list[Attention]
    labels: list[tuple[str, float]]


def inspect_pair(pipe: Any, pair: Pair) -> Inspection:
    """The pair's sentence must fit the model, as those of `Extractor` do."""
    tokenizer, config = pipe.tokenizer, pipe.model.config
    inputs = tokenizer(pair.text, entity_spans=[pair.head, pair.tail], return_offsets_mapping=True, return_tensors="pt")
    tokens = [pair.text[start:end] for start, end in inputs.pop("offset_mapping")[0].tolist()]
    head, tail = map(tuple, inputs["entity_positions"][0].tolist())
    words = _matched_words(tokenizer, pair.text, inputs["word_set_ids"][0].flatten(1).tolist())
    with torch.inference_mode():
        output = pipe.model(**inputs.to(pipe.device), output_attentions=True, return_dict=True)
    attentions = []
    for layer, weights in enumerate(output.attentions, 0 if config.use_lattice else 1):
        name = "Graph" if config.model_type == "aglstm" else f"Self-lattice {layer}" if layer else "Cross-lattice"
        attentions.append(Attention(name, *(weights[0, :, slice(*x)].mean((0, 1)).tolist() for x in (head, tail))))
    [best] = ranked_labels(output.logits, config, min(_LABELS_SHOWN, config.num_labels))
    labels = [(result["label"], result["score"]) for result in best]
    return Inspection(tokens, head, tail, _lanes(words) if config.use_lattice else [], attentions, labels)


def _matched_words(tokenizer: Any, text: str, ids_by_token: list[list[int]]) -> set[Span]:
    """A full set drops its rarest words, so a word may be left in the sets of only some of its tokens."""
    folded, spans = fold(text, tokenizer.vocabulary.folding).tokens, set()
    for position, ids in enumerate(ids_by_token):
        for word in (tokenizer.words[x].replace(NUMBER_TOKEN, NUMBER) for x in ids if x >= FIRST_WORD):
            starts = range(max(position - len(word) + 1, 0), position + 1)
            spans |= {(start, start + len(word)) for start in starts if folded.startswith(word, start)}
    return spans


def _lanes(words: set[Span]) -> list[list[Span]]:
    """Longer words take the upper lanes."""
    lanes: list[list[Span]] = []
    for start, end in sorted(words, key=lambda span: (span[0] - span[1], span[0])):
        free = (lane for lane in lanes if all(past <= start or end <= first for first, past in lane))
        if (lane := next(free, None)) is None:
            lanes.append(lane := [])
        lane.append((start, end))
    return [sorted(lane) for lane in lanes]
