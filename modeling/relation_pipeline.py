"""`pipeline("relation-classification")`."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from .batched_pipeline import BatchedPipeline

Span = tuple[int, int]
Pair = tuple[str, Span, Span]


class RelationClassificationPipeline(BatchedPipeline):
    """Takes `{"text", "head", "tail"}`. An entity is a name, `(start, end)` or `{"start", "end"}`.

    Gives `{"label", "score", "head", "tail"}`, where an entity is `{"text", "start", "end"}`. With `top_k`, gives a
    list of these, best first; `top_k=None` lists every label.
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
        # The two directions of a pair become neighbours, which lets the model encode them once.
        keys = [(len(text), text, min(head, tail), max(head, tail)) for text, head, tail in pairs]
        return self.run_sorted(pairs, keys, batch_size, **options)

    def _find_pair(self, row: Any) -> Pair:
        if not isinstance(row, Mapping) or not isinstance(row.get("text"), str) or not {"head", "tail"} <= row.keys():
            raise ValueError('expected {"text": …, "head": …, "tail": …}')
        text = row["text"]
        return text, *self.tokenizer.find_pair(text, _name_or_span(text, row["head"]), _name_or_span(text, row["tail"]))

    def preprocess(self, pairs: list[Pair]) -> Any:
        return self.tokenizer(
            [pair[0] for pair in pairs], entity_spans=[pair[1:] for pair in pairs], return_tensors="pt"
        )

    def _forward(self, model_inputs: Any) -> Tensor:
        return self.model(**model_inputs, return_dict=True).logits

    def postprocess(self, logits: Tensor, pairs: list[Pair], top_k: int | None = None) -> list[Any]:
        names = self.model.config.id2label
        best = logits.float().softmax(-1).topk(top_k or 1)
        results = []
        for (text, head, tail), scores, labels in zip(pairs, best.values.tolist(), best.indices.tolist(), strict=True):
            ranked = [
                {"label": names[label], "score": score, "head": _mention(text, head), "tail": _mention(text, tail)}
                for label, score in zip(labels, scores, strict=True)
            ]
            results.append(ranked if top_k else ranked[0])
        return results


def _mention(text: str, span: Span) -> dict[str, Any]:
    return {"text": text[span[0] : span[1]], "start": span[0], "end": span[1]}


def _name_or_span(text: str, entity: Any) -> str | Span:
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
