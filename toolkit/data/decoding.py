"""Files and standard input, as bytes and as numbered lines of text."""

import io
import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby, islice, takewhile
from os import PathLike
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from ..errors import InputError
from .limits import MAX_LINE_LENGTH

logger = logging.getLogger(__name__)

Source = str | PathLike[str]
Line = tuple[int, str]

ENCODINGS = ["utf_8", "utf_16", "gb18030"]  # much UTF-8 is also valid GB18030, so the first that fits wins
SAMPLE_SIZE = 1 << 16
OPENING_LENGTH = 4096
BYTE_ORDER_MARK = "\ufeff"
CHINESE_READ_AS_UTF8 = re.compile("[\x80-\u07ff]{2,20}|[\u0180-\u07ff]")  # but not a lone accented letter
NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # undecodable bytes arrive as these surrogates


def source_name(source: Source) -> str:
    return "<stdin>" if source == "-" else str(source)


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """A seekable stream. Pipes are copied to a temporary file, since formats are told by looking ahead."""
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = sys.stdin.buffer if source == "-" else stack.enter_context(Path(source).open("rb"))
        except OSError as error:
            raise InputError(f"{source}: {str(error.strerror).lower()}") from None
        if source == "-" or not stream.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = copy
        yield stream


def decode(stream: IO[bytes], name: str, encoding: str | None = None) -> IO[str]:
    """The stream as text with its line ends kept. Read it with `read_piece`, which reports bad bytes."""
    if encoding is None:
        # The threshold is out of reach because rare characters and markup are no evidence against an encoding.
        sample = _telling_sample(stream)
        matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=100)
        encoding = min((match.encoding for match in matches), key=ENCODINGS.index, default=ENCODINGS[0])
        if encoding == "gb18030":
            logger.info("%s: read as GB18030 (--encoding names another)", name)
        elif encoding == "utf_8":
            _warn_of_short_chinese(sample, name)
    stream.seek(0)
    try:
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
        if text.read(1) != BYTE_ORDER_MARK:
            text.seek(0)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: cannot be read as {encoding}: {error}") from None
    return text


def _warn_of_short_chinese(sample: bytes, name: str) -> None:
    """A few common Chinese characters in GB18030 can also be valid UTF-8. Only the user knows which is meant."""
    if odd := CHINESE_READ_AS_UTF8.search(sample.decode(errors="replace")):
        with suppress(UnicodeError):
            sample.decode("gb2312")
            chinese = odd[0].encode().decode("gb2312")
            logger.warning("%s: read as UTF-8; if %r should be %r, pass --encoding gb18030", name, odd[0], chinese)


def _telling_sample(stream: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, cut between characters, so that memory stays flat."""
    while (block := stream.read(SAMPLE_SIZE)) and block.isascii():
        pass
    if b"\0" not in block:
        # No byte below "0" is ever part of a longer character. A line end could be a whole file away.
        rest = takewhile(lambda byte: byte >= b"0", iter(lambda: stream.read(1), b""))
        return block + bytes(byte[0] for byte in islice(rest, 4 * MAX_LINE_LENGTH))
    splits_surrogate_pair = any(0xD8 <= byte <= 0xDB for byte in block[-2:])
    return block + stream.read(2 * splits_surrogate_pair)


def read_piece(text: IO[str], name: str, line: int, size: int, *, one_line: bool = False) -> str:
    """Up to `size` more characters, the first of which is on `line`."""
    try:
        piece = text.readline(size) if one_line else text.read(size)
    except UnicodeError:
        raise InputError(f"{name}:{line}: the text is cut off or damaged after this line") from None
    if fault := NOT_TEXT.search(piece):
        line += piece.count("\n", 0, fault.start())
        cause = "a NUL character, so binary or damaged" if fault[0] == "\0" else "not UTF-8, UTF-16 or GB18030 text"
        raise InputError(f"{name}:{line}: {cause}; save the file as UTF-8, or pass --encoding")
    return piece


def peek(text: IO[str], name: str) -> str:
    """The opening of a text that is still unread, and stays so."""
    start = text.tell()
    opening = read_piece(text, name, 1, OPENING_LENGTH)
    text.seek(start)
    return opening


def numbered_lines(text: IO[str], name: str) -> Iterator[Line]:
    """Each line with its line end, counted from 1."""
    number = 1
    while line := read_piece(text, name, number, MAX_LINE_LENGTH + 1, one_line=True):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"{name}:{number}: the line is longer than the limit of {MAX_LINE_LENGTH:,} characters")
        # Files that were joined with `cat` have a mark at each seam.
        yield number, line.removeprefix(BYTE_ORDER_MARK)
        number += 1


def line_blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The runs of lines between blank ones, without their line ends."""
    for is_filled, run in groupby(lines, lambda line: bool(line[1].strip())):
        if is_filled:
            yield [(number, line.rstrip("\r\n")) for number, line in run]


@contextmanager
def open_text(source: Source, encoding: str | None = None) -> Iterator[IO[str]]:
    with open_bytes(source) as stream:
        yield decode(stream, source_name(source), encoding)


def read_whole(source: Source, encoding: str | None = None) -> str:
    with open_text(source, encoding) as text:
        return read_piece(text, source_name(source), 1, -1)
