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
    """Return the text of a template, which is named without its `.j2`."""
    return _environment().get_template(f"{template}.j2").render(values)


def render_folder(folder: str, **values: Any) -> dict[str, str]:
    """Return the text of every template below a folder, by its path from there."""
    top = TEMPLATES / folder
    rendered = {}
    for file in sorted(top.rglob("*.j2")):
        name = file.relative_to(top).with_suffix("")
        rendered[str(name)] = render(f"{folder}/{name}", **values)
    return rendered


def phrase(macro: str, *arguments: Any) -> str:
    """Return, on one line, what a macro of phrases.j2 says."""
    phrases = _environment().get_template("phrases.j2").module
    return one_line(getattr(phrases, macro)(*arguments))


def _code_span(text: object) -> str:
    """Return Markdown that shows a user's text as it is, even if it holds backticks."""
    line = one_line(str(text))
    if "`" not in line:
        return f"`{line}`"
    longest_run = max(re.findall("`+", line), key=len)
    fence = f"{longest_run}`"
    return f"{fence} {line} {fence}"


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
