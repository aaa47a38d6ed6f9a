"""Time and peak memory of a command on a file, and on one with ten times its rows (Linux and macOS)."""

import argparse
import csv
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from commands import command

COLUMNS = ("head", "tail", "relation", "text")
FORMATS = ("jsonl", "json", "csv", "txt")
# Digits all read as one token, and rows that read alike would share one pass.
_NUMERALS = str.maketrans("0123456789", "零一二三四五六七八九")


def rows(count: int) -> Iterator[tuple[str, ...]]:
    for number in range(count):
        head, tail = f"青禾科技{number:06}".translate(_NUMERALS), "远川物流"
        yield head, tail, "收购", f"公告显示，{head}拟以{number % 97}.5亿元收购{tail}，交易预计在年内完成。"


def write_input(path: Path, count: int) -> None:
    """JSON Lines, a JSON array on one line, CSV as Chinese Excel saves it, or FinRE's rows."""
    objects = (json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False) for row in rows(count))
    with path.open("w", encoding="gb18030" if path.suffix == ".csv" else "utf-8", newline="") as stream:
        if path.suffix == ".jsonl":
            stream.writelines(item + "\n" for item in objects)
        elif path.suffix == ".json":
            stream.writelines(("," if index else "[") + item for index, item in enumerate(objects))
            stream.write("]")
        elif path.suffix == ".csv":
            csv.writer(stream).writerow(COLUMNS)
            csv.writer(stream).writerows(rows(count))
        else:
            stream.writelines("\t".join(row) + "\n" for row in rows(count))


def measure(arguments: list[str], folder: Path, extension: str, count: int) -> tuple[float, float]:
    """Seconds, start-up included, and the peak resident megabytes."""
    source, output = folder / f"input.{extension}", folder / "output.jsonl"
    write_input(source, count)
    figures = command(*arguments, source, "--output", output)
    with output.open("rb") as stream:
        if (written := sum(1 for _ in stream)) != count and arguments[0] != "extract":
            sys.exit(f"{count:,} rows of {extension} gave {written:,}")
    source.unlink()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="Such as: convert, or predict MODEL.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="The rows of the larger file.")
    parser.add_argument("--formats", type=lambda text: text.split(","), default=FORMATS, help=",".join(FORMATS))
    args = parser.parse_args()
    print(f"| Input | {args.rows // 10:,} rows | {args.rows:,} rows | Ratio of times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for extension in args.formats:
            small, small_memory = measure(args.command, Path(folder), extension, args.rows // 10)
            large, memory = measure(args.command, Path(folder), extension, args.rows)
            both = f"{small:.1f} s, {small_memory:.0f} MB | {large:.1f} s, {memory:.0f} MB"
            print(f"| .{extension} | {both} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
