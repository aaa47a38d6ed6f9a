"""The pages' templates. They escape every value, so users' text stays text."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

STYLE = files(__package__).joinpath("pages.css").read_text(encoding="utf-8")

_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(percent=lambda share: f"{100 * share:.1f}", thousands="{:,}".format)


def render(name: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(f"{name}.html.jinja").render(values)
