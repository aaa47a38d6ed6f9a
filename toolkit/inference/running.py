"""Run a command's jobs: over a launcher's processes if there are any, and able to go on if it writes a file."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from ..data.writing import file_to_replace
from .fingerprints import digest
from .jobs import Runner, Work
from .processes import process_group, rank_and_count, serve, spread
from .progress import saving_progress


def run_jobs(
    work: Work,
    write: Callable[[Runner], None],
    sources: list[str],
    output: str | None,
    identity: Callable[[], str],
    settings: Any,
) -> None:
    """Rank zero alone calls `write`, which reads the `sources`, passes its jobs to the runner and writes `output`.

    `identity` stands for what `work` computes, and is called only where it is needed, since it reads the weights.
    `settings` are all else that must not change between a run and the one that goes on from it.
    """
    (rank, count), identity = rank_and_count(), cache(identity)
    run: Runner = partial(spread if count > 1 else map, work)
    with ExitStack() as stack:
        if count > 1:
            stack.enter_context(process_group(rank, count, identity(), [*sources, output]))
        if rank:
            serve(work)
            return
        if output not in (None, "-") and (file := file_to_replace(str(output))):
            run = stack.enter_context(saving_progress(file, digest(identity(), settings), run))
        write(run)
