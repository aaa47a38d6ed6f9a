"""Write the rows that the SanWen recipes take from SanWen's annotated training documents.

SanWen's own rows name the earlier entity first, whichever way the relation runs, so these do too.

  pairs.jsonl  every related pair within a sentence, and a draw of the unrelated ones
  train.jsonl  SanWen's training rows, those pairs, and the same pairs in reverse as unrelated

The related pairs are there because SanWen's rows are cut at the tail's clause. With whole sentences among the unrelated
rows only, a model would learn that a whole sentence has no relation.
"""

import argparse
import random
from pathlib import Path

import lattice_re
from lattice_re.data.loading import each_row
from lattice_re.data.options import ReadOptions
from lattice_re.data.raw_text import read_texts
from lattice_re.data.reading import read_rows
from lattice_re.data.writing import write_records
from lattice_re.training.held_out import HeldOut
from lattice_re.training.relation_batches import Pair, pair_of, undirected

NO_RELATION, UNRELATED_FOR_EACH_RELATED, LONGEST_SENTENCE = "unknown", 4, 120


def record(pair: Pair, label: str) -> dict[str, object]:
    head, tail = ({"text": pair.text[start:end], "start": start, "end": end} for start, end in pair[1:3])
    return {"text": pair.text, "head": head, "tail": tail, "relation": label}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path, help="The folder with Training, Validation and Testing.")
    parser.add_argument("output", type=Path, help="The folder to write to.")
    parser.add_argument("--data_dir", help="A local copy of SanWen.")
    args = parser.parse_args()
    sanwen = lattice_re.load_dataset("sanwen", args.data_dir)
    texts = [text for split in ("validation", "test") for text in sanwen[split]["text"][:]]
    texts += (text for name in ("Validation", "Testing") for _, text in read_texts([args.documents / name]))
    held_out, known = HeldOut(texts), set(sanwen["train"]["relation"][:]) - {NO_RELATION}

    labels: dict[Pair, str] = {}
    for row in read_rows(args.documents / "Training", ReadOptions()):
        if (x := row.example) and len(x.text) <= LONGEST_SENTENCE:
            pair = undirected(Pair(x.text, x.head[1:3], x.tail[1:3]))
            labels[pair] = str(x.relation) if x.relation in known else labels.get(pair, NO_RELATION)
    shared = {text for text in {pair.text for pair in labels} if held_out.overlaps(text)}
    related, unrelated = (
        [pair for pair, label in labels.items() if pair.text not in shared and (label in known) == wanted]
        for wanted in (True, False)
    )
    pairs = related + random.Random(0).sample(unrelated, UNRELATED_FOR_EACH_RELATED * len(related))
    print(f"{len(related):,} related pairs of {len(pairs):,}; left out {len(shared):,} validation or test sentences")

    forward = [record(pair, labels[pair]) for pair in pairs]
    backward = [record(pair.reversed(), NO_RELATION) for pair in pairs]
    own = [record(pair_of(row), row["relation"]) for row in each_row(sanwen["train"])]
    write_records(forward, args.output / "pairs.jsonl", [])
    write_records(own + forward + backward, args.output / "train.jsonl", [])


if __name__ == "__main__":
    main()
