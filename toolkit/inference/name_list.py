"""Find the names of a list in text, in place of a tagger."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data.raw_text import read_lines
from ..errors import InputError
from ..tokenization.mention_finding import splits_word
from ..tokenization.sentence_splitting import sentence_spans
from ..tokenization.word_matching import WordMatcher, code_points


def read_names(path: str | Path) -> dict[str, str | None]:
    """One name a line, with an optional type after a tab."""
    names = {}
    for number, line in read_lines(path):
        name, entity_type, *rest = (field.strip() for field in f"{line}\t".split("\t"))
        if not name or any(rest):
            raise InputError(f"{path}:{number}: expected a name, and optionally a tab and its type")
        names[name] = entity_type or None
    return names


class NameList:
    """Width, letter case and traditional characters make no difference. Of overlapping names, the longest wins."""

    def __init__(self, names: Iterable[str] | Mapping[str, str | None], folding: Mapping[int, int]) -> None:
        types = names if isinstance(names, Mapping) else dict.fromkeys(names)
        folded = {name.strip().translate(folding): kind for name, kind in types.items() if name.strip()}
        if not folded:
            raise InputError("the list of entity names is empty")
        self.names = dict(types)
        self.matcher, self.types, self.folding = WordMatcher(list(folded)), list(folded.values()), folding
        punctuated = (name.strip() for name in types if len(list(sentence_spans(f"{name} A"))) > 1)
        self.punctuated = re.compile("|".join(re.escape(name.translate(folding)) for name in punctuated))

    def without_inner_stops(self, text: str) -> str:
        """The text to split into sentences: of the same length, with names such as "Yahoo!" blanked."""
        if not self.punctuated.pattern:
            return text
        characters = list(text)
        for match in self.punctuated.finditer(text.translate(self.folding)):
            characters[match.start() : match.end()] = "X" * len(match[0])
        return "".join(characters)

    def __call__(self, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
        """As the tagging pipeline gives them."""
        folded = [text.translate(self.folding) for text in texts]
        width = max(map(len, texts), default=1)
        matches = zip(*(column.tolist() for column in self.matcher.match(code_points(folded, width))), strict=True)
        found: list[list[dict[str, Any]]] = [[] for _ in texts]
        taken: set[int] = set()
        for position, length, name in sorted(matches, key=lambda match: (-match[1], match[0])):
            row, start = divmod(position, width)
            end, covered = start + length, range(position, position + length)
            if taken.isdisjoint(covered) and not (splits_word(folded[row], start) or splits_word(folded[row], end)):
                taken.update(covered)
                found[row].append({"text": texts[row][start:end], "start": start, "end": end, "type": self.types[name]})
        return [sorted(entities, key=lambda entity: entity["start"]) for entities in found]
