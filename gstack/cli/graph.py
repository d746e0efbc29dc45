"""gstack graph: Agent Graph Providers."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output
from gstack.text import plural

if TYPE_CHECKING:
    from gstack.graph.importing.run import Planner

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
RELEASE = click.Choice(["0.2", "0.3"])

into_option = click.option("--into", type=FOLDER, required=True, help="The Provider's folder.")
graph_option = click.option("--graph", metavar="ID", help="The new Graph's id.")
skills_option = click.option("--skill", "skills", type=PATH, multiple=True, help="A bound Skill elsewhere.")
registry_option = click.option("--registry", type=PATH, help="Maps `provider:` ids to manifests.")


def reporting_faults(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Lists every fault behind a refusal, and not only the first."""

    @functools.wraps(function)
    def reporting(**arguments: Any) -> int | None:
        from gstack.graph.faults import FaultError, as_json

        try:
            return function(**arguments)
        except FaultError as error:
            first, count = error.faults[0], len(error.faults)
            codes = ", ".join(dict.fromkeys(fault.code for fault in error.faults))
            last = (
                str(first) if count == 1 else f"Stopped by {count} faults ({codes}). Mend them and try again."
            )
            document = {"error": last, "code": first.code, "faults": as_json(error.faults)}
            output.emit(arguments["as_json"], document, ())
            for fault in error.faults if count > 1 else ():
                output.note(str(fault))
            return output.fail(last, 1)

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

    _created(as_json, folder, scaffold.init(folder, name), "Add Graphs with `gstack graph import`.")


def _created(as_json: bool, folder: Path, files: list[Path], next_step: str) -> None:
    from gstack.graph.faults import shown
    from gstack.graph.formats import MANIFEST_NAME

    manifest = str(folder / MANIFEST_NAME)
    document = {"state": "created", "manifest": manifest, "files": sorted(map(shown, files))}
    output.emit(
        as_json, document, f"Created {manifest} and {plural(len(files) - 1, 'more file')}. {next_step}"
    )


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
@options.as_json
@reporting_faults
def import_skill(source: Path, into: Path, graph: str | None, as_json: bool) -> None:
    """Copy a Skill, given as its folder or SKILL.md, and bind the copy.

    \b
    Example:
      gstack graph import skill skills/review/SKILL.md --into provider
    """
    from gstack.graph.importing import skill

    _import(functools.partial(skill.plan, source), into, graph, as_json)


@import_.command("scripts")
@click.argument("sources", metavar="SCRIPT...", type=PATH, nargs=-1, required=True)
@into_option
@graph_option
@options.as_json
@reporting_faults
def import_scripts(sources: tuple[Path, ...], into: Path, graph: str | None, as_json: bool) -> None:
    """Copy scripts, as steps that run in the order given.

    \b
    Example:
      gstack graph import scripts build.sh ship.py --into provider --graph release
    """
    from gstack.graph.importing import scripts

    _import(functools.partial(scripts.plan, sources), into, graph, as_json)


@import_.command("workflow")
@click.argument("source", metavar="FILE", type=PATH)
@into_option
@graph_option
@options.as_json
@reporting_faults
def import_workflow(source: Path, into: Path, graph: str | None, as_json: bool) -> None:
    """Turn steps with id, command and dependsOn into a Graph.

    \b
    Example:
      gstack graph import workflow release.yaml --into provider
    """
    from gstack.graph.importing import workflow

    _import(functools.partial(workflow.plan, source), into, graph, as_json)


def _import(planner: "Planner", into: Path, graph: str | None, as_json: bool) -> None:
    from gstack.graph.importing.run import run

    imported = run(planner, into, graph)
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
    from gstack.graph.validate import judge
    from gstack.graph.workspace import Scope

    verdict = judge(Scope(path, skills, registry), release, strict=strict)
    output.emit(as_json, verdict.document(), verdict.lines())
    return 0 if verdict.valid else output.fail(verdict.failure(), 1)


@command.command()
@click.argument("path", metavar="DIR", type=PATH)
@click.option("--to", "target", type=RELEASE, required=True, help="The Agent Graph release to migrate to.")
@click.option("--write", is_flag=True, help="Change the files. Default: show a diff.")
@skills_option
@registry_option
@click.option("--host-code", "hosts", type=EXISTING, multiple=True, help="More code to check for 0.3.")
@options.as_json
@reporting_faults
def migrate(
    path: Path,
    target: str,
    write: bool,
    skills: tuple[Path, ...],
    registry: Path | None,
    hosts: tuple[Path, ...],
    as_json: bool,
) -> int:
    """Carry Providers and their Skills to a newer Agent Graph.

    Comments and layout are kept. Exits 1 if something is ambiguous, or the result is not valid.

    \b
    Examples:
      gstack graph migrate provider --to 0.2
      gstack graph migrate provider --to 0.3 --host-code src --write
    """
    from gstack.graph.faults import errors
    from gstack.graph.migrating.run import migrate
    from gstack.graph.workspace import Scope

    migration = migrate(Scope(path, skills, registry), target, hosts, write=write)
    output.emit(as_json, migration.document(), migration.lines())
    if left := len(errors(migration.faults)):
        return output.fail(f"Left for you to settle: {plural(left, 'fault')}. Then migrate again.", 1)
    return 0


@command.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@options.as_json
@reporting_faults
def export(folder: Path, as_json: bool) -> None:
    """Write the five planning skills as a Provider.

    \b
    Example:
      gstack graph export planning
    """
    from gstack import catalog
    from gstack.graph import planning
    from gstack.render import hosts, templates

    target = templates.Target(hosts.find("generic"), blocks=True, portable=True)
    skills = {
        name: {path: file.data for path, file in templates.render_folder(skill, target).items()}
        for name, skill in catalog.shipped().items()
    }
    _created(as_json, folder, planning.export(folder, skills), "Evaluate it with `gstack graph facts`.")


@command.command()
@click.argument("file", metavar="[PLAN]", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--skill", metavar="NAME", help="One skill. Default: the five planning skills.")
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
    from gstack import catalog
    from gstack.writeback.facts import plan_facts

    skills = [catalog.find(skill).name] if skill else catalog.shipped()
    if file and not file.is_file():  # No error, since a flow asks for its Facts before the plan is written
        output.note(f"There is no file {file}, so no save counts.")
    document = {"gstack": {name: plan_facts(Path.cwd(), name, file, feature).document() for name in skills}}
    output.emit(as_json, document, json.dumps(document))
