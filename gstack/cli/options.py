"""Options that many commands take."""

import functools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from gstack.errors import UsageError

if TYPE_CHECKING:
    from gstack.workspace.workspace import Options

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
source = click.option("--source", metavar="ID", help="The gbrain source. Default: gbrain's own rules.")
all_projects = click.option("--all-projects", is_flag=True, help="Also see other projects' pages.")
time_limit = functools.partial(
    click.option, "--timeout", type=click.FloatRange(0, 86_400, min_open=True), metavar="SECONDS"
)
timeout = time_limit(default=30.0, help="The limit for the whole command. Default: 30.")
layout = click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="Markdown is for a pull request or a report, and draws only on records that git tracks.",
)


def wants_markdown(layout: str, *, as_json: bool) -> bool:
    """Return whether --format asks for Markdown, which does not go with --json."""
    if layout == "markdown" and as_json:
        raise UsageError("--json and --format markdown are two forms of output. Choose one.")
    return layout == "markdown"


def common(source: str | None = None, timeout: float = 30, *, all_projects: bool = False) -> "Options":
    """Return the options above in the form that use cases take."""
    from gstack.workspace.workspace import Options

    return Options(source, timeout, all_projects)


def skill_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Complete the name of a skill in the shell."""
    from gstack import catalog

    return [name for name in catalog.kinds() if name.startswith(typed)]


def host_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from gstack.render import hosts

    return [name for name in hosts.HOSTS if name.startswith(typed)]


# Each command gives these its own `help`.
hosts = functools.partial(
    click.option, "--host", "hosts", multiple=True, metavar="HOST", shell_complete=host_names
)
skills = functools.partial(
    click.option, "--skill", "skills", multiple=True, metavar="SKILL", shell_complete=skill_names
)


def file_or_stdin(name: str, command: str) -> Path | BinaryIO:
    """Return the file that an argument names, or standard input for `-`."""
    if name != "-":
        return Path(name)
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError(f"Nothing is piped to `gstack {command} -`. Pipe the plan in, or name its file.")
    return sys.stdin.buffer
