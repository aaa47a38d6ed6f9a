"""What a user can say about an input file. The command line's flags are made from these fields."""

from dataclasses import dataclass, field
from typing import Any, ClassVar


def _option(description: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass
class ReadOptions:
    needed_roles: ClassVar[tuple[str, ...]] = ("text", "head", "tail")

    text_column: str | None = _option("The column with the text, where it has no usual name.")
    head_column: str | None = _option("The column with the head entity, where it has no usual name.")
    tail_column: str | None = _option("The column with the tail entity, where it has no usual name.")
    relation_column: str | None = _option("The column with the gold label, where it has no usual name.")
    no_relation_label: str | None = _option("The label that means no relation, where it has no usual name.")
    sheet: str | None = _option("The one sheet of a workbook to read. By default, every sheet with a header.")
    encoding: str | None = _option("The encoding of text files, where it is not UTF-8, UTF-16 or GB18030.")
    skip_invalid: bool = _option("List bad rows and go on, instead of stopping at the first.", default=False)


class TextOptions(ReadOptions):
    """For tables of bare texts, whose header names no entities."""

    needed_roles = ("text",)
