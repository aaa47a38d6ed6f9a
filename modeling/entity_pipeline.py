"""`pipeline("entity-recognition")`."""

from typing import Any

from .batched_pipeline import BatchedPipeline
from .tag_scheme import spans_of_tags

Piece = tuple[str, int]  # a text no longer than the model takes, and its offset in the caller's text


class EntityRecognitionPipeline(BatchedPipeline):
    """Takes a text of any length. Gives a list of `{"text", "start", "end", "type", "score"}`, by the CRF's best path.

    The score is the probability, over all paths, of the entity's least certain tag.
    """

    call_options = ("aggregation_strategy",)  # as scripts for the standard pipeline pass it; spans are always whole

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def run_chunk(self, inputs: list[Any], position: int, batch_size: int | None, options: dict[str, Any]) -> list[Any]:
        pieces, owners = [], []
        for index, text in enumerate(inputs):
            if not isinstance(text, str):
                raise ValueError(f"input {position + index}: expected a text, not {type(text).__name__}")
            for start, end in self.tokenizer.pieces(text):
                pieces.append((text[start:end], start))
                owners.append(index)
        found = self.run_sorted(pieces, [(len(text),) for text, _ in pieces], batch_size)
        results: list[list[dict[str, Any]]] = [[] for _ in inputs]
        for owner, entities in zip(owners, found, strict=True):
            results[owner] += entities
        return results

    def preprocess(self, pieces: list[Piece]) -> Any:
        return self.tokenizer([text for text, _ in pieces], return_offsets_mapping=True, return_tensors="pt")

    def _forward(self, model_inputs: Any) -> tuple[Any, ...]:
        offsets, mask = model_inputs.pop("offset_mapping"), model_inputs["attention_mask"].bool()
        output = self.model(**model_inputs, return_dict=True)
        certainty = self.model.crf.marginals(output.logits, mask).gather(-1, output.tags.clamp(min=0)[..., None])
        return output.tags, certainty[..., 0], offsets

    def postprocess(self, outputs: tuple[Any, ...], pieces: list[Piece]) -> list[list[dict[str, Any]]]:
        names, results = self.model.config.id2label, []
        for (text, shift), tags, certainty, offsets in zip(pieces, *(x.tolist() for x in outputs), strict=True):
            entities = []
            for first, past, entity_type in spans_of_tags(names[tag] for tag in tags if tag >= 0):
                covered = text[offsets[first][0] : offsets[past - 1][1]]
                if name := covered.strip():
                    start = shift + offsets[first][0] + covered.index(name)
                    entity = {"text": name, "start": start, "end": start + len(name), "type": entity_type}
                    entities.append(entity | {"score": min(certainty[first:past])})
            results.append(entities)
        return results
