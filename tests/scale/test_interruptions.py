import io
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from zipfile import ZipFile

import pytest
import small_jobs
from support import random_model

from lattice_re.inference.progress import saving_progress


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out/result.jsonl"


def content(path):
    if path.suffix != ".xlsx":
        return path.read_bytes()
    with ZipFile(path) as workbook:  # all but the time of writing
        return {name: workbook.read(name) for name in workbook.namelist() if name != "docProps/core.xml"}


def interrupt(cli, jobs, *command):
    """After three of the five jobs."""
    jobs.count, jobs.stop = 0, 4
    assert cli(*command).code == 130


def finish(cli, jobs, *command, output):
    """The number of jobs that it took to write what an uninterrupted run writes."""
    jobs.count = 0
    assert cli(*command, "-o", output).code == 0
    count, whole = jobs.count, output.parent.with_name(f"whole{output.suffix}")
    assert cli(*command, "-o", whole).code == 0
    assert content(output) == content(whole) and whole.stat().st_size > 1000
    assert list(output.parent.iterdir()) == [output]
    return count


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [*(("predict", x) for x in (".jsonl", ".csv", ".tsv", ".xlsx")), ("tag", ".jsonl")]
    + [("extract", x) for x in (".jsonl", ".csv", ".xlsx", ".graphml")],
)
def test_every_format_goes_on_to_the_same_output(cli, jobs, commands, output, kind, suffix):
    interrupt(cli, jobs, *commands[kind], "-o", output := output.with_suffix(suffix))
    assert not output.exists()
    assert finish(cli, jobs, *commands[kind], output=output) == 2


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize(("name", "code", "files"), [("SIGTERM", 143, 2), ("SIGKILL", -9, 4)])
def test_a_killed_run_leaves_the_old_output_and_goes_on(cli, jobs, commands, output, name, code, files):
    output.parent.mkdir()
    output.write_text("old")
    command = [sys.executable, small_jobs.__file__, *commands["predict"], "-o", output]
    assert subprocess.run(command, env=os.environ | {"STOP": f"0 4 {name}"}, capture_output=True).returncode == code
    assert (output.read_text(), len(list(output.parent.iterdir()))) == ("old", files)
    assert finish(cli, jobs, *commands["predict"], output=output) == 2
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_two_interruptions_and_bad_rows(cli, jobs, commands, rows, output):
    rows.write_bytes(b"{cut off\n" * 9 + rows.read_bytes())
    for _ in range(2):
        interrupt(cli, jobs, *commands["predict"], "--skip_invalid", "-o", output)
    assert finish(cli, jobs, *commands["predict"], "--skip_invalid", output=output) == 1


@pytest.mark.parametrize("change", ["input", "input in disguise", "weights", "names", "threshold", "option"])
def test_nothing_is_taken_from_another_run(cli, jobs, relating, tokenizer, rows, names, output, tmp_path, change):
    model = shutil.copytree(relating, tmp_path / "model")
    command = ["extract", "--entities", names, "--relations", model, rows]
    interrupt(cli, jobs, *command, "-o", output)
    lines, before = rows.read_bytes().splitlines(keepends=True), rows.stat()
    if change == "input":
        rows.write_bytes(b"".join(lines[:-1]))
    elif change == "input in disguise":
        rows.write_bytes(b"".join(reversed(lines)))
        os.utime(rows, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "weights":
        random_model("lan", tokenizer, seed=2, no_relation_label=None).save_pretrained(model)
    elif change == "names":
        names.write_bytes(names.read_bytes().partition(b"\n")[2])
    command += {"threshold": ["--threshold", "0.1"], "option": ["--skip_invalid"]}.get(change, [])
    assert finish(cli, jobs, *command, output=output) == 5


def test_standard_input_goes_on_as_far_as_it_is_the_same(cli, jobs, saved, rows, output, monkeypatch):
    lines = rows.read_bytes().splitlines(keepends=True)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"".join(lines))))
    interrupt(cli, jobs, "predict", saved["lan"], "-", "-o", output)
    rows.write_bytes(b"".join(lines[:10] + lines[11:]))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(rows.read_bytes())))
    cli("predict", saved["lan"], "-", "-o", output)
    assert jobs.count == 4
    assert output.read_text(encoding="utf-8") == cli("predict", saved["lan"], rows).out


def test_a_mistyped_command_costs_no_progress(cli, jobs, commands, output):
    interrupt(cli, jobs, *commands["predict"], "-o", output)
    assert "no such file" in cli(*commands["predict"][:2], "absent.jsonl", "-o", output).error()
    assert finish(cli, jobs, *commands["predict"], output=output) == 2


def test_a_late_bad_row_leaves_nothing(cli, jobs, commands, rows, output):
    rows.write_bytes(rows.read_bytes() + b"{cut off\n")
    assert "rows.jsonl:41: " in cli(*commands["predict"], "-o", output).error()
    assert jobs.count == 5 and not list(output.parent.iterdir())


def test_damaged_progress_is_dropped(cli, jobs, commands, output):
    interrupt(cli, jobs, *commands["predict"], "-o", output)
    [progress] = output.parent.iterdir()
    progress.write_bytes(b"damaged" * 1000)
    assert finish(cli, jobs, *commands["predict"], output=output) == 5


def test_a_second_run_to_the_same_output_is_refused(cli, commands, output):
    output.parent.mkdir()
    with saving_progress(output, "key", iter):
        assert "another run is writing" in cli(*commands["predict"], "-o", output).error()
        assert len(list(output.parent.glob("*.progress"))) == 1


def test_a_disk_that_cannot_hold_progress_still_gets_the_output(cli, jobs, commands, output, monkeypatch):
    def no_locks(*args, **options):
        raise sqlite3.OperationalError("disk I/O error")

    monkeypatch.setattr(sqlite3, "connect", no_locks)
    assert "cannot save progress" in cli(*commands["predict"], "-o", output).err
    assert len(output.read_bytes().splitlines()) == 40


def test_an_output_with_the_longest_name(cli, jobs, commands, output):
    interrupt(cli, jobs, *commands["predict"], "-o", output := output.with_stem("名" * 83))
    assert finish(cli, jobs, *commands["predict"], output=output) == 2
