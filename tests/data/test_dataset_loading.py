"""Data sets: loading, names, downloads, labels and splits."""

import hashlib
from dataclasses import replace

import pytest
from datasets import Dataset

from lattice_re.data import named
from lattice_re.data.labels import find_no_relation_label
from lattice_re.data.loading import load_relations
from lattice_re.data.splitting import shared_sentences, split_off_validation
from lattice_re.errors import InputError

FINRE = "/thunlp/Chinese_NRE/2cd47e6dc1b95e8ca3e93b5b8567666c37c5d654/data/FinRE"
CONTENT = "甲\t乙\t收购\t甲收购乙\n".encode()


def test_a_changed_file_is_read_again(saved):
    for label in ("收购", "合作"):
        path = saved("a.jsonl", [{"text": "甲和乙", "head": "甲", "tail": "乙", "relation": label}])
        (row,) = load_relations(path).map(lambda row: {"seen": row["relation"]})
        assert (row["seen"], row["source"]) == (label, f"{path}:1")
        assert row["tail"] == {"text": "乙", "start": 2, "end": 3, "type": None}


def test_parquet_class_labels_become_their_names(tmp_path):
    rows = [{"text": "甲和乙", "head": "甲", "tail": "乙", "label": label} for label in ("合作", "NA")]
    Dataset.from_list(rows).class_encode_column("label").to_parquet(tmp_path / "a.parquet")
    assert load_relations(tmp_path / "a.parquet")["relation"][:] == ["合作", "NA"]


def test_the_sample_shares_no_sentence_and_has_every_label_in_every_split():
    train, validation, test = (set(split["text"][:]) for split in named.load_dataset("sample").values())
    assert not (train & validation or train & test or validation & test)
    assert len({frozenset(split["relation"][:]) for split in named.load_dataset("sample").values()}) == 1


@pytest.mark.parametrize(
    ("name", "folder", "rows"), [("finre", "FinRE", [13486, 1489, 3727]), ("sanwen", "", [17227, 1793, 2220])]
)
def test_public_sets_load_whole_and_match_their_checksums(name, folder, rows, public_data, caplog):
    assert list(named.load_dataset(name, public_data / folder).num_rows.values()) == rows
    assert "differs" not in caplog.text


@pytest.fixture
def published(serve, monkeypatch, tmp_path):
    """The files on a stand-in for the download site."""
    files = {f"{FINRE}/{name}.txt": (CONTENT, {}) for name in ("train", "valid", "test")}
    checksums = dict.fromkeys(named.FILE_NAMES, hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(named.NAMED_DATASETS, "finre", replace(named.NAMED_DATASETS["finre"], sha256=checksums))
    monkeypatch.setattr(named, "DOWNLOAD_ROOT", serve(files.get))
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *parts: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return files


def test_a_download_is_cached_and_a_damaged_cache_is_mended(published):
    path = named.named_files("finre")["train"]
    path.write_bytes(b"damaged")
    assert named.named_files("finre")["train"].read_bytes() == CONTENT
    published.clear()
    assert named.load_dataset("finre")["test"]["relation"][:] == ["收购"]


@pytest.mark.parametrize(("answer", "cause"), [(None, "could not download"), ((b"other", {}), "checksum")])
def test_a_failed_download_names_data_dir(answer, cause, published, tmp_path):
    published[f"{FINRE}/train.txt"] = answer
    with pytest.raises(InputError, match=f"{cause}.*--data_dir"):
        named.named_files("finre")
    assert not list(tmp_path.iterdir())


def test_the_no_relation_label():
    for usual in ("NA", "N/A", "no_relation", "Other", "unknown", "无关系"):
        assert find_no_relation_label(["收购", usual]) == usual
    assert find_no_relation_label(["收购"]) is None
    assert find_no_relation_label(["NA", "Other"], "Other") == "Other"
    with pytest.raises(InputError, match=r"'NA' and 'Other'.*--no_relation_label"):
        find_no_relation_label(["NA", "Other"])
    with pytest.raises(InputError, match="not among"):
        find_no_relation_label(["NA"], "无")


@pytest.mark.parametrize("seed", range(5))
def test_a_split_keeps_each_sentence_on_one_side(seed):
    texts = [f"第{n}句。" for n in range(60)] * 2 + [f"第{n}句。\n第{n + 1}句。" for n in range(0, 60, 3)]
    train, validation = split_off_validation(Dataset.from_dict({"text": texts}), 0.2, seed)
    assert sorted(train["text"][:] + validation["text"][:]) == sorted(texts)
    assert 24 <= len(validation) <= 28
    assert not any(a in b or b in a for a in train["text"][:] for b in validation["text"][:])
    assert shared_sentences(train, validation) == 0


def test_shared_sentences_and_too_few_to_split():
    one, two = Dataset.from_dict({"text": ["甲。", "甲。"]}), Dataset.from_dict({"text": ["甲。乙。", "丙。"]})
    assert shared_sentences(one, two) == 1
    assert list(map(len, split_off_validation(two))) == [1, 1]
    with pytest.raises(InputError, match="too few"):
        split_off_validation(one)
