"""Which label means that a pair has no relation."""

from collections.abc import Iterable

from ..errors import InputError
from .columns import plain

DEFAULT_NO_RELATION_LABEL = "NA"
_USUAL_NAMES = (
    "na unknown norelation norel none null nil other others unrelated notrelated "
    "无 无关 无关系 没有关系 未知 其他 其它 無 無關 無關係"
)


def find_no_relation_label(labels: Iterable[str], named: str | None = None) -> str | None:
    """`named` if it is given, else the one label with a usual name, else None."""
    distinct = sorted(set(labels))
    if named is not None:
        if named not in distinct:
            listed = ", ".join(distinct[:50])
            raise InputError(f"--no_relation_label {named!r} is not among the labels: {listed}")
        return named
    usual = [label for label in distinct if plain(label) in _USUAL_NAMES.split()]
    if len(usual) > 1:
        listed = " and ".join(map(repr, usual))
        raise InputError(f"labels {listed} could each mean no relation; choose one with --no_relation_label")
    return usual[0] if usual else None
