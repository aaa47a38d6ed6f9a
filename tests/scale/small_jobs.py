"""`lattice-re` with jobs of a few rows. STOP="RANK JOB SIGNAL" signals that process as it starts that job."""

import os
import signal
import sys

from lattice_re.cli.main import main
from lattice_re.inference import extraction, prediction

JOB_SIZE = 8


def watch_jobs(set_attribute, before_job):
    """Makes jobs small, and calls `before_job` as each is computed."""
    predict_job, facts = prediction.predict_job, extraction.Extractor.facts
    set_attribute(prediction, "_ROWS_AT_ONCE", JOB_SIZE)
    set_attribute(extraction, "_SENTENCES_AT_ONCE", JOB_SIZE)
    set_attribute(prediction, "predict_job", lambda *args: before_job() or predict_job(*args))
    set_attribute(extraction.Extractor, "facts", lambda *args: before_job() or facts(*args))


if __name__ == "__main__":
    rank, started = os.environ.get("RANK", "0"), []

    def before_job():
        started.append(None)
        print(f"rank {rank} starts a job", file=sys.stderr)
        where, _, name = os.environ.get("STOP", "").rpartition(" ")
        if where == f"{rank} {len(started)}":
            signal.raise_signal(signal.Signals[name])

    watch_jobs(setattr, before_job)
    sys.exit(main())
