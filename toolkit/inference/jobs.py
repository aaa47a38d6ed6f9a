"""The unit that is sent to another process and saved for an interrupted run: a chunk of input, as plain JSON data.

Scores depend in their last digits on which rows share a batch, so chunks are cut by the input alone.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Job = list[Any]
Work = Callable[[Job], Any]
# Gives each job's result, in order. It may read a few jobs ahead.
Runner = Callable[[Iterable[Job]], Iterator[Any]]

# So that a chunk of long documents takes no more memory than one of sentences.
_CHUNK_CHARACTERS = 1 << 20


def chunked[Item](items: Iterable[Item], count: int, characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += characters(item)
        if len(chunk) == count or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def with_outcomes[Item](
    chunks: Iterable[Item], job_of: Callable[[Item], Job], run: Runner
) -> Iterator[tuple[Item, Any]]:
    """Each chunk with its job's result. `itertools.tee` would hold on to dozens of chunks."""
    waiting: deque[Item] = deque()

    def jobs() -> Iterator[Job]:
        for chunk in chunks:
            waiting.append(chunk)
            yield job_of(chunk)

    for result in run(jobs()):
        yield waiting.popleft(), result
