"""JSON Lines, JSON arrays and indented JSON objects, streamed."""

import ast
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from ..errors import InputError
from .decoding import numbered_lines, read_piece
from .limits import MAX_LINE_LENGTH
from .record import Record, brief

JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*[{\]])""")
ARRAY_OR_INDENTED_START = re.compile(r"\s*(\[|\{[ \t]*[\r\n])")
BETWEEN_ITEMS = re.compile(r"[\s,]*")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
CHUNK_SIZE = 1 << 16
DECODER = json.JSONDecoder(strict=False)  # a raw tab inside a string is unambiguous


def looks_like_json(name: str, opening: str) -> bool:
    return name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(JSON_START.match(opening))


def json_records(text: IO[str], name: str, opening: str) -> Iterator[Record]:
    if ARRAY_OR_INDENTED_START.match(opening):
        return _items(text, name)
    return (_parse_line(f"{name}:{number}", line) for number, line in numbered_lines(text, name) if line.strip())


def _parse_line(source: str, line: str) -> Record:
    line = line.strip().removesuffix(",")
    try:
        # OpenNRE reads its lines as Python literals, so some of its files have single quotes.
        return _record(source, ast.literal_eval(line) if line.startswith("{'") else DECODER.decode(line), line)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        return Record(source, {}, _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON, or cut off: {error.msg.removesuffix(' at').removesuffix(' starting').lower()}"
    return "not valid JSON, or nested too deeply"


def _record(source: str, value: Any, written: str) -> Record:
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        return Record(source, {}, f"expected a JSON object, not {brief(value)}")
    if ESCAPED_SURROGATE.search(written):
        try:
            json.dumps(value, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            return Record(source, {}, "a string holds half of a surrogate pair, which is no character")
    return Record(source, value)


def _items(text: IO[str], name: str) -> Iterator[Record]:
    """The items of arrays, or objects that follow one another. Past a syntax error nothing can be trusted."""
    buffer, position, line, in_array, exhausted = "", 0, 1, False, False

    def advance(end: int) -> None:
        nonlocal position, line
        line += buffer.count("\n", position, end)
        position = end

    while True:
        advance(BETWEEN_ITEMS.match(buffer, position).end())  # type: ignore[union-attr]
        if buffer.startswith("]" if in_array else "[", position):
            in_array = not in_array
            advance(position + 1)
            continue
        if exhausted and position == len(buffer):
            if in_array:
                raise InputError(f"{name}:{line}: the JSON array is cut off before its closing bracket")
            return
        try:
            value, end = DECODER.raw_decode(buffer, position)
        except (ValueError, RecursionError) as error:
            pending = buffer[position:]
            if exhausted or len(pending) > MAX_LINE_LENGTH:
                line += buffer.count("\n", position, getattr(error, "pos", position))
                too_long = "" if exhausted else f" (or an item is over the limit of {MAX_LINE_LENGTH:,} characters)"
                raise InputError(f"{name}:{line}: {_cause(error)}{too_long}") from None
            # Doubling keeps the time linear when one item needs many reads.
            more = read_piece(text, name, line + pending.count("\n"), max(CHUNK_SIZE, len(pending)))
            buffer, position, exhausted = pending + more, 0, not more
        else:
            yield _record(f"{name}:{line}", value, buffer[position:end])
            advance(end)
