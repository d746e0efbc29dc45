"""gstack graph: Agent Graph Providers."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gstack.cli import options, output

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
RELEASE = click.Choice(["0.2", "0.3"])

into_option = click.option("--into", type=FOLDER, required=True, help="The Provider's folder.")
graph_option = click.option("--graph", metavar="ID", help="The new Graph's id.")
credentials_option = click.option(
    "--allow-credentials", is_flag=True, help="Import what only looks like a credential."
)
skills_option = click.option("--skill", "skills", type=PATH, multiple=True, help="A bound Skill elsewhere.")
registry_option = click.option("--registry", type=PATH, help="Maps `provider:` ids to manifests.")


def reporting_faults(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Make a command print every fault behind a refusal, and not only the first."""

    @functools.wraps(function)
    def reporting(**arguments: Any) -> int | None:
        from gstack.graph.faults import FaultError

        try:
            return function(**arguments)
        except FaultError as error:
            output.emit(arguments["as_json"], error.document(), ())
            if len(error.faults) > 1:  # A single fault is its own summary
                for fault in error.faults:
                    output.note(str(fault))
            return output.fail(error.summary(), 1)

    return reporting


@click.group()
def command() -> None:
    """Import, validate, migrate and export Agent Graph Providers.

    The `agent-graph` program runs them; these commands do not need it.

    \b
    Examples:
      gstack graph init provider --id release
      gstack graph import scripts build.sh ship.py --into provider
      gstack graph migrate provider --to 0.3 --write
    """


@command.command()
@click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")
@click.option("--id", "name", metavar="NAME", required=True, help="The Provider's name. Its id is the slug.")
@options.as_json
@reporting_faults
def init(folder: Path, name: str, as_json: bool) -> None:
    """Start a Provider of one step.

    \b
    Example:
      gstack graph init provider --id release
    """
    from gstack.graph import scaffold

    created = scaffold.init(folder, name)
    output.emit(as_json, created.document(), f"{created.summary()} Add Graphs with `gstack graph import`.")


@command.group("import")
def import_() -> None:
    """Add a Skill, scripts or a workflow to a Provider.

    Nothing is replaced, and the source is left alone. IMPORT_REPORT.md lists what remains to decide.

    \b
    Example:
      gstack graph import workflow release.yaml --into provider
    """


@import_.command("skill")
@click.argument("source", metavar="SKILL", type=PATH)
@into_option
@graph_option
@credentials_option
@options.as_json
@reporting_faults
def import_skill(source: Path, into: Path, graph: str | None, allow_credentials: bool, as_json: bool) -> None:
    """Copy a Skill, given as its folder or SKILL.md, and bind the copy.

    \b
    Example:
      gstack graph import skill skills/review/SKILL.md --into provider
    """
    from gstack.graph.importing import run

    imported = run.import_skill(source, into, graph, allow_credentials=allow_credentials)
    output.emit(as_json, imported.document(), imported.lines())


@import_.command("scripts")
@click.argument("sources", metavar="SCRIPT...", type=PATH, nargs=-1, required=True)
@into_option
@graph_option
@credentials_option
@options.as_json
@reporting_faults
def import_scripts(
    sources: tuple[Path, ...], into: Path, graph: str | None, allow_credentials: bool, as_json: bool
) -> None:
    """Copy scripts, as steps that run in the order given.

    \b
    Example:
      gstack graph import scripts build.sh ship.py --into provider --graph release
    """
    from gstack.graph.importing import run

    imported = run.import_scripts(sources, into, graph, allow_credentials=allow_credentials)
    output.emit(as_json, imported.document(), imported.lines())


@import_.command("workflow")
@click.argument("source", metavar="FILE", type=PATH)
@into_option
@graph_option
@credentials_option
@options.as_json
@reporting_faults
def import_workflow(
    source: Path, into: Path, graph: str | None, allow_credentials: bool, as_json: bool
) -> None:
    """Turn steps with id, command and dependsOn into a Graph.

    \b
    Example:
      gstack graph import workflow release.yaml --into provider
    """
    from gstack.graph.importing import run

    imported = run.import_workflow(source, into, graph, allow_credentials=allow_credentials)
    output.emit(as_json, imported.document(), imported.lines())


