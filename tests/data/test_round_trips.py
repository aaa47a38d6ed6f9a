"""Seeded examples, written in each format by other means, read back the same."""

import csv
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

PIECES = [*"青禾科技𠮷é，、 ,;|\"'\\=+-@{[#", "NA", "000001", "Inc", "\u3000", "_x0041_"]
BREAKS = ["\n", "\r\n", "\t", "\u2028", "。"]
LABELS = ["NA", "000001", "1.0", "收购", "a,b", "None"]
COLUMNS = ["sentence", "relation", "head", "head_offset", "tail", "tail_offset"]


def examples(seed, pieces):
    rng = random.Random(seed)

    def noise():
        return "".join(rng.choices(pieces, k=rng.randint(0, 6)))

    for _ in range(40):
        names = [f"{mark}{noise()}{mark}" for mark in "甲乙"]
        rng.shuffle(names)
        text = f"起{noise()}{names[0]}{noise()}{names[1]}{noise()}止"
        rng.shuffle(names)
        head, tail = ({"text": name, "start": text.index(name), "end": text.index(name) + len(name)} for name in names)
        yield {"text": text, "head": head, "tail": tail, "relation": rng.choice(LABELS)}


def table(rows):
    return [
        [row["text"], row["relation"], *(row[role][key] for role in ("head", "tail") for key in ("text", "start"))]
        for row in rows
    ]


def json_lines(objects, path):
    path.write_bytes("".join(json.dumps(item, ensure_ascii=False) + "\n" for item in objects).encode())


def delimited(delimiter, encoding):
    def write(rows, path):
        with path.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows([COLUMNS, *table(rows)])

    return write


def deepke_json(rows, path):
    path.write_text(json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in table(rows)], indent=400))


def opennre(rows, path):
    def entity(mention):
        return {"name": mention["text"], "pos": [mention["start"], mention["end"]]}

    lines = (
        {"text": r["text"], "h": entity(r["head"]), "t": entity(r["tail"]), "relation": r["relation"]} for r in rows
    )
    json_lines(lines, path)


def finre(rows, path):
    lines = (f"{head}\t{tail}\t{relation}\t{text}\n\n" for text, relation, head, _, tail, _ in table(rows))
    path.write_bytes("".join(lines).encode())


def xlsx(rows, path):
    workbook = Workbook()
    for row in [COLUMNS, *table(rows)]:
        workbook.active.append(row)
    workbook.save(path)


def parquet(rows, path):
    pq.write_table(pa.Table.from_pylist(rows), path)


def doccano(rows, path):
    def document(row):
        entities = [
            {"id": role, "label": "X", "start_offset": row[role]["start"], "end_offset": row[role]["end"]}
            for role in ("head", "tail")
        ]
        relation = {"from_id": "head", "to_id": "tail", "type": row["relation"]}
        return {"text": row["text"], "entities": entities, "relations": [relation]}

    json_lines(map(document, rows), path)


def duie(rows, path):
    documents = (
        {"text": text, "spo_list": [{"subject": head, "predicate": relation, "object": {"@value": tail}}]}
        for text, relation, head, _, tail, _ in table(rows)
    )
    json_lines(documents, path)


def brat(rows, path):
    lines, origin = [], 0
    for number, row in enumerate(rows):
        for index, entity in enumerate((row["head"], row["tail"])):
            lines.append(f"T{number}{index}\tX {origin + entity['start']} {origin + entity['end']}\t{entity['text']}")
        lines.append(f"R{number}\t{row['relation']} Arg1:T{number}0 Arg2:T{number}1")
        origin += len(row["text"]) + 1
    path.mkdir()
    (path / "a.txt").write_bytes("\n".join(row["text"] for row in rows).encode())
    (path / "a.ann").write_bytes("\n".join(lines).encode())


WITH_BREAKS = {
    "jsonl": json_lines,
    "csv": delimited(",", "gb18030"),
    "semicolons": delimited(";", "utf-8-sig"),
    "tsv": delimited("\t", "utf-16"),
    "deepke": deepke_json,
    "opennre": opennre,
    "parquet": parquet,
}
ON_ONE_LINE = {"finre": finre, "xlsx": xlsx, "doccano": doccano, "duie": duie, "brat": brat}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", [*WITH_BREAKS, *ON_ONE_LINE])
def test_each_format_reads_back(name, seed, tmp_path, convert):
    rows = list(examples(seed, PIECES + BREAKS if name in WITH_BREAKS else PIECES))
    (WITH_BREAKS | ON_ONE_LINE)[name](rows, tmp_path / "rows")
    read = convert(tmp_path / "rows", "--no_relation_label", "negative")
    assert [row for row in read if row["relation"] != "negative"] == rows


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "xlsx"])
def test_our_own_output_reads_back(extension, seed, tmp_path, convert):
    rows = list(examples(seed, PIECES + BREAKS + ["\x1b"]))
    for row, opening in zip(rows, ["=", "'=", "+", "-", "@", "'", "\t", " "], strict=False):
        row["text"] = opening + row["text"][len(opening) :] if len(opening) == 1 else row["text"]
        row["relation"] = opening.strip() + "1+1"
    json_lines(rows, tmp_path / "rows")
    convert(tmp_path / "rows", "--output", tmp_path / f"out.{extension}")
    assert convert(tmp_path / f"out.{extension}") == rows
