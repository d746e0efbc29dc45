"""Options that many commands take."""

import functools

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
source = click.option("--source", metavar="ID", help="The gbrain source. Default: gbrain's own rules.")
all_projects = click.option("--all-projects", is_flag=True, help="Also see other projects' pages.")
time_limit = functools.partial(
    click.option, "--timeout", type=click.FloatRange(0, 86_400, min_open=True), metavar="SECONDS"
)
timeout = time_limit(default=30.0, help="The limit for the whole command. Default: 30.")


def skill_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """For shell completion."""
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
