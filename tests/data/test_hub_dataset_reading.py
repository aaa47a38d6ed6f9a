"""A data set on a loopback stand-in for the Hub."""

import hashlib
import json
import os
import subprocess
import sys

COMMIT = "a" * 40
FILES = {
    "train.csv": "text,head,tail,label\n甲收购乙,甲,乙,收购\n".encode(),
    "test.csv": "text,head,tail,label\n000001和乙,000001,乙,NA\n".encode(),
}
# The first line keeps `datasets` from asking any server but the stand-in.
SCRIPT = """
import datasets; datasets.config.USE_PARQUET_EXPORT = datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
from lattice_re.cli.main import main
for name in ("someone/pairs", "someone/pairs:test", "someone/pairs:dev"):
    main(["convert", name])
from lattice_re.training.arguments import DataArguments
from lattice_re.training.splits import _dataset_sources
sources = _dataset_sources(DataArguments(dataset_name="someone/pairs"))
assert sources == {"train": "someone/pairs:train", "test": "someone/pairs:test"}, sources
"""


def hub(path):
    path = path.partition("?")[0]
    if "/resolve/" in path:
        content = FILES.get(path.rpartition("/")[2])
        return content and (content, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(content).hexdigest()})
    if "/tree/" in path or "/paths-info/" in path:
        entries = [{"type": "file", "path": name, "size": len(body), "oid": name} for name, body in FILES.items()]
        at_root = path.rstrip("/").endswith((COMMIT, "main"))
        return (json.dumps(entries).encode(), {}) if at_root else None
    info = {"id": "someone/pairs", "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
    return json.dumps(info).encode(), {}


def test_hub_cells_stay_text_and_splits_can_be_named(serve, tmp_path):
    settings = {"HF_ENDPOINT": serve(hub), "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_XET": "1", "no_proxy": "127.0.0.1"}
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | settings, cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["head"]["text"], row["relation"]) for row in rows] == [("甲", "收购"), ("000001", "NA")], result.stderr
    assert "name one of its splits (train, test)" in result.stderr