@command.command()
@click.argument("path", metavar="[DIR]", type=PATH, default=".")
@click.option("--release", type=RELEASE, help="The Agent Graph to check for. Default: told from the content.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@skills_option
@registry_option
@options.as_json
@reporting_faults
def validate(
    path: Path,
    release: str | None,
    strict: bool,
    skills: tuple[Path, ...],
    registry: Path | None,
    as_json: bool,
) -> int:
    """Report every fault of a Provider, with file and line.

    DIR is a Provider's folder, its manifest, or a folder with Providers and Skills below it.

    \b
    Examples:
      gstack graph validate provider
      gstack graph validate provider --release 0.2 --strict
    """
    from gstack.graph.terms import Release
    from gstack.graph.validate import validate
    from gstack.graph.workspace import Scope

    wanted = Release(release) if release else None
    verdict = validate(Scope(path, skills, registry), wanted, strict=strict)
    output.emit(as_json, verdict.document(), verdict.lines())
    if not verdict.valid:
        return output.fail(verdict.failure(), 1)
    return 0


@command.command()
@click.argument("path", metavar="DIR", type=PATH)
@click.option("--to", "target", type=RELEASE, required=True, help="The Agent Graph release to migrate to.")
@click.option("--write", is_flag=True, help="Change the files. Default: show a diff.")
@skills_option
@registry_option
@click.option("--host-code", type=EXISTING, multiple=True, help="More code to check for 0.3.")
@options.as_json
@reporting_faults
def migrate(
    path: Path,
    target: str,
    write: bool,
    skills: tuple[Path, ...],
    registry: Path | None,
    host_code: tuple[Path, ...],
    as_json: bool,
) -> int:
    """Carry Providers and their Skills to a newer Agent Graph.

    Comments and layout are kept. Exits 1 if something is ambiguous, or the result is not valid.

    \b
    Examples:
      gstack graph migrate provider --to 0.2
      gstack graph migrate provider --to 0.3 --host-code src --write
    """
    from gstack.graph.migrating.run import migrate
    from gstack.graph.terms import Release
    from gstack.graph.workspace import Scope

    migration = migrate(Scope(path, skills, registry), Release(target), host_code, write=write)
    output.emit(as_json, migration.document(), migration.lines())
    if not migration.settled:
        return output.fail(migration.failure(), 1)
    return 0


@command.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@options.as_json
@reporting_faults
def export(folder: Path, as_json: bool) -> None:
    """Write the planning skills, all but autoplan, as a Provider.

    \b
    Example:
      gstack graph export planning
    """
    from gstack.api import graph

    created = graph.export(folder)
    output.emit(as_json, created.document(), f"{created.summary()} Evaluate it with `gstack graph facts`.")


@command.command()
@click.argument("file", metavar="[PLAN]", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--skill", metavar="NAME", help="One skill. Default: all that the Provider has.")
@click.option("--feature", metavar="NAME", help="Count only saves of this feature.")
@options.as_json
def facts(file: Path | None, skill: str | None, feature: str | None, as_json: bool) -> None:
    """Print the Facts for the exported Provider, always as JSON.

    They describe the current run in this worktree. With PLAN, only a save of that file counts.

    \b
    Example:
      agent-graph --manifest planning/provider.yaml evaluate plan-eng-review \\
        --facts "$(gstack graph facts docs/plans/limits.md)"
    """
    from gstack.api import graph

    by_skill = graph.facts(skill, file, feature)
    if file and not file.is_file():  # No error, since a flow asks for its Facts before the plan is written
        output.note(f"There is no file {file}, so no save counts.")
    document = {"gstack": {name: facts.document() for name, facts in by_skill.items()}}
    output.emit(as_json, document, json.dumps(document))
