"""The example in a record that holds one text and one pair of entities."""

from typing import Any, NamedTuple

from ..tokenization.mention_finding import Span, check_span, find_pair
from .example import Example, Mention
from .record import as_list, as_offset, as_text, brief
from .tokens import join_tokens
from .trees import read_tree


class _Entity(NamedTuple):
    name: str
    start: int | None
    end: int | None
    type: str | None


def read_example(values: dict[str, Any]) -> Example:
    """`values` are keyed by role. A ValueError says why they make no example."""
    head, tail = _read_entity(values, "head"), _read_entity(values, "tail")
    if "text" in values:
        text = values["text"] if isinstance(values["text"], str) else as_text(values["text"], "the text")
        if not text.strip():
            raise ValueError("the text is empty")
        if text[0].isspace() and all(_counts_from_first_word(entity, text) for entity in (head, tail)):
            text = text.strip()
        places = _place(head, text, "head"), _place(tail, text, "tail")
    else:
        text, token_spans = join_tokens([as_text(token, "a token") for token in as_list(values["tokens"], "tokens")])
        places = _place_in_tokens(head, text, token_spans, "head"), _place_in_tokens(tail, text, token_spans, "tail")
    (head_start, head_end), (tail_start, tail_end) = find_pair(text, *places)
    return Example(
        text,
        Mention(text[head_start:head_end], head_start, head_end, head.type),
        Mention(text[tail_start:tail_end], tail_start, tail_end, tail.type),
        as_text(values.get("relation"), "the relation") or None,
        read_tree(values, text) if "tree" in values or "heads" in values else None,
    )


def _read_entity(values: dict[str, Any], role: str) -> _Entity:
    name, kind = values.get(role), values.get(f"{role}_type")
    start, end, span = values.get(f"{role}_start"), values.get(f"{role}_end"), values.get(f"{role}_span")
    if isinstance(name, dict):
        start, end, span = name.get("start", start), name.get("end", end), name.get("pos", span)
        kind, name = name.get("type", kind), name.get("text", name.get("name"))
    elif isinstance(name, list | tuple):
        name, span = None, name
    if span:
        offsets = as_list(span, f"the {role}'s position")
        if len(offsets) != 2:
            raise ValueError(f"the {role}'s position should be [start, end], not {brief(span)}")
        start, end = offsets
    return _Entity(
        as_text(name, f"the {role}"),
        as_offset(start, f"the {role}'s start"),
        as_offset(end, f"the {role}'s end"),
        as_text(kind, f"the {role}'s type") or None,
    )


def _counts_from_first_word(entity: _Entity, text: str) -> bool:
    """Whether the offset shows that the spaces before the text are padding, added after it was measured."""
    if entity.start is None or text.startswith(entity.name, entity.start):
        return False
    return text.lstrip().startswith(entity.name, entity.start)


def _place(entity: _Entity, text: str, role: str) -> str | Span:
    if not entity.name and (entity.start is None or entity.end is None):
        raise ValueError(f"the {role} is empty")
    if entity.start is None and entity.end is None:
        return entity.name
    start = entity.start if entity.start is not None else (entity.end or 0) - len(entity.name)
    end = entity.end if entity.end is not None else start + len(entity.name)
    if entity.name and text[start:end].strip() != entity.name:
        found = brief(text[start:end])
        raise ValueError(f"the {role} is {brief(entity.name)}, but the text at offsets {start} to {end} is {found}")
    return check_span(text, (start, end))


def _place_in_tokens(entity: _Entity, text: str, token_spans: list[Span], role: str) -> str | Span:
    if entity.start is None or entity.end is None:
        return _place(entity._replace(start=None, end=None), text, role)
    if not 0 <= entity.start < entity.end <= len(token_spans):
        raise ValueError(f"the {role}'s position {entity.start} to {entity.end} is outside {len(token_spans)} tokens")
    start, end = token_spans[entity.start][0], token_spans[entity.end - 1][1]
    # OpenNRE's sets write names in lower case and with their own spacing.
    if entity.name and "".join(entity.name.casefold().split()) != "".join(text[start:end].casefold().split()):
        raise ValueError(f"the {role} is {brief(entity.name)}, but its tokens are {brief(text[start:end])}")
    return start, end
