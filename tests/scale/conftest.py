import pytest
from small_jobs import watch_jobs
from support import SAMPLE, random_model, read_jsonl, write_jsonl


class Jobs:
    """Counts the jobs that are computed, and raises `error` in place of the one numbered `stop`."""

    count, stop, error = 0, None, KeyboardInterrupt

    def __call__(self):
        self.count += 1
        if self.count == self.stop:
            self.count, self.stop = 0, None
            raise self.error


@pytest.fixture
def jobs(monkeypatch):
    watch_jobs(monkeypatch.setattr, jobs := Jobs())
    return jobs


@pytest.fixture
def rows(tmp_path):
    """Five small jobs of rows, or of sentences."""
    sample = read_jsonl(SAMPLE["test"].read_text(encoding="utf-8"))[::2]
    return write_jsonl(tmp_path / "rows.jsonl", [row | {"id": index} for index, row in enumerate(sample)])


@pytest.fixture
def names(rows, tmp_path):
    found = {row[role]["text"] for row in read_jsonl(rows.read_text(encoding="utf-8")) for role in ("head", "tail")}
    (tmp_path / "names.txt").write_text("\n".join(sorted(found)), encoding="utf-8")
    return tmp_path / "names.txt"


@pytest.fixture(scope="session")
def relating(tokenizer, tmp_path_factory):
    """A classifier that finds a triple for every pair."""
    random_model("lan", tokenizer, no_relation_label=None).save_pretrained(path := tmp_path_factory.mktemp("relating"))
    return path


@pytest.fixture
def commands(saved, relating, rows, names):
    return {
        "predict": ["predict", saved["lan"], rows],
        "tag": ["predict", saved["tagger"], rows],
        "extract": ["extract", "--entities", names, "--relations", relating, rows],
    }
