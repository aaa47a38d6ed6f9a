"""SemEval-2010 Task 8: numbered sentences, and texts that mark their entities with <e1> and <e2>."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .decoding import Line
from .record import Record, brief

logger = logging.getLogger(__name__)

MARKER = re.compile("(</?e[12]>)")
NUMBERED = re.compile(r'(\d+)(?: *\t\s*| +(?="))([^\t]*)')
COMMENT = re.compile(r"comments?\s*(:|$)", re.IGNORECASE)


def is_semeval(opening: Iterable[Line]) -> bool:
    return any(NUMBERED.fullmatch(line.strip()) and MARKER.search(line) for _, line in opening)


def semeval_records(lines: Iterable[Line], name: str) -> Iterator[Record]:
    """A numbered sentence, and then its label and a comment where the file has them."""
    record: Record | None = None
    for number, written in lines:
        line, source = written.strip(), f"{name}:{number}"
        if not line or COMMENT.match(line):
            continue
        sentence = NUMBERED.fullmatch(line)
        if sentence or MARKER.search(line) or (record and "relation" in record.fields):
            if record:
                yield record
            record = _sentence(source, *sentence.groups()) if sentence else _stray(source, line)
        elif record:
            record.fields["relation"] = line.strip('"')  # a spreadsheet quotes a label for its comma
        else:
            logger.info("%s: skipped above the first sentence: %s", source, brief(line))
    if record:
        yield record


def _sentence(source: str, number: str, quoted: str) -> Record:
    if quoted.startswith('"') and not quoted.endswith('"'):
        return Record(source, {"id": number}, "the sentence has no closing quote, so it may be cut off")
    text = quoted[1:-1] if quoted.startswith('"') else quoted
    return without_markers(Record(source, {"id": number, "text": text}))


def _stray(source: str, line: str) -> Record:
    return Record(source, {}, f"expected a number, a tab and a quoted sentence, not {brief(line)}")


def without_markers(record: Record) -> Record:
    """The record with a plain text, and with e1 as its head and e2 as its tail."""
    try:
        return record._replace(fields=record.fields | _marked_pair(record.fields))
    except ValueError as error:
        return record._replace(error=str(error))


def _marked_pair(fields: dict[str, Any]) -> dict[str, Any]:
    first, *rest = MARKER.split(fields["text"])
    markers = rest[::2]
    if sorted(markers) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise ValueError(f"the text needs one <e1>…</e1> and one <e2>…</e2>, but has {brief(' '.join(markers))}")
    text, offsets = first.lstrip(), {}
    for marker, piece in zip(markers, rest[1::2], strict=True):
        offsets[marker] = len(text)
        text += piece if text[-1:].strip() else piece.lstrip()  # a marker that is a token takes a space with it
    pair: dict[str, Any] = {"text": text.rstrip()}
    for role, tag in (("head", "e1"), ("tail", "e2")):
        marked = text[offsets[f"<{tag}>"] : offsets[f"</{tag}>"]]
        name, start = marked.strip(), offsets[f"<{tag}>"] + len(marked) - len(marked.lstrip())
        if not name:
            raise ValueError(f"nothing is between <{tag}> and </{tag}>")
        if "".join(fields.get(role, name).split()) != "".join(name.split()):
            raise ValueError(f"the {role} is {brief(fields[role])}, but <{tag}> marks {brief(name)}")
        pair[role] = {"text": name, "start": start, "end": start + len(name)}
    return pair
