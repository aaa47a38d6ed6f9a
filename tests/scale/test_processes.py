"""Two CPU processes on loopback."""

import json
import os
import socket
import subprocess
import sys

import pytest
import small_jobs
import torch
from support import PAIRS, SAMPLE, write_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
ENVIRONMENT = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
CAPTURED = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}


@pytest.fixture(autouse=True)
def one_thread():
    """As the launched processes have, since the number of threads may change a score's last digit."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def torchrun(*arguments):
    launcher = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", "--master-port", free_port()]
    done = subprocess.run([sys.executable, "-m", *launcher, *arguments], env=ENVIRONMENT, timeout=300, **CAPTURED)
    assert done.returncode == 0, done.stderr[-4000:]
    return done


def two_machines(folders, commands, **variables):
    """Each process in a folder of its own, with no launcher that would stop one when the other fails."""
    group = ENVIRONMENT | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": "2"} | variables
    processes = []
    try:
        for rank, (folder, command) in enumerate(zip(folders, commands, strict=True)):
            folder.mkdir(exist_ok=True)
            arguments = [sys.executable, small_jobs.__file__, *command]
            processes.append(subprocess.Popen(arguments, cwd=folder, env=group | {"RANK": str(rank)}, **CAPTURED))
        return [(process.communicate(timeout=300)[1], process.returncode) for process in processes]
    finally:
        for process in processes:
            process.kill()


def test_torchrun_prints_the_output_of_one_process(cli, jobs, commands):
    done = torchrun(small_jobs.__file__, *commands["predict"])
    assert done.stdout == cli(*commands["predict"]).out
    assert [done.stderr.count(f"rank {rank} starts a job") for rank in (0, 1)] == [3, 2]


def test_only_rank_zero_reads_and_writes(cli, jobs, commands, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [*commands["extract"][:-1], "rows.jsonl"]
    outcomes = two_machines([tmp_path, tmp_path / "other"], [[*command, "-o", "out.jsonl"]] * 2)
    assert [(log.count("starts a job"), code) for log, code in outcomes] == [(3, 0), (2, 0)]
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == cli(*command).out != ""
    assert not list((tmp_path / "other").iterdir())


def test_a_killed_worker_fails_the_run_and_one_process_can_finish_it(cli, jobs, commands, tmp_path):
    command = [*commands["predict"], "-o", output := tmp_path / "out.jsonl"]
    [(log, code), (_, killed)] = two_machines([tmp_path] * 2, [command] * 2, STOP="1 2 SIGKILL")
    assert (code, killed, output.exists()) == (1, -9, False)
    assert "error: lost process 1" in log and "Traceback" not in log
    assert (cli(*command).code, jobs.count) == (0, 2)
    assert output.read_text(encoding="utf-8") == cli(*commands["predict"]).out


def test_a_worker_with_another_model_is_refused(saved, rows, tmp_path):
    commands = [["predict", saved[kind], rows] for kind in ("lan", "aglstm")]
    [(log, code), (_, other_code)] = two_machines([tmp_path] * 2, commands)
    assert (code, other_code) == (1, 1) and "error: process 1 has another model" in log


def test_processes_that_name_files_of_their_own_are_refused(saved, rows, tmp_path):
    commands = [["predict", saved["lan"], rows, "-o", f"out{rank}.jsonl"] for rank in range(2)]
    [(log, code), (_, other_code)] = two_machines([tmp_path] * 2, commands)
    assert (code, other_code) == (1, 1) and "error: process 1 names other files" in log


def test_evaluate_prints_once(cli, saved, tmp_path, monkeypatch):
    labelled = write_jsonl(tmp_path / "labelled.jsonl", [PAIRS[0] | {"relation": "收购"}])
    command, printed = ["evaluate", saved["lan"], labelled], []
    alone = cli(*command).out
    for rank in "01":
        for name, value in {"MASTER_ADDR": "127.0.0.1", "WORLD_SIZE": "2", "RANK": rank}.items():
            monkeypatch.setenv(name, value)
        printed.append(cli(*command)[:2])
    assert printed == [(0, alone), (0, "")] and alone


def test_two_processes_train_one_model(cli, word_list, tmp_path):
    flags = ["--config_overrides", "hidden_size=64", "--lexicon", word_list, "--num_train_epochs", "12", "--use_cpu"]
    flags += ["--per_device_train_batch_size", "32", "--output_dir", run := tmp_path / "run"]
    done = torchrun("-m", "lattice_re", "train", "--dataset_name", "sample", "--do_train", "--do_predict", *flags)
    metrics = json.loads((run / "metrics.json").read_bytes())
    assert json.loads(done.stdout)["test"]["f1"] == metrics["test"]["f1"] > 0.8
    assert json.loads(cli("evaluate", run, SAMPLE["test"]).out) == metrics["test"]
    assert len((run / "predictions.jsonl").read_bytes().splitlines()) == 80
