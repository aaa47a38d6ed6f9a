"""Files with one pair a row, as people save them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook

from lattice_re.data.reading import read_rows, with_results

GOOD = sorted((Path(__file__).parent / "inputs" / "good").iterdir())
ROW = {"text": "甲收购乙", "head": "甲", "tail": "乙", "relation": "收购"}
CONVERTED = ROW | {"head": {"text": "甲", "start": 0, "end": 1}, "tail": {"text": "乙", "start": 3, "end": 4}}


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.name)
def test_each_format_gives_the_expected_rows(path, convert, expected):
    assert convert(path) == expected


@pytest.mark.parametrize("name", ["titled.xlsx", "excel-gb18030.csv"])
def test_standard_input_converts_without_the_heavy_libraries(name, inputs):
    script = (
        "import sys; sys.argv[0] = 'lattice-re'; from lattice_re.cli.main import main; main(['convert', '-']);"
        "assert not {'torch', 'transformers', 'datasets'} & set(sys.modules)"
    )
    content = (inputs / "good" / name).read_bytes()
    result = subprocess.run([sys.executable, "-c", script], input=content, capture_output=True, check=True)
    assert result.stdout.splitlines() == (inputs / "expected.jsonl").read_bytes().splitlines()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "content",
    [
        "Object ; Sentence; LABEL ; subject\r\n 乙 ;甲收购乙;收购 ; 甲\r\n;;;\r\n",
        "sep=,\n标注表,,,\n\n文本,实体 1,实体２,关系,\n甲收购乙,甲,乙,收购,\n",
        'text, head, tail, relation\r"甲收购乙", "甲", "乙", "收购"',
        "text,head,head_offset,tail,tail_offset,relation\n 甲收购乙 ,甲,0.0,乙,3.0,收购",
        "text,head,tail,label,relation\n甲收购乙,甲,乙,合作,收购",
        '"甲"\t"乙"\t"收购"\t"甲收购乙"\n',
        "甲,乙,收购,甲收购乙\n",
        json.dumps(ROW, indent=2, ensure_ascii=False),
        json.dumps([ROW]),
        "{'token': ['甲', '收购', '乙'], 'h': {'pos': (0, 1)}, 't': {'name': '乙', 'pos': (2, 3)}, 'relation': '收购'}",
    ],
)
def test_untidy_files_read_like_clean_ones(content, encoding, saved, convert):
    assert convert(saved("rows.txt", content, encoding)) == [CONVERTED]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_chinese_that_starts_late_in_a_large_file(encoding, saved, convert):
    content = "text,head,tail,relation\n" + "A buys B,A,B,buys\n" * 4000 + "甲收购乙,甲,乙,收购\n" * 4000
    assert convert(saved("rows.csv", content, encoding))[-1] == CONVERTED


def test_utf8_that_is_also_valid_gb18030_stays_utf8(saved, convert):
    text = "ѐ躣靴A讹̌ғA𢧮犿BǗ"
    assert convert(saved("rows.jsonl", [{"text": text, "head": "A", "tail": "B"}]))[0]["text"] == text


def test_another_encoding_can_be_named(saved, convert):
    path = saved("rows.csv", "text,head,tail\n甲收購乙,甲,乙", "big5")
    assert convert(path, "--encoding", "big5")[0]["text"] == "甲收購乙"


def test_quotes_in_unquoted_tsv_swallow_no_row(saved, convert):
    texts = ['"甲收购乙', '甲收购乙"', '"甲"收购乙']
    path = saved("rows.tsv", "text\thead\ttail\n" + "".join(f"{text}\t甲\t乙\n" for text in texts))
    assert [row["text"] for row in convert(path)] == texts


def test_english_tokens_are_joined_with_spaces(saved, convert):
    line = {"token": ["New", "York", "is", "in", "USA"], "h": {"name": "new york", "pos": [0, 2]}, "t": {"pos": [4, 5]}}
    (row,) = convert(saved("rows.txt", [line]))
    assert (row["text"], row["head"]["text"], row["tail"]["start"]) == ("New York is in USA", "New York", 15)


def test_given_offsets_and_types_are_kept(saved, convert):
    path = saved("rows.csv", "sentence,head,head_offset,head_type,tail\n甲说甲收购乙,甲,0,ORG,乙")
    assert convert(path, "--entity_types")[0]["head"] == {"text": "甲", "start": 0, "end": 1, "type": "ORG"}


def test_workbook_cells_stay_as_shown_on_every_sheet(tmp_path, convert):
    workbook = Workbook()
    workbook.active.append(["说明"])
    for title in ("一月", "二月"):
        sheet = workbook.create_sheet(title)
        sheet.append(["text", "head", "tail", "label", "note"])
        sheet.append([f"{title}000001收购乙", 1, "乙", 3])
        sheet["B2"].number_format = "000000"
    workbook.save(tmp_path / "rows.xlsx")
    assert [(row["head"]["text"], row["relation"]) for row in convert(tmp_path / "rows.xlsx")] == [("000001", "3")] * 2
    assert "skipped a sheet" in convert.messages
    assert [row["text"][:2] for row in convert(tmp_path / "rows.xlsx", "--sheet", "二月")] == ["二月"]


def test_options_name_the_columns(saved, convert, refusal):
    path = saved("rows.csv", "买方,卖方,关系,句子\n甲,乙,收购,甲收购乙")
    assert "--head_column, --tail_column" in refusal(path)
    assert convert(path, "--head_column", "买方", "--tail_column", "卖方") == [CONVERTED]


def test_results_overwrite_no_column(saved):
    (row,) = read_rows(saved("rows.csv", "编号,句子,head,tail,标签,score,input_score\n007,甲收购乙,甲,乙,NA,a,b"))
    assert with_results(row, {"label": "收购", "score": 0.5}) == {
        **{"编号": "007", "句子": "甲收购乙", "head": "甲", "tail": "乙", "relation": "NA"},
        **{"input_input_score": "a", "input_score": "b", "label": "收购", "score": 0.5},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize("indent", range(4))
def test_a_large_array_on_one_line_reads_wherever_its_characters_fall(encoding, indent, saved, convert):
    rows = [ROW | {"text": "甲收购乙" + "𠮷" * 5000}] * 8
    path = saved("rows.json", " " * indent + json.dumps(rows, ensure_ascii=False), encoding)
    assert [row["text"] for row in convert(path)] == [row["text"] for row in rows]


def test_gb18030_that_is_also_valid_utf8_gets_a_warning(saved, convert):
    convert(saved("short.csv", "text,head,tail\nA 投石 B,A,B", "gb18030"))
    assert "should be '投石', pass --encoding gb18030" in convert.messages
    convert(saved("accent.csv", "text,head,tail\nA café B,A,B"))
    assert not convert.messages
