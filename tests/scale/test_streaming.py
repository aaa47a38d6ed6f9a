import random
import tracemalloc

import pytest
from support import PAIRS, read_jsonl

import lattice_re
from lattice_re.data import raw_text
from lattice_re.data.options import ReadOptions
from lattice_re.data.reading import read_rows
from lattice_re.inference import sentences
from lattice_re.inference.jobs import chunked
from lattice_re.inference.prediction import predict_rows
from lattice_re.inference.sentences import sentences_of

PARTS = ["青禾科技收购远川物流", "，", "。", "。”", '"', '!"', " ", "Dr. Li left. ", "𠮷", "的" * 70]


def sentences_in(path, **options):
    return sentences_of(raw_text.read_texts_in_pieces([path], ReadOptions(**options)), 50, str)


@pytest.mark.parametrize("line_ends", [[], ["\n", "\r\n", "\r"]])
@pytest.mark.parametrize("seed", range(5))
def test_a_file_in_pieces_has_the_sentences_of_the_whole(tmp_path, monkeypatch, seed, line_ends):
    monkeypatch.setattr(raw_text, "_PIECE_LENGTH", 97)
    monkeypatch.setattr(sentences, "_LONGEST_LINE_HELD", 2000)
    text = "".join(random.Random(seed).choices(PARTS + line_ends, k=3000)) + " " * 5000 + "完"
    (file := tmp_path / "long.txt").write_bytes(text.encode("utf-8-sig"))
    assert list(sentences_in(file)) == list(sentences_of([(str(file), text)], 50, str))
    assert list(raw_text.read_texts([file])) == [(str(file), text)]
    assert [row.columns["text"] for row in raw_text.read_text_rows([file], ReadOptions())] == [text]


@pytest.mark.parametrize("line_end", ["\n", ""])
def test_a_long_file_is_not_held_whole(tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(sentences, "_LONGEST_LINE_HELD", 1 << 16)
    (file := tmp_path / "long.txt").write_text(("的" * 47 + " 的。" + line_end) * 40_000, encoding="utf-8")
    tracemalloc.start()
    try:
        assert sum(1 for _ in sentences_in(file)) == 40_000
        assert tracemalloc.get_traced_memory()[1] < 2_500_000  # the text takes 4 MB
    finally:
        tracemalloc.stop()


def test_a_long_file_that_is_damaged_late_is_one_bad_row(tmp_path):
    (file := tmp_path / "long.txt").write_bytes("甲乙。\n".encode() * 40_000 + b"\0")
    with pytest.raises(lattice_re.InputError, match=r"long\.txt:40001: a NUL"):
        next(sentences_in(file))
    assert list(sentences_in(file, skip_invalid=True)) == []


def test_results_come_before_the_rest_is_read(jobs, saved, rows):
    unread = read_rows(rows)
    next(predict_rows(lattice_re.load_pipeline(saved["lan"]), unread, skip_invalid=False))
    assert len(list(unread)) == 32
    documents = ((row["id"], row["text"]) for row in read_jsonl(rows.read_text(encoding="utf-8")))
    next(lattice_re.Extractor([PAIRS[0]["head"]], saved["lan"]).entities(documents))
    assert len(list(documents)) == 32


def test_long_documents_make_short_chunks():
    assert [len(chunk) for chunk in chunked(["的" * 600_000] * 3 + ["的"] * 5, 4, len)] == [2, 4, 2]
