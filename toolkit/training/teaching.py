"""What a run with `--teacher` reads before it makes its model: the teacher, and pairs for it to label."""

import logging
import random
from collections.abc import Iterable, Iterator
from itertools import batched, combinations
from typing import Any, NamedTuple

from datasets import Dataset

from ..data.options import ReadOptions
from ..data.raw_text import read_texts
from ..data.reading import checked, read_rows
from ..errors import InputError
from ..inference.loading import load_model
from ..inference.name_list import NameList
from ..inference.row_checks import readable_by
from ..tokenization.sentence_splitting import sentence_spans
from .arguments import Arguments
from .held_out import HeldOut
from .relation_batches import Pair, undirected
from .relation_scoring import entity_names

logger = logging.getLogger(__name__)

# The draw is the same for every --seed, so that runs can share the teacher's outputs.
DRAW_SEED = 0
_SENTENCES_AT_ONCE = 1024


class Teaching(NamedTuple):
    teacher: Any
    unlabelled: list[Pair]
    held_out: HeldOut


def prepare_teaching(arguments: Arguments, splits: dict[str, Dataset]) -> Teaching:
    flags, data = arguments.teaching, arguments.data
    assert flags.teacher is not None
    teacher = load_model(flags.teacher, "relation-classification")
    held_out = HeldOut(text for name, rows in splits.items() if name != "train" for text in rows["text"][:])
    # The flags that name columns describe the training file, so they do not apply here.
    options = ReadOptions(skip_invalid=data.skip_invalid, encoding=data.encoding)
    sources: list[Iterable[Pair]] = []
    if flags.unlabelled_file:
        rows = checked(readable_by(teacher.tokenizer, read_rows(flags.unlabelled_file, options)), data.skip_invalid)
        examples = (row.example for row in rows if row.example)
        sources.append(Pair(x.text, x.head[1:3], x.tail[1:3]) for x in examples)
    if flags.unlabelled_text:
        texts = (text for _, text in read_texts([flags.unlabelled_text], options))
        sources.append(_pairs_of_known_names(texts, splits["train"], teacher))
    if not sources:
        return Teaching(teacher, [], held_out)
    pairs = _draw((pair for source in sources for pair in source), flags.max_unlabelled_pairs, held_out)
    if not pairs:
        raise InputError("the unlabelled data gives no pair: raw text needs two of the training names in one sentence")
    return Teaching(teacher, pairs, held_out)


def _pairs_of_known_names(texts: Iterable[str], train: Dataset, teacher: Any) -> Iterator[Pair]:
    tokenizer = teacher.tokenizer
    find_names = NameList(sorted(entity_names(train)), tokenizer.vocabulary.folding)
    sentences = (text[start:end] for text in texts for start, end in sentence_spans(text, tokenizer.longest_sentence))
    for chunk in batched(sentences, _SENTENCES_AT_ONCE, strict=False):
        for sentence, entities in zip(chunk, find_names(chunk), strict=True):
            for first, second in combinations([(x["start"], x["end"]) for x in entities], 2):
                yield Pair(sentence, first, second)
                if not teacher.config.text_order_only:
                    yield Pair(sentence, second, first)


def _draw(pairs: Iterable[Pair], limit: int, held_out: HeldOut) -> list[Pair]:
    """At most `limit` pairs, each in all its directions, and as evenly from the sentences as they allow."""
    by_text: dict[str, dict[Pair, list[Pair]]] = {}
    for pair in pairs:
        by_text.setdefault(pair.text, {}).setdefault(undirected(pair), []).append(pair)
    kept = [list(groups.values()) for text, groups in by_text.items() if not held_out.overlaps(text)]
    logger.info("left out %d unlabelled sentences that overlap validation or test text", len(by_text) - len(kept))
    rng = random.Random(DRAW_SEED)
    turns = [(turn, rng.random(), x) for groups in kept for turn, x in enumerate(rng.sample(groups, len(groups)))]
    return [pair for _, _, group in sorted(turns)[:limit] for pair in dict.fromkeys(group)]
