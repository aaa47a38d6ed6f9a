"""The output folder: what may be replaced, where to resume, and how a finished run lands."""

import json
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..inference.loading import MODEL_FILES

logger = logging.getLogger(__name__)

METRICS_FILE, CARD_FILE, CURVE_FILE, PREDICTIONS_FILE = "metrics.json", "README.md", "training.png", "predictions.jsonl"
_RESULT_FILES = (METRICS_FILE, CARD_FILE, CURVE_FILE, PREDICTIONS_FILE)
_UNFINISHED_FILE = "unfinished_run.txt"


class RunFolder:
    def __init__(self, path: str, overwrite: bool, training: bool) -> None:
        self.path, self.overwrite, self.training = Path(path), overwrite, training
        self.marker = self.path / _UNFINISHED_FILE
        self.replaced = (*_RESULT_FILES, *MODEL_FILES) if training else (METRICS_FILE, PREDICTIONS_FILE)

    def check(self, inputs: list[str | Path | None], may_resume: bool = False) -> None:
        """Refuse, before any work, to replace what the user has not given up."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: --output_dir is a file")
        present = [self.path / name for name in self.replaced if (self.path / name).exists()]
        checkpoints = self.checkpoints() if self.training else []
        for file in (*present, *checkpoints):
            if any(source and Path(source).exists() and file.samefile(source) for source in inputs):
                raise InputError(f"{file}: the run's output would replace this input; choose another --output_dir")
        if not may_resume:
            present += checkpoints
        if present and not self.overwrite and not (self.training and self.marker.exists()):
            self._refuse(f"already holds {present[0].name}")

    def start(self, fingerprint: str, resume_from: str | None) -> str | None:
        """The checkpoint to resume from: the one asked for, or the last of this very run."""
        same_run = self.marker.exists() and self.marker.read_text() == fingerprint
        if resume_from is not None:
            if not _is_whole(Path(resume_from)):
                raise InputError(f"{resume_from}: not a whole training checkpoint")
        elif same_run:
            resume_from = next((str(path) for path in reversed(self.checkpoints()) if _is_whole(path)), None)
        elif self.overwrite:
            self.remove_checkpoints()
        elif self.checkpoints() or any((self.path / name).exists() for name in self.replaced):
            self._refuse("holds an unfinished run with other settings or data")
        if resume_from is not None:
            logger.info("resuming from %s", resume_from)
        self.path.mkdir(parents=True, exist_ok=True)
        self.marker.write_text(fingerprint)
        return resume_from

    @contextmanager
    def landing(self) -> Iterator[Path]:
        """A folder whose files move into place only once all are written, so a failure leaves an old run whole."""
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=self.path) as staging:
            yield Path(staging)
            # A new model outdates all that the old one left.
            for name in self.replaced if self.training else ():
                (self.path / name).unlink(missing_ok=True)
            for file in Path(staging).iterdir():
                file.replace(self.path / file.name)
        if self.training:
            self.marker.unlink(missing_ok=True)

    def checkpoints(self) -> list[Path]:
        numbered = (path for path in self.path.glob("checkpoint-*") if path.name.partition("-")[2].isdecimal())
        return sorted(numbered, key=lambda path: int(path.name.partition("-")[2]))

    def remove_checkpoints(self) -> None:
        for path in self.checkpoints():
            shutil.rmtree(path)

    def _refuse(self, reason: str) -> None:
        raise InputError(f"{self.path} {reason}; choose another --output_dir, or pass --overwrite_output_dir")


def _is_whole(checkpoint: Path) -> bool:
    """Trainer writes its state last."""
    try:
        json.loads((checkpoint / "trainer_state.json").read_bytes())
    except OSError, ValueError:
        return False
    return True
