"""Where TACRED's rows differ from other rows of tokens."""

from typing import Any

from .record import as_list, as_offset, as_text
from .trees import counts_from_zero, written_heads

KEYS = {"subj_start", "subj_end", "obj_start", "obj_end"}
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def is_tacred(columns: dict[str, str]) -> bool:
    """`columns` are by role. Rows that also name their entities are checked against the names instead."""
    return "tokens" in columns and KEYS.issubset(columns.values()) and columns.keys().isdisjoint(("head", "tail"))


def from_tacred(values: dict[str, Any]) -> dict[str, Any]:
    """`values`, keyed by role, with exclusive ends and real brackets."""
    tokens = (as_text(token, "a token") for token in as_list(values["tokens"], "tokens"))
    values = {role: value for role, value in values.items() if role != "text"}
    values["tokens"] = [BRACKETS.get(token.upper(), token) for token in tokens]
    # The loader on the Hub counts heads from 0, and has already made the ends exclusive.
    if not counts_from_zero(written_heads(values.get("heads"))):
        for role in ("head", "tail"):
            end = as_offset(values[f"{role}_end"], f"the {role}'s end")
            values[f"{role}_end"] = None if end is None else end + 1
    return values
