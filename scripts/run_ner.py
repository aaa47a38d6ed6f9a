"""Train a tagger. It takes the arguments of `lattice-re train`; see docs/training.md."""

import sys

from lattice_re.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:], "--task", "ner"]))
