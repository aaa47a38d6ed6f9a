"""brat's standoff format: a text in NAME.txt, and one annotation a line in NAME.ann."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .decoding import Source, numbered_lines, open_text, read_whole
from .document import Document, Relation
from .drift import Quoted, extent, place
from .example import Mention
from .folders import brat_annotations
from .options import ReadOptions
from .record import brief

ANNOTATION = re.compile(r"([TREAMN#]\d\S*|[*#])\s")
FRAGMENT = r"\d{1,18} \d{1,18}"
ENTITY = re.compile(rf"(T\S+)\s+(\S+) ({FRAGMENT}(?:;{FRAGMENT})*)\s(.*)", re.DOTALL)
RELATION = re.compile(r"R\S+\s+(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+)\s*")


class _Entity(NamedTuple):
    source: str
    id: str
    type: str
    span: Quoted


def is_brat(source: Source) -> bool:
    return source != "-" and (Path(source).is_dir() or bool(brat_annotations(source)))


def read_brat(source: Source, options: ReadOptions) -> Iterator[Document]:
    paths = brat_annotations(source)
    if not paths:
        raise InputError(f"{source}: the folder has no brat .ann files; for any other format, name the file")
    for path in paths:
        yield _read_document(path, options)


def _read_document(path: Path, options: ReadOptions) -> Document:
    document = Document(f"{path}:1", "")
    if not path.with_suffix(".txt").is_file():
        document.reject(f"its text, {path.with_suffix('.txt').name}, is missing")
        return document
    document.text = read_whole(path.with_suffix(".txt"), options.encoding)
    entities, links = _read_annotations(document, path, options)
    by_id = _add_entities(document, entities)
    for source, (label, first_role, first, second_role, second) in links:
        head_id, tail_id = (second, first) if (first_role, second_role) == ("Arg2", "Arg1") else (first, second)
        if (head := by_id.get(head_id)) and (tail := by_id.get(tail_id)):
            document.relations.append(Relation(head, tail, label))
            document.sources[document.relations[-1]] = source
        else:
            document.reject(f"the relation refers to {tail_id if head else head_id}, which is missing or bad", source)
    return document


def _read_annotations(
    document: Document, path: Path, options: ReadOptions
) -> tuple[list[_Entity], list[tuple[str, tuple[str, ...]]]]:
    entities: list[_Entity] = []
    links = []
    unfinished = 0  # characters that the last entity's text still lacks
    with open_text(path, options.encoding) as text:
        for number, written in numbered_lines(text, str(path)):
            source, line = f"{path}:{number}", written.rstrip("\r\n")
            if unfinished > 0 and not ANNOTATION.match(line):
                fragments, quote = entities[-1].span
                entities[-1] = entities[-1]._replace(span=Quoted(fragments, f"{quote}\n{line}"))
                unfinished -= len(line) + 1
                continue
            unfinished = 0
            if match := ENTITY.fullmatch(line):
                fragments = [(int(start), int(end)) for start, end in map(str.split, match[3].split(";"))]
                entities.append(_Entity(source, match[1], match[2], Quoted(fragments, match[4])))
                unfinished = sum(end - start + 1 for start, end in fragments) - 1 - len(match[4])
            elif match := RELATION.fullmatch(line):
                links.append((source, match.groups()))
            elif ANNOTATION.match(line) and line[0] not in "TR":
                document.counts["equivalences, events, attributes and notes not read"] += 1
            elif line.strip():
                document.reject(f"not a brat annotation: {brief(line)}", source)
    return entities, links


def _add_entities(document: Document, entities: list[_Entity]) -> dict[str, Mention | None]:
    by_id: dict[str, Mention | None] = {}
    for entity, span in zip(entities, place(document.text, [entity.span for entity in entities]), strict=True):
        start, end = extent(entity.span)
        try:
            if entity.id in by_id:
                raise ValueError(f"{entity.id} is given twice")
            if span is None:
                raise ValueError(
                    f"{entity.id} is {brief(entity.span.quote)}, but the text at offsets {start} to {end} is "
                    f"{brief(document.text[start:end])}, and no one other place fits"
                )
            by_id[entity.id] = mention = document.mention(*span, entity.type)
        except ValueError as error:
            by_id[entity.id] = None
            document.reject(error, entity.source)
            continue
        document.entities.append(mention)
        document.sources[mention] = entity.source
        document.counts["spans moved to their text"] += span != (start, end)
        shift = span[0] - start
        gaps = (document.text[a[1] + shift : b[0] + shift] for a, b in pairwise(sorted(entity.span.fragments)))
        document.counts["spans widened over a gap"] += any(map(str.strip, gaps))
    return by_id
