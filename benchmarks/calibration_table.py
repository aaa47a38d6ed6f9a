"""How often a classifier's relations are right, by score and above each threshold."""

import argparse
from itertools import pairwise

import lattice_re
from lattice_re.training.relation_batches import gold_labels

EDGES = (0.0, 0.5, 0.7, 0.9, 1.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", help="Labelled rows that the model was not calibrated on.")
    args = parser.parse_args()
    pipe, gold = lattice_re.load_pipeline(args.model), gold_labels(lattice_re.load_relations(args.file))
    results = zip(pipe([pair._asdict() for pair in gold]), gold.values(), strict=True)
    none = pipe.model.config.no_relation_label
    said = [(x["score"], x["label"] in labels) for x, labels in results if x["label"] != none]
    print("| Scores | Relations | Mean score | Precision | Precision from here up |\n|---|---:|---:|---:|---:|")
    for low, high in pairwise(EDGES):
        if band := [(score, right) for score, right in said if low <= score < high]:
            columns = (*zip(*band, strict=True), [right for score, right in said if score >= low])
            means = " | ".join(f"{100 * sum(column) / len(column):.0f}%" for column in columns)
            print(f"| {low:g} to {min(high, 1):g} | {len(band):,} | {means} |")


if __name__ == "__main__":
    main()
