"""Renders the templates of this package."""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gstack.graph import dump
from gstack.text import one_line

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(f"{template}.j2").render(values)


def render_folder(folder: str, **values: Any) -> dict[str, str]:
    """Every template below a folder, by its path from there."""
    names = sorted(file.relative_to(TEMPLATES / folder) for file in (TEMPLATES / folder).rglob("*.j2"))
    return {str(name): render(f"{folder}/{name}", **values) for name in (n.with_suffix("") for n in names)}


def phrase(macro: str, *arguments: Any) -> str:
    """One sentence or two from phrases.j2."""
    return one_line(getattr(_environment().get_template("phrases.j2").module, macro)(*arguments))


def _code_span(text: object) -> str:
    """Markdown that shows a user's text as it is."""
    line = one_line(str(text))
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=dump.inline, code=_code_span)
    return environment
