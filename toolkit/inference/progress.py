"""Keep finished jobs' results beside the output, so that an interrupted run need not do them again.

A run that goes on reads its input and writes its output from the start, so no writer knows of interruptions.
"""

import json
import logging
import signal
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..data.writing import hidden_beside, remove_unfinished
from ..errors import InputError
from .fingerprints import digest
from .jobs import Job, Runner, with_outcomes

logger = logging.getLogger(__name__)


class _Entry(NamedTuple):
    position: int
    digest: str
    job: Job


class Progress:
    """A result is saved under a digest of `key` and of its job, and serves nothing else."""

    def __init__(self, database: sqlite3.Connection, key: str, run: Runner) -> None:
        self.database, self.key, self.run = database, key, run

    def __call__(self, jobs: Iterable[Job]) -> Iterator[Any]:
        entries = (_Entry(position, digest(self.key, job), job) for position, job in enumerate(jobs))
        first_new = []
        for entry in entries:
            if (saved := self._saved_result(entry)) is None:
                first_new.append(entry)
                break
            if entry.position == 0:
                logger.info("going on from the progress of an interrupted run")
            yield json.loads(saved)
        for entry, result in with_outcomes(chain(first_new, entries), attrgetter("job"), self.run):
            self.database.execute("INSERT INTO jobs VALUES (?, ?, ?)", [*entry[:2], json.dumps(result)])
            yield result

    def _saved_result(self, entry: _Entry) -> str | None:
        saved = self.database.execute("SELECT digest, result FROM jobs WHERE position = ?", entry[:1]).fetchone()
        if saved and saved[0] != entry.digest:
            logger.info("dropping saved progress that is for another input, model or option")
            self.database.execute("DELETE FROM jobs WHERE position >= ?", entry[:1])
            return None
        return saved and saved[1]


@contextmanager
def saving_progress(output: Path, key: str, run: Runner) -> Iterator[Runner]:
    """`run`, with its results kept until the block succeeds."""
    path = hidden_beside(output, "progress")
    try:
        database = _open(path, output)
    except (OSError, sqlite3.Error) as error:  # some network file systems have no locks
        logger.warning("%s: cannot save progress there, so an interrupted run will start again: %s", output, error)
        database = None
    if database is None:
        yield run
        return
    keep = False
    try:
        with closing(database), _exit_on_sigterm():
            had_results = database.execute("SELECT 1 FROM jobs").fetchone() is not None
            remove_unfinished(output)
            try:
                yield Progress(database, key, run)
            except BaseException as error:
                # Bad input ends a run for good, but a mistyped command must not cost an earlier run its progress.
                keep = had_results if not database.total_changes else not isinstance(error, InputError)
                raise
    except sqlite3.Error as error:
        is_damaged = type(error) is sqlite3.DatabaseError
        keep &= not is_damaged
        raise OSError(f"{path}: {error}; {'run the command again' if is_damaged else 'cannot save progress'}") from None
    finally:
        if keep:
            logger.info("%s: the same command will go on from where this run stopped", output)
        else:
            path.unlink(missing_ok=True)


def _open(path: Path, output: Path) -> sqlite3.Connection:
    """Locked until it is closed or the process dies. SQLite also undoes a write that was cut off."""
    path.touch(0o600)  # it quotes the input
    database = sqlite3.connect(path, timeout=0, isolation_level=None)
    try:
        database.executescript(
            """PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;
            CREATE TABLE IF NOT EXISTS jobs (position INTEGER PRIMARY KEY, digest TEXT, result TEXT); COMMIT"""
        )
    except sqlite3.Error as error:
        database.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{output}: another run is writing this file") from None
        is_damaged = type(error) is sqlite3.DatabaseError
        path.unlink()
        if not is_damaged:
            raise
        logger.warning("%s: the saved progress is damaged, so the run starts again", path)
        return _open(path, output)
    return database


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Python's default is to die at once, which would leave the unfinished output behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
