"""Outputs harm no input, appear whole or not at all, and stay text in a spreadsheet."""

import csv
import os
import stat

import pytest
from openpyxl import load_workbook

from lattice_re.data.writing import write_records
from lattice_re.errors import InputError

RECORDS = [{"text": "=1+1", "head": {"text": "@甲", "start": 0}, "score": -0.5}, {"text": "000001", "error": "bad"}]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_replaced(link, saved, tmp_path):
    output = source = saved("news/a.txt", "kept")
    if link:
        link(source, output := tmp_path / "b.jsonl")
    for given in (source, source.parent, saved("news/a.ann", "")):
        with pytest.raises(InputError, match="would replace an input"):
            write_records(RECORDS, output, [given])
    assert source.read_text() == "kept"


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_a_failed_run_leaves_the_old_file_and_nothing_else(name, saved, tmp_path):
    def failing():
        yield RECORDS[0]
        raise InputError("bad row")

    output = saved(name, "old")
    with pytest.raises(InputError):
        write_records(failing(), output, [])
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and devices")
def test_permissions_links_and_devices_behave_as_usual(saved, tmp_path, capfd):
    private, usual = saved("private.jsonl", ""), saved("usual", "")
    private.chmod(0o600)
    (tmp_path / "link.jsonl").symlink_to(private)
    for output in (tmp_path / "link.jsonl", tmp_path / "new.jsonl", "/dev/stdout"):
        write_records([{"a": 1}], output, [])
    assert (private.read_text(), stat.S_IMODE(private.stat().st_mode)) == ('{"a": 1}\n', 0o600)
    assert (tmp_path / "new.jsonl").stat().st_mode == usual.stat().st_mode
    assert capfd.readouterr().out == '{"a": 1}\n'


def test_csv_has_every_column_and_no_formula(tmp_path):
    write_records(RECORDS, tmp_path / "out.csv", [])
    assert list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())) == [
        ["\ufefftext", "head", "head_start", "score", "error"],
        ["'=1+1", "'@甲", "0", "-0.5", ""],
        ["000001", "", "", "", "bad"],
    ]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_records(RECORDS, tmp_path / "out.xlsx", [])
    sheet = load_workbook(tmp_path / "out.xlsx").active
    cells = [(sheet[place].value, sheet[place].data_type) for place in ("A2", "A3", "D2")]
    assert cells == [("=1+1", "s"), ("000001", "s"), (-0.5, "n")]


def test_xlsx_refuses_a_text_that_it_would_cut(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write_records([{"text": "字" * 40_000}], tmp_path / "out.xlsx", [])
