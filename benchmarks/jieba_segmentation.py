"""Word F1 of jieba's segmenter on a segmented file, counted as `lattice-re evaluate` counts a tagger's."""

import argparse

import jieba

from lattice_re import load_entities
from lattice_re.training.relation_metric import precision_recall_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    right = said = true = 0
    for row in load_entities(parser.parse_args().file):
        gold = {(word["start"], word["end"]) for word in row["entities"]}
        found = {(start, end) for word, start, end in jieba.tokenize(row["text"]) if word.strip()}
        right, said, true = right + len(gold & found), said + len(found), true + len(gold)
    print(precision_recall_f1(right, said, true))


if __name__ == "__main__":
    main()
