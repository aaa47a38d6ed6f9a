import shutil

import huggingface_hub.constants

import lattice_re
from lattice_re.inference.fingerprints import pipeline_fingerprint


def test_a_model_of_the_hub_is_known_by_the_revision_in_the_cache(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    pipe, repository = lattice_re.load_pipeline(saved["lan"]), tmp_path / "models--owner--model"
    (repository / "refs").mkdir(parents=True)
    found = []
    for kind, revision in (("lan", "a" * 40), ("aglstm", "b" * 40)):
        shutil.copytree(saved[kind], repository / "snapshots" / revision)
        (repository / "refs/main").write_text(revision)
        found.append(pipeline_fingerprint("owner/model", pipe))
    assert pipeline_fingerprint(str(saved["lan"]), pipe) == found[0] != found[1]
    pipe.bf16 = True
    assert pipeline_fingerprint("owner/model", pipe) != found[1]
