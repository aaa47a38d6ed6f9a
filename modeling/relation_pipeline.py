"""`pipeline("relation-classification")`."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from .batched_pipeline import BatchedPipeline
from .relation_decisions import ranked_labels

Span = tuple[int, int]
Pair = tuple[str, Span, Span, Any]  # the last is the dependency tree, or None


class RelationClassificationPipeline(BatchedPipeline):
    """Takes `{"text", "head", "tail"}`. An entity is a name, `(start, end)` or `{"start", "end"}`.

    A model that was trained on its data's dependency trees also needs `"tree"`: `[start, end, head]` for each word.

    Gives `{"label", "score", "head", "tail"}`, where an entity is `{"text", "start", "end"}`. With `top_k`, gives a
    list of these, best first; `top_k=None` lists every label. A multi-label model's single result also has
    `labels`: each relation that reaches its threshold, with its score.
    """

    call_options = ("top_k",)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if "top_k" not in options:
            return {}, {}, {}
        top_k, labels = options["top_k"], self.model.config.num_labels
        if top_k is not None and top_k < 1:
            raise ValueError(f"top_k must be at least 1, not {top_k}")
        return {}, {}, {"top_k": min(top_k or labels, labels)}

    def run_chunk(self, inputs: list[Any], position: int, batch_size: int | None, options: dict[str, Any]) -> list[Any]:
        pairs = []
        for index, row in enumerate(inputs, position):
            try:
                pairs.append(self._find_pair(row))
            except (ValueError, TypeError) as error:
                raise ValueError(f"input {index}: {error}") from None
        return self.run_sorted(pairs, sort_keys(pairs), batch_size, **options)

    def classify(self, pairs: list[Pair]) -> list[dict[str, Any]]:
        """The label and score of pairs whose spans are already found and checked."""
        pairs = [(text, head, tail, self._tree(text, tree)) for text, head, tail, tree in pairs]
        return self.run_sorted(pairs, sort_keys(pairs), self._batch_size, with_mentions=False)

    def logits(self, pairs: list[Pair]) -> Tensor:
        """`[pairs, labels]`."""
        logits = torch.empty(len(pairs), self.model.config.num_labels)
        for batch in self.sorted_batches(sort_keys(pairs), self._batch_size):
            logits[batch] = self.forward(self.preprocess([pairs[index] for index in batch])).float()
        return logits

    def cpu_batch_tokens(self) -> int:
        # A pair's two directions share their states, and without a backbone a batch's fixed cost is what counts.
        return super().cpu_batch_tokens() * (1 if self.model.config.encoder_config else 2)

    def _find_pair(self, row: Any) -> Pair:
        if not isinstance(row, Mapping) or not isinstance(row.get("text"), str) or not {"head", "tail"} <= row.keys():
            raise ValueError('expected {"text": …, "head": …, "tail": …}')
        text = row["text"]
        head, tail = _name_or_span(text, row["head"]), _name_or_span(text, row["tail"])
        if not (_is_span_of(text, head) and _is_span_of(text, tail)):
            head, tail = self.tokenizer.find_pair(text, head, tail)
        return text, head, tail, self._tree(text, row.get("tree"))

    def _tree(self, text: str, given: Any) -> Any:
        # A model with a parser of its own would do worse on another's trees.
        # An earlier release's tokenizer, loaded from a checkpoint's own code, knows no trees.
        needed = getattr(self.tokenizer, "needs_given_trees", False)
        return self.tokenizer.trees([text], [given])[0] if needed else None

    def preprocess(self, pairs: list[Pair]) -> Any:
        return encode_pairs(self.tokenizer, pairs)

    def _forward(self, model_inputs: Any) -> Tensor:
        return self.model(**model_inputs, return_dict=True).logits

    def postprocess(
        self, logits: Tensor, pairs: list[Pair], top_k: int | None = None, with_mentions: bool = True
    ) -> list[Any]:
        results: list[Any] = []
        for (text, head, tail, _), ranked in zip(pairs, ranked_labels(logits, self.model.config, top_k), strict=True):
            for result in ranked if with_mentions else ():
                result["head"], result["tail"] = _mention(text, head), _mention(text, tail)
            results.append(ranked if top_k else ranked[0])
        return results


def encode_pairs(tokenizer: Any, pairs: Sequence[Pair]) -> Any:
    texts, heads, tails, trees = zip(*pairs, strict=True)
    return tokenizer(texts, entity_spans=list(zip(heads, tails, strict=True)), trees=trees, return_tensors="pt")


def sort_keys(pairs: Sequence[Pair]) -> list[tuple]:
    """The pairs of a text and the two directions of a pair become neighbours, which lets the model share passes."""
    return [(len(text), text, min(head, tail), max(head, tail)) for text, head, tail, _ in pairs]


def _mention(text: str, span: Span) -> dict[str, Any]:
    return {"text": text[span[0] : span[1]], "start": span[0], "end": span[1]}


def _is_span_of(text: str, entity: str | Span) -> bool:
    return not isinstance(entity, str) and 0 <= entity[0] < entity[1] <= len(text)


def _name_or_span(text: str, entity: Any) -> Any:
    if isinstance(entity, str):
        return entity
    if isinstance(entity, tuple | list) and len(entity) == 2:
        return int(entity[0]), int(entity[1])
    fields = entity if isinstance(entity, Mapping) else {}
    name, start, end = fields.get("text"), fields.get("start"), fields.get("end")
    if start is None and name is not None:
        return name
    if start is None or (end is None and name is None):
        raise ValueError('an entity is a name, (start, end), or an object with "text" or "start" and "end"')
    if end is None:
        end = start + len(name or "")
    if name is not None and text[start:end] != name:
        raise ValueError(f"entity {name!r} is not at offsets ({start}, {end}); {text[start:end]!r} is")
    return int(start), int(end)
