"""Publish a checkpoint, and nothing else that its folder holds."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi

from ..errors import InputError
from ..inference.loading import load_model
from ..ready_models import resolve_model
from ..training.run_folder import CARD_FILE, METRICS_FILE
from .card import card_for_repository


def create_repository(name: str, private: bool, token: str | None) -> str:
    """The repository's full name. One that exists keeps its visibility."""
    with _hub_errors(name):
        return HfApi(token=token).create_repo(name, private=private, exist_ok=True).repo_id


def push_checkpoint(
    folder: str | Path, name: str, private: bool = True, token: str | None = None, revision: str | None = None
) -> str:
    """Upload in one commit, so that a broken upload changes nothing. Returns the repository's address."""
    folder, model = Path(resolve_model(folder)), load_model(folder)
    repository = create_repository(name, private, token)
    with tempfile.TemporaryDirectory() as temporary:
        # Saved afresh, so that what goes up is known to load and no stray file goes with it.
        staging = Path(temporary)
        model.save_pretrained(staging)
        if (folder / METRICS_FILE).is_file():
            shutil.copyfile(folder / METRICS_FILE, staging / METRICS_FILE)
        if (folder / CARD_FILE).is_file():
            card = card_for_repository((folder / CARD_FILE).read_text(encoding="utf-8"), repository)
            (staging / CARD_FILE).write_text(card, encoding="utf-8")
        files = [CommitOperationAdd(file.name, file) for file in sorted(staging.iterdir())]
        api = HfApi(token=token)
        with _hub_errors(repository, f"; the checkpoint is safe in {folder}, and `lattice-re push` tries again"):
            if revision is not None:
                api.create_branch(repository, branch=revision, exist_ok=True)
            api.create_commit(repository, files, commit_message="Upload with lattice-re", revision=revision)
    return f"{api.endpoint}/{repository}"


@contextmanager
def _hub_errors(name: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client raises its own errors, its HTTP library's and RuntimeError
        cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
        reason = str(cause).strip().partition("\n")[0]
        if getattr(getattr(cause, "response", None), "status_code", None) in (401, 403):
            reason = "the Hub refused the token; run `hf auth login` with a token that may write there"
        raise InputError(f"could not push to {name}: {reason}{advice}") from None
