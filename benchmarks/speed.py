"""Time text to label, tokenizing included, through each interface and beside BERT-base. Run it on an idle machine."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch
from bert_baseline import MarkedBert
from commands import command

import lattice_re
from lattice_re.data.writing import write_records
from lattice_re.training.relation_batches import pair_of

BERT_ROWS, BATCH_SIZE, LARGE_ROWS = 256, 64, 100_000
Rows = list[dict[str, Any]]


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def sorted_batches(rows: Rows) -> list[Rows]:
    rows = sorted(rows, key=lambda row: (len(row["text"]), row["text"]))
    return [rows[start : start + BATCH_SIZE] for start in range(0, len(rows), BATCH_SIZE)]


@torch.inference_mode()
def model_loop(tokenizer: Any, model: Any, rows: Rows) -> None:
    for batch in sorted_batches(rows):
        spans = [[(row[role]["start"], row[role]["end"]) for role in ("head", "tail")] for row in batch]
        model(**tokenizer([row["text"] for row in batch], entity_spans=spans, return_tensors="pt"))


def sampled_batches(rows: Rows) -> list[Rows]:
    """For the slow models. Taken evenly from the sorted rows, so that lengths and padding are the whole set's."""
    ordered, size, count = [row for batch in sorted_batches(rows) for row in batch], 16, BERT_ROWS // 16
    starts = ((2 * index + 1) * len(ordered) // (2 * count) - size // 2 for index in range(count))
    return [ordered[start : start + size] for start in starts]


def rate_on_sample(classify: Callable[[Rows], Any], rows: Rows) -> float:
    batches = sampled_batches(rows)
    with torch.inference_mode():
        classify(batches[0])  # to warm up
        started = time.perf_counter()
        for batch in batches:
            classify(batch)
    return BERT_ROWS / (time.perf_counter() - started)


def bert_rates(rows: Rows) -> dict[str, float]:
    """The baseline with head and tail markers, one pass a row. Only its time matters, so it is not trained."""
    model = MarkedBert(labels=2, share_directions=False).eval()
    model.bert.set_attn_implementation("sdpa")
    rates = {}
    for dtype in ("float32", "bfloat16"):
        model.to(getattr(torch, dtype))
        rates[dtype] = rate_on_sample(lambda batch: model([pair_of(row) for row in batch]), rows)
    return rates


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def time_classifier(name: str, rows: Rows, bert: dict[str, float], folder: Path) -> None:
    pipe = lattice_re.load_pipeline(name)
    title, slow = Path(name).name, pipe.model.config.encoder_config is not None
    rate = rate_on_sample(pipe, rows) if slow else len(rows) / seconds(lambda: pipe(rows))
    report(f"{title}: pipeline", f"{rate:,.1f} rows/s, {rate / bert['float32']:.1f}× BERT-base in float32")
    if slow:
        return
    bare = seconds(lambda: model_loop(pipe.tokenizer, pipe.model, rows))
    report(f"{title}: tokenizer and model in a loop", f"{len(rows) / bare:,.0f} rows/s")
    tokenizing = seconds(lambda: model_loop(pipe.tokenizer, lambda **batch: None, rows))
    report(f"{title}: the tokenizer's share of that", f"{tokenizing / bare:.0%}")
    one_way = [row for row in rows if row["head"]["start"] < row["tail"]["start"]]
    report(
        f"{title}: pipeline, one direction of each pair", f"{len(one_way) / seconds(lambda: pipe(one_way)):,.0f} rows/s"
    )
    report(f"{title}: pipeline, one row", f"{1000 * seconds(lambda: pipe(rows[0]), repeats=99):.1f} ms")
    elapsed, memory = command("predict", name, folder / "large.jsonl")
    report(f"{title}: `predict`, {LARGE_ROWS:,} rows", f"{LARGE_ROWS / elapsed:,.0f} rows/s, {memory:.0f} MB")
    report(f"{title}: `predict`, one row", f"{command('predict', name, folder / 'one.jsonl')[0]:.1f} s")


def time_extraction(tagger: str, classifier: str, file: str) -> None:
    text = Path(file).read_text(encoding="utf-8")
    extractor = lattice_re.Extractor(tagger, classifier)
    report("Tagger: pipeline", f"{len(text) / seconds(lambda: extractor.find_entities(text), 1):,.0f} characters/s")
    report("`Extractor`", f"{len(text) / seconds(lambda: extractor(text), 1):,.0f} characters/s")
    elapsed, memory = command("extract", "--entities", tagger, "--relations", classifier, file)
    report(f"`extract`, {len(text):,} characters", f"{len(text) / elapsed:,.0f} characters/s, {memory:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="Relation rows, such as FinRE's test file.")
    parser.add_argument("classifiers", nargs="+")
    parser.add_argument("--extract", nargs=3, metavar=("TAGGER", "CLASSIFIER", "TEXT"))
    args = parser.parse_args()
    rows = lattice_re.load_relations(args.file).select_columns(["text", "head", "tail"]).to_list()
    print("| What | Figure |\n|---|---|")
    bert = bert_rates(rows)
    for dtype, rate in bert.items():
        report(f"BERT-base, {dtype}", f"{rate:.1f} rows/s")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # Each repeat gets another last character, or equal rows would share one pass.
        repeated = enumerate(islice(cycle(rows), LARGE_ROWS))
        large = (row | {"text": row["text"] + chr(0x4E00 + index // len(rows))} for index, row in repeated)
        write_records(large, folder / "large.jsonl", [])
        write_records(rows[:1], folder / "one.jsonl", [])
        for name in args.classifiers:
            time_classifier(name, rows, bert, folder)
    if args.extract:
        time_extraction(*args.extract)
    report("`lattice-re --help`", f"{statistics.median(command('--help')[0] for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
