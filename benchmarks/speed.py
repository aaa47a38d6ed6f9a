"""Time text to label, tokenizing included, through each interface and beside BERT-base. Run it on an idle machine."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import bert_speed
import torch
from commands import command
from timing import rate, report, seconds
from workloads import WHOLE_FILE, Rows, repeated, sorted_batches, workloads

import lattice_re
from lattice_re.cli.common import quiet_libraries
from lattice_re.data.writing import write_records
from lattice_re.training.tasks import task_of

LARGE_ROWS = 100_000
PARTS = ("pipeline", "large", "export", "extract", "training", "start")


def rows_of(file: str) -> Rows:
    return lattice_re.load_relations(file).select_columns(["text", "head", "tail"]).to_list()


@torch.inference_mode()
def bare_loop(pipe: Any, rows: Rows, with_model: bool = True) -> None:
    for batch in sorted_batches(rows, 128 if pipe.device.type == "cpu" else 1024):
        spans = [[(row[role]["start"], row[role]["end"]) for role in ("head", "tail")] for row in batch]
        inputs = pipe.tokenizer([row["text"] for row in batch], entity_spans=spans, return_tensors="pt")
        if with_model:
            pipe.model(**inputs.to(pipe.device))


class Benchmark:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder, self.rows = args, folder, rows_of(args.file)
        self.pipes = {name: lattice_re.load_pipeline(name, device=str(args.device)) for name in args.classifiers}
        for pipe in self.pipes.values():
            pipe.bf16 = args.bf16
        self.small = {name: pipe for name, pipe in self.pipes.items() if pipe.model.config.encoder_config is None}

    def pipeline(self) -> None:
        bert = bert_speed.in_pytorch(self.args.device, self.args.bf16)
        one_way = [row for row in self.rows if row["head"]["start"] < row["tail"]["start"]]
        for workload, rows in workloads(self.rows).items():
            report(f"BERT-base: {workload}", f"{(bar := rate(bert, rows)):,.1f} rows/s")
            for name, pipe in self.pipes.items():
                report(f"{Path(name).name}: {workload}", _beside(rate(pipe, rows), bar))
                if workload == WHOLE_FILE and name in self.small:
                    report(f"{Path(name).name}: one direction of each pair", _beside(rate(pipe, one_way), bar))
        for name, classify in ({"BERT-base": bert} | self.pipes).items():
            report(f"{Path(name).name}: one row", f"{1000 * seconds(partial(classify, self.rows[:1])):.1f} ms")

    def large(self) -> None:
        rows, file, one = repeated(self.rows, LARGE_ROWS), self.folder / "large.jsonl", self.folder / "one.jsonl"
        write_records(rows, file, [])
        write_records(rows[:1], one, [])
        for name, pipe in self.small.items():
            title, bare = f"{Path(name).name}, {LARGE_ROWS:,} rows", rate(partial(bare_loop, pipe), rows)
            report(f"{title}: tokenizer and model in a loop", f"{bare:,.0f} rows/s")
            tokenizer = rate(partial(bare_loop, pipe, with_model=False), rows)
            report(f"{title}: the tokenizer's share of it", f"{bare / tokenizer:.0%}")
            report(f"{title}: pipeline", f"{(piped := rate(pipe, rows)):,.0f} rows/s, {piped / bare:.0%} of the loop")
            options = ("--device", self.args.device, "--output", self.folder / "output.jsonl")
            (elapsed, memory), (start_up, _) = (command("predict", name, x, *options) for x in (file, one))
            whole, running = LARGE_ROWS / elapsed, LARGE_ROWS / (elapsed - start_up)
            report(f"{title}: `predict`", f"{whole:,.0f} rows/s, {whole / bare:.0%} of the loop, {memory:.0f} MB")
            report(f"{title}: `predict` after its start-up of {start_up:.1f} s", f"{running / bare:.0%} of the loop")

    def export(self) -> None:
        bar = rate(bert_speed.in_onnx(self.rows[:3], self.folder), self.rows)
        report("BERT-base: ONNX, int8", f"{bar:,.1f} rows/s")
        labelled = lattice_re.load_relations(self.args.file)
        for name, pipe in self.small.items():
            score = partial(task_of(pipe.model).score, rows=labelled)
            for kind, flags in (("float32", []), ("int8", ["--int8"])):
                command("export", name, "--output", self.folder / "exported", *flags)
                exported = lattice_re.load_pipeline(self.folder / "exported")
                change = 100 * (score(exported)["f1"] - score(pipe)["f1"])
                report(
                    f"{Path(name).name}: ONNX, {kind}", f"{_beside(rate(exported, self.rows), bar)}, F1 {change:+.2f}"
                )

    def extract(self) -> None:
        tagger, classifier, file = self.args.extract
        text = Path(file).read_text(encoding="utf-8")
        extractor = lattice_re.Extractor(tagger, classifier, device=str(self.args.device))
        for title, work in (("Tagger: pipeline", extractor.find_entities), ("`Extractor`", extractor)):
            report(title, f"{len(text) / seconds(partial(work, text), partial(work, text[:100])):,.0f} characters/s")
        models = ("--entities", tagger, "--relations", classifier, "--device", self.args.device)
        elapsed, memory = command("extract", *models, file)
        report(f"`extract`, {len(text):,} characters", f"{len(text) / elapsed:,.0f} characters/s, {memory:.0f} MB")

    def training(self) -> None:
        bar = bert_speed.epoch_seconds(rows_of(self.args.train_file), self.args.device, self.args.bf16)
        report("BERT-base: one epoch", f"{bar:,.0f} s")
        output, precision = self.folder / "run", ("--bf16", self.args.bf16, "--use_cpu", self.args.device.type == "cpu")
        for model_type in ("lan", "aglstm"):
            files = ("--train_file", self.args.train_file, "--validation_file", self.args.file, "--output_dir", output)
            brief = ("--num_train_epochs", 1, "--max_eval_samples", 8, "--overwrite_output_dir", "--disable_tqdm")
            _, memory = command("train", "--preset", "small", "--model_type", model_type, *files, *brief, *precision)
            elapsed = json.loads((output / "metrics.json").read_bytes())["train"]["seconds"]
            report(f"{model_type} small: one epoch", f"{elapsed:.1f} s, {bar / elapsed:.1f}×, {memory:,.0f} MB")

    def start(self) -> None:
        for arguments in (["--help"], ["predict"], ["train", "--output_dir", "out", "--no_such_flag"]):
            times = sorted(command(*arguments, fails="--help" not in arguments)[0] for _ in range(3))
            report(f"`lattice-re {' '.join(arguments)}`", f"{times[1]:.2f} s")


def _beside(speed: float, bar: float) -> str:
    return f"{speed:,.1f} rows/s, {speed / bar:.1f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="Labelled relation rows, such as FinRE's test file.")
    parser.add_argument("classifiers", nargs="+")
    parser.add_argument("--extract", nargs=3, metavar=("TAGGER", "CLASSIFIER", "TEXT"))
    parser.add_argument("--train_file", help="The rows of which one epoch is timed.")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--bf16", action="store_true", help="For BERT, the backbones and training.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    quiet_libraries()
    lacks_input = {"extract": not args.extract, "training": not args.train_file}
    print(f"{args.device}, {torch.get_num_threads()} threads\n\n| What | Figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(args, Path(folder))
        for part in args.only:
            if not lacks_input.get(part):
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
