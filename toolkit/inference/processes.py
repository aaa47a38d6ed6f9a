"""Spread jobs over the processes of a launcher. Rank zero reads and writes, so the others need only the model."""

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle
from typing import Any

import torch
from torch import distributed

from ..errors import InputError
from .jobs import Job, Work

# A process that dies closes its connections, which is noticed at once. This is for a machine that falls silent.
_PATIENCE = timedelta(hours=2)


def rank_and_count() -> tuple[int, int]:
    """`(0, 1)` without a launcher."""
    if "MASTER_ADDR" not in os.environ:
        return 0, 1
    from accelerate.utils import get_cpu_distributed_information

    place = get_cpu_distributed_information()
    return place.rank, place.world_size


@contextmanager
def process_group(rank: int, count: int, identity: str, files: list[str | None]) -> Iterator[None]:
    """Joins the others, which must have the same `identity` and name the same `files`.

    Open it after loading: in a group, no model is moved.
    """
    try:
        # Only bytes travel, so Gloo serves GPUs too.
        distributed.init_process_group("gloo", rank=rank, world_size=count, timeout=_PATIENCE)
    except (RuntimeError, ValueError) as error:
        raise ConnectionError(f"cannot join the launcher's other processes: {error}") from None
    try:
        if rank:
            _send([identity, files], 0)
        for other in range(1, 0 if rank else count):
            other_identity, other_files = _receive(other)
            if other_identity != identity:
                raise InputError(f"process {other} has another model, version, precision or option than process 0")
            if other_files != files:
                raise InputError(
                    f"process {other} names other files than process 0, which alone reads and writes; "
                    "to give each process its own, run it with `env -u MASTER_ADDR`"
                )
        yield
    finally:
        distributed.destroy_process_group()


def spread(work: Work, jobs: Iterable[Job]) -> Iterator[Any]:
    """On rank zero: each job's result, in order. The processes take the jobs in turn, one each at a time."""
    count = distributed.get_world_size()
    started: deque[tuple[int, Job]] = deque()

    def oldest_result() -> Any:
        rank, job = started.popleft()
        return _receive(rank) if rank else work(job)

    for rank, job in zip(cycle(range(count)), jobs):
        finished = [oldest_result()] if len(started) == count else []
        if rank:
            _send(job, rank)  # before its last result is written, so that it does not wait for that
        started.append((rank, job))
        yield from finished
    while started:
        yield oldest_result()
    for rank in range(1, count):
        _send(None, rank)


def serve(work: Work) -> None:
    """On every other rank: do the jobs that rank zero sends, until it has no more."""
    while (job := _receive(0)) is not None:
        _send(work(job), 0)


def _send(value: Any, rank: int) -> None:
    """As JSON, because torch's own calls for objects would unpickle what the network brings."""
    data = bytearray(json.dumps(value).encode())
    with _contact_with(rank):
        distributed.send(torch.tensor([len(data)]), rank)
        distributed.send(torch.frombuffer(data, dtype=torch.uint8), rank)


def _receive(rank: int) -> Any:
    with _contact_with(rank):
        distributed.recv(size := torch.zeros(1, dtype=torch.int64), rank)
        data = bytearray(int(size))
        distributed.recv(torch.frombuffer(data, dtype=torch.uint8), rank)
    return json.loads(data)


@contextmanager
def _contact_with(rank: int) -> Iterator[None]:
    try:
        yield
    except RuntimeError:
        raise ConnectionError(f"lost process {rank}: it failed, was killed or does not answer") from None
