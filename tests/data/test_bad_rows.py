"""Bad input gives one line with the file, the line and the cause."""

import json

import pytest

from lattice_re.data import decoding
from lattice_re.data.reading import read_rows

ROW = json.dumps({"text": "甲收购乙", "head": "甲", "tail": "乙"}, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("cut-off.jsonl", 2, "not valid JSON"),
        ("empty.jsonl", 1, "empty"),
        ("entity-not-in-text.jsonl", 2, "'远山物流' is not in the text"),
        ("offset-disagrees.csv", 2, "offsets 12 to 16"),
        ("three-columns.txt", 2, "expected 4 columns"),
        ("absent.csv", None, "no such file"),
    ],
)
def test_sample_faults(name, line, cause, inputs, refusal):
    message = refusal(inputs / "bad" / name)
    assert f"{name}:{line or ''}" in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("text,sentence,head,tail\na,b,c,d", 1, "'text' and 'sentence'"),
        ("text,head,tail,head\na,b,c,d", 1, "'head' and 'head'"),
        ("text,head,tail\n", 1, "no rows"),
        ("text,head,tail\n甲,收购乙,甲,乙", 2, "expected 3 columns"),
        ('text,head,tail\n"甲\n收购乙",甲,乙\n甲,甲,丙', 4, "not in the text"),
        ('head,tail,text\n甲,乙,"甲收购乙', 2, "quote is not closed"),
        ("text,head,tail,tail_offset\n甲收购乙,甲,乙,-1", 2, "offsets -1"),
        ("text,head,tail\n甲收购乙,甲,乙\n\0", 3, "NUL"),
        (f"[\n{ROW},\n{ROW}\n", 4, "cut off"),
        (f"[\n{ROW},\n{{oops}},\n{ROW}]", 3, "not valid JSON"),
        (f"{ROW}\n[1]", 2, "expected a JSON object"),
        (ROW.replace("收购", "\\ud83d"), 1, "surrogate"),
        (ROW.replace('"甲",', '{"start": 2, "end": 9},'), 1, "not a span"),
        ('{"text":' + "[" * 100_000, 1, "nested too deeply"),
        ("{'text': print('run')}", 1, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_faults(content, line, cause, saved, refusal):
    message = refusal(saved("rows.txt", content))
    assert f"rows.txt:{line}: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04cut", "XLSX"),
        (b"PAR1cut", "Parquet"),
        (b"\xd0\xcf\x11\xe0", ".xls"),
        (f"{ROW}\n".encode() + ROW.encode()[:11], ":2: not UTF-8"),
    ],
)
def test_damaged_files(content, cause, tmp_path, refusal):
    (tmp_path / "rows").write_bytes(content)
    assert cause in refusal(tmp_path / "rows")


def test_other_bad_rows_are_counted_or_listed(saved, convert, refusal):
    path = saved("rows.jsonl", f"{{\t}}\n{ROW}\nx\n\ny\n")
    assert "2 more bad rows; --skip_invalid" in refusal(path)
    assert len(convert(path, "--skip_invalid")) == 1
    assert all(f"rows.jsonl:{line}: " in convert.messages for line in (1, 3, 5))


def test_a_label_is_needed_only_where_asked(saved):
    path = saved("rows.csv", "text,head,tail,label\n甲收购乙,甲,乙,")
    assert next(read_rows(path)).example.relation is None
    assert next(read_rows(path, labelled=True)).error == "the relation is empty"


def test_a_line_past_the_limit_is_refused(saved, refusal):
    path = saved("rows.jsonl", ROW + "\n" + "x" * (decoding.MAX_LINE_LENGTH + 1))
    assert "rows.jsonl:2: the line is longer than the limit" in refusal(path)


def test_a_mistyped_path_is_not_sought_on_the_hub(tmp_path, monkeypatch, refusal):
    monkeypatch.chdir(tmp_path)
    assert refusal("data/train.jsonl") == "error: data/train.jsonl: no such file or directory"
