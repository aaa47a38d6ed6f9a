"""Catch the usual mistakes in `train`'s flags before the seconds that importing its real parser takes."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..errors import InputError


def check_usage(flags: Sequence[str]) -> None:
    """It refuses only what the real parser would. That one takes abbreviations, and `no_` before a switch."""
    names = [flag[2:].partition("=")[0].replace("-", "_") for flag in flags if re.match(r"--[\w-]+(=|\Z)", flag)]
    if "-h" in flags or any("help".startswith(name) for name in names):
        return
    fields = _field_names()
    for name in names:
        if not any(field.startswith(name) or f"no_{field}".startswith(name) for field in fields):
            raise InputError(f"unrecognized arguments: --{name} (see --help)")
    has_recipe = not flags[0].startswith("-")
    if not has_recipe and not any("output_dir".startswith(name) for name in names):
        raise InputError("--output_dir is required (see --help)")


def _field_names() -> set[str]:
    """Read from the source of the dataclasses that make the flags."""
    package, transformers = Path(__file__).parents[1], find_spec("transformers")
    assert transformers is not None and transformers.origin is not None
    own = [package / "training/arguments.py", package / "data/options.py"]
    sources = (file.read_text("utf-8") for file in [*own, Path(transformers.origin).with_name("training_args.py")])
    return {name for source in sources for name in re.findall(r"^    (\w+):", source, re.MULTILINE)}
