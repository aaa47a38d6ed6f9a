"""Run the `lattice-re` command and measure it (Linux and macOS)."""

import resource
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any

COMMAND = str(Path(sysconfig.get_path("scripts"), "lattice-re"))


def command(*arguments: Any, fails: bool = False) -> tuple[float, float]:
    """Seconds, start-up included, and the peak resident megabytes."""
    # A child's peak counts its parent's at the fork, so a small process in between starts it.
    done = subprocess.run([sys.executable, __file__, *map(str, arguments)], capture_output=True, text=True)
    if bool(done.returncode) != fails:
        sys.exit(f"lattice-re {arguments[0]} ended with {done.returncode}:\n{done.stderr}")
    seconds, megabytes = done.stdout.split()
    return float(seconds), float(megabytes)


if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.run([COMMAND, *sys.argv[1:]], stdout=subprocess.DEVNULL).returncode
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - started, peak / (2**20 if sys.platform == "darwin" else 2**10))
    sys.exit(status)
