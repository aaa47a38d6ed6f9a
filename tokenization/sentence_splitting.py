"""Split Chinese and English text into sentences, by offsets."""

import re
from collections.abc import Iterator

from .mention_finding import Span

DEFAULT_MAX_LENGTH = 1000

_CLOSERS = "”’」』）》】〕)\\]"
_END = re.compile(
    rf"""(?!(?<=[A-Za-z,])\r?\n[a-z]|(?<=[A-Za-z,]\r)\n[a-z])  # a wrapped line of English goes on
    [\n\r\v\f\x85\u2028\u2029]
    | [。！？!?｡][。！？!?｡…]*+ [{_CLOSERS}]*+ (?P<straight_quote>")?
    | (?P<full_stop>\.) [{_CLOSERS}"']*+ (?=[ \t]++[“‘"'(]?[A-Z\u3400-\u9fff])
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?<![A-Za-z])([A-Za-z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Gov|Sen|Rep|Inc|Ltd|Co|Corp|Bros|No|Fig|vs)\Z"
)
_LONGEST_ABBREVIATION = 4
_PAUSES = ("；;", "，,：:", "、 \t\u3000")  # the best places to cut a long sentence come first
_NOT_SPACE = re.compile(r"\S")


def sentence_spans(text: str, max_length: int = DEFAULT_MAX_LENGTH) -> Iterator[Span]:
    """Each sentence without the spaces around it. One over `max_length` is cut at a pause, or else at that length."""
    if max_length < 1:
        raise ValueError(f"max_length must be at least 1, not {max_length}")
    start = 0
    for end in _sentence_ends(text):
        while first := _NOT_SPACE.search(text, start, end):
            begin = first.start()
            start = end if end - begin <= max_length else _cut(text, begin, begin + max_length)
            yield begin, begin + len(text[begin:start].rstrip())
        start = end


def _sentence_ends(text: str) -> Iterator[int]:
    counted, quote_is_open = 0, False
    for match in _END.finditer(text):
        start, end = match.span()
        if match["full_stop"] and _ABBREVIATION.search(text, max(0, start - _LONGEST_ABBREVIATION), start):
            continue
        # A straight quote after the stop belongs to this sentence only if it closes one.
        quote_is_open ^= text.count('"', counted, end) % 2 == 1
        counted = end
        yield end - 1 if match["straight_quote"] and quote_is_open else end
        quote_is_open &= not match[0].isspace()
    yield len(text)


def _cut(text: str, start: int, limit: int) -> int:
    """The last pause in the second half of the stretch, so that every cut makes progress."""
    for pauses in _PAUSES:
        position = max(text.rfind(pause, (start + limit) // 2, limit) for pause in pauses)
        if position >= 0:
            return position + 1
    return limit
