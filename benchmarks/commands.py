"""Run the `lattice-re` command and measure it (Linux and macOS)."""

import os
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any

COMMAND = str(Path(sysconfig.get_path("scripts"), "lattice-re"))


def command(*arguments: Any) -> tuple[float, float]:
    """Seconds, start-up included, and the peak resident megabytes."""
    started = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    process = os.posix_spawn(COMMAND, [COMMAND, *map(str, arguments)], os.environ, file_actions=quiet)
    _, status, usage = os.wait4(process, 0)
    if status:
        sys.exit(f"lattice-re {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
