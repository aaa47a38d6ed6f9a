"""Which column holds what."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..errors import InputError
from .options import ReadOptions
from .record import Record, brief

_ENTITY_NAMES = {
    "head": "head h headentity subject subj subjectentity entity1 ent1 e1 arg1 firstentity sourceentity "
    "头实体 首实体 实体1 实体一 实体a 主体 主语 主实体 頭實體 實體1 主體",
    "tail": "tail t tailentity object obj objectentity entity2 ent2 e2 arg2 secondentity targetentity "
    "尾实体 实体2 实体二 实体b 客体 宾语 客实体 尾實體 實體2 客體",
}
_ENTITY_PARTS = {
    "": "text name mention word 名称",
    "_start": "start offset begin startoffset 位置 起始位置 开始位置 起点 偏移",
    "_end": "end endoffset 结束位置 终点",
    "_span": "pos span",
    "_type": "type 类型 類型",
}
_USUAL_NAMES = {
    "text": "text sentence sent sentencetext content context 文本 句子 语句 内容 正文 原文 文本内容 語句 內容",
    "tokens": "token tokens",
    "relation": "relation label rel predicate relationtype relationlabel relationship "
    "关系 关系类型 关系类别 关系名称 关系标签 标签 谓语 關係 關係類型 標籤",
    **_ENTITY_NAMES,
}
ROLE_OF_NAME = {name: role for role, names in _USUAL_NAMES.items() for name in names.split()} | {
    name + ending: entity + part
    for entity, names in _ENTITY_NAMES.items()
    for name in names.split()
    for part, endings in _ENTITY_PARTS.items()
    for ending in endings.split()
}
NAMEABLE_ROLES = ("text", "head", "tail", "relation")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its letter case, width, spacing and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def candidates(names: Iterable[str], options: ReadOptions) -> dict[str, list[str]]:
    """The columns that could play each role. An option leaves only the column that it names."""
    names = list(names)
    named = {
        role: [wanted] if wanted in names else [name for name in names if plain(name) == plain(wanted)]
        for role in NAMEABLE_ROLES
        if (wanted := getattr(options, f"{role}_column"))
    }
    taken = {name for matches in named.values() for name in matches}
    found: dict[str, list[str]] = {}
    for name in names:
        if name not in taken and (role := ROLE_OF_NAME.get(plain(name))):
            found.setdefault(role, []).append(name)
    # In this package's own output `label` is the prediction.
    if any(plain(name) == "relation" for name in found.get("relation", ())):
        found["relation"] = [name for name in found["relation"] if plain(name) != "label"]
    return {role: matches for role, matches in (found | named).items() if matches}


def find_columns(names: Iterable[str], options: ReadOptions, source: str) -> dict[str, str]:
    """The column for each role that has one."""
    found = candidates(names, options)
    for role, matches in found.items():
        if len(matches) > 1:
            raise InputError(f"{source}: {_describe_ambiguous(role, matches)}")
    return {role: name for role, (name,) in found.items()}


def missing_roles(roles: Iterable[str], options: ReadOptions) -> list[str]:
    present = {role.removesuffix("_span").removesuffix("_end") for role in roles}
    if "tokens" in present and not options.text_column:
        present.add("text")
    needed = (*options.needed_roles, "relation") if options.relation_column else options.needed_roles
    return [role for role in needed if role not in present]


def describe_missing(roles: Sequence[str], names: Iterable[str], options: ReadOptions) -> str:
    wanted = " or ".join(repr(named) if (named := getattr(options, f"{role}_column")) else role for role in roles)
    flags = ", ".join(f"--{role}_column" for role in roles)
    listed = ", ".join(brief(name) for name in list(names)[:20]) or "none"
    return f"no {wanted} column (found {listed}); name it with {flags}"


def find_text(record: Record, options: ReadOptions) -> str:
    """The text of a record that is a whole document. A ValueError says why it has none."""
    if record.error:
        raise ValueError(record.error)
    matches = candidates(record.fields, options).get("text")
    if not matches:
        raise ValueError(describe_missing(["text"], record.fields, options))
    if len(matches) > 1:
        raise ValueError(_describe_ambiguous("text", matches))
    text = record.fields[matches[0]]
    if not isinstance(text, str):
        raise ValueError(f"the text should be a string, not {brief(text)}")
    return text


def _describe_ambiguous(role: str, matches: list[str]) -> str:
    fix = f"choose one with --{role}_column" if role in NAMEABLE_ROLES else "rename one"
    return f"columns {' and '.join(map(repr, matches))} could each be the {role}; {fix}"
