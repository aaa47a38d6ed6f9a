"""One row or JSON object of a file, before its columns have a meaning, and how its values are read."""

import json
import re
from typing import Any, NamedTuple

WHOLE_NUMBER = re.compile(r"-?\d{1,18}(\.0*)?")


class Record(NamedTuple):
    source: str  # "file:line"
    fields: dict[str, Any]
    error: str | None = None


def as_text(value: Any, what: str) -> str:
    """A name or a label without the spaces around it. A missing value is empty."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | dict):
        raise ValueError(f"{what} should be text, not {brief(value)}")
    if value is None or value != value:  # NaN is how pandas writes a missing value
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_offset(value: Any, what: str) -> int | None:
    if type(value) is int:
        return value
    written = as_text(value, what)
    if written and not WHOLE_NUMBER.fullmatch(written):
        raise ValueError(f"{what} should be a whole number, not {brief(value)}")
    return int(written.partition(".")[0]) if written else None


def as_list(value: Any, what: str) -> list[Any]:
    """A list, which a table holds as JSON in one cell."""
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except ValueError, RecursionError:
        parsed = None
    if not isinstance(parsed, list | tuple):
        raise ValueError(f"{what} should be a list, not {brief(value)}")
    return list(parsed)


def brief(value: Any) -> str:
    """A value quoted for a message, which must stay one short line."""
    quoted = repr(value)
    return quoted if len(quoted) <= 60 else quoted[:60] + "…"


def with_columns(columns: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """`columns` and then `added`. A column whose name is taken is kept as `input_<name>`."""
    return {free_name(name, columns) if name in added else name: value for name, value in columns.items()} | added


def free_name(name: str, columns: dict[str, Any]) -> str:
    while name in columns:
        name = f"input_{name}"
    return name


def with_class_names(value: Any, feature: Any) -> Any:
    """`value` with class numbers as their names, by the `datasets` features that describe it (as plain data)."""
    if not feature or not isinstance(feature, dict):
        return value
    if isinstance(value, dict):
        return {key: with_class_names(item, feature.get(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [with_class_names(item, feature.get("feature")) for item in value]
    if feature.get("_type") == "ClassLabel" and type(value) is int and value < len(feature["names"]):
        return feature["names"][value] if value >= 0 else None  # test splits hide their labels as -1
    return value
