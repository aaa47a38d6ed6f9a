"""End-to-end triple F1 of a tagger and a classifier on annotated documents, at a threshold chosen on validation.

A triple is right when both spans and the label are, in either order with --undirected.
Gold triples that cross sentences, and gold relations that could not be read, count as missed.
"""

import argparse
import json
from typing import Any

from lattice_re import Extractor
from lattice_re.data.documents import read_documents
from lattice_re.training.relation_metric import precision_recall_f1

THRESHOLDS = [step / 20 for step in range(20)]


def judge(extractor: Extractor, source: str, undirected: bool) -> tuple[list[tuple[float, bool]], int]:
    """Each extracted triple's score and whether it is right, and the number of gold triples."""

    def fact(label: str, *spans: tuple[int, int]) -> tuple:
        return label, *(sorted(spans) if undirected else spans)

    judged: list[tuple[float, bool]] = []
    true = 0
    for document in read_documents(source):
        gold = {fact(label, head[1:3], tail[1:3]) for head, tail, label in document.relations}
        true += len(gold) + sum(str(row.error).startswith("the relation") for row in document.bad)
        # A fact that is said in both orders counts once, at its better score.
        said = {
            fact(x["label"], *((x[role]["start"], x[role]["end"]) for role in ("head", "tail"))): x["score"]
            for x in sorted(extractor(document.text), key=lambda triple: triple["score"])
        }
        judged += ((score, found in gold) for found, score in said.items())
    return judged, true


def scores(judged: list[tuple[float, bool]], true: int, threshold: float) -> dict[str, Any]:
    kept = [right for score, right in judged if score >= threshold]
    return precision_recall_f1(sum(kept), len(kept), true) | {"threshold": threshold, "said": len(kept), "true": true}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("entities", "relations", "validation", "test"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--undirected", action="store_true")
    args = parser.parse_args()
    extractor = Extractor(args.entities, args.relations)
    validation, test = (judge(extractor, source, args.undirected) for source in (args.validation, args.test))
    best = max(THRESHOLDS, key=lambda threshold: scores(*validation, threshold)["f1"])
    results = {"validation": scores(*validation, best), "test": scores(*test, best), "test at 0": scores(*test, 0)}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
