from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.api.setup import BrainSummary, SetupResult


@click.command("setup")
@options.hosts(help="May be repeated. Default: those found.")
@options.skills(help="May be repeated. Default: all.")
@click.option("--project", is_flag=True, help="Install into this repository, to be committed.")
@click.option("--dir", "folder", type=click.Path(path_type=Path), metavar="DIR", help="Install into DIR.")
@click.option(
    "--brain",
    type=click.Choice(["auto", "builtin", "gbrain", "off"]),
    help="Where plans are saved from now on.",
)
@click.option("--prefix", metavar="P", help="Name the skills P-office-hours and so on. '' takes it off.")
@click.option("--hook", is_flag=True, help="Bring decisions into plan mode, and keep approved plans.")
@click.option("--dry-run", is_flag=True, help="Show the diff and write nothing.")
@options.as_json
def command(
    hosts: tuple[str, ...],
    skills: tuple[str, ...],
    project: bool,
    folder: Path | None,
    brain: str | None,
    prefix: str | None,
    hook: bool,
    dry_run: bool,
    as_json: bool,
) -> int:
    """Install the skills for your coding agents.

    Safe to repeat: your edits to an installed skill are merged into the new text, and a skill that
    setup did not install is never touched.

    \b
    Examples:
      gstack setup
      gstack setup --host claude --host codex --brain builtin --hook
      gstack setup --project --prefix planning --dry-run
    """
    from gstack.api.setup import setup
    from gstack.install.placement import Request

    if project and folder:
        raise click.UsageError("Give --project or --dir, not both.")
    request = Request(hosts, skills, project, folder, prefix, hook)
    may_ask = output.interactive() and not (dry_run or as_json)
    result = setup(request, brain=brain, dry_run=dry_run, questions=_Prompts() if may_ask else None)
    output.emit(as_json, _document(result, dry_run), _text(result, dry_run))
    if failures := result.report.failures():
        for failure in failures:
            output.fail(failure, 1)
        return 1
    if result.every_name_is_taken():
        return output.fail("Nothing was installed, since every name is taken. Add --prefix planning.", 1)
    return 0


class _Prompts:
    def wants_builtin_brain(self) -> bool:
        question = (
            "Keep plans in the built-in brain, a file on this machine, so that later plans start from them?"
        )
        return click.confirm(question, default=True, err=True)

    def who_reads(self, brain_label: str) -> str:
        question = f"Who reads {brain_label}? If it is shared, each save waits for your approval"
        policies = click.Choice(["personal", "shared"])
        return str(click.prompt(question, type=policies, default="shared", err=True))


def _document(result: "SetupResult", dry_run: bool) -> dict[str, Any]:
    _, *brain_advice = _brain_lines(result.brain)
    return result.report.document() | {
        "notes": result.report.advice() + brain_advice,
        "brain": result.brain.setting,
        "gbrain": result.brain.gbrain_state,
        "blocks": result.brain.blocks,
        "dry_run": dry_run,
        "diff": "\n".join(result.diff),
    }


def _text(result: "SetupResult", dry_run: bool) -> str:
    paragraphs = [
        result.diff,
        output.table(result.report.rows()),
        result.report.advice(),
        _brain_lines(result.brain),
        ["Dry run: nothing was written."] if dry_run else _next_step(result),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _brain_lines(brain: "BrainSummary") -> list[str]:
    """Return one line on the brain, then what it needs from the user."""
    from gstack.api.setup import BrainKind

    if brain.kind is BrainKind.OFF:
        return ["Brain: off."]
    if brain.kind is BrainKind.BUILTIN:
        return ["Brain: built-in. The skills load and save plans."]
    if brain.kind is BrainKind.NONE_FOUND:
        return [
            "Brain: none found, so the skills write plans to files only.",
            "To have each plan start from the earlier ones: gstack setup --brain builtin",
        ]
    if brain.kind is BrainKind.UNUSABLE_GBRAIN:
        return [
            f"Brain: gbrain is not usable ({brain.gbrain_state}), so plans are written to files only.",
            "`gstack doctor` says how to mend it.",
        ]
    lines = [f"Brain: {brain.label} ({brain.gbrain_state}). The skills load and save plans."]
    if brain.unset_trust_key:
        command = f"gstack config set {brain.unset_trust_key} personal"
        lines.append(f"Each save waits for your approval. If only you read it: {command}")
    return lines


def _next_step(result: "SetupResult") -> list[str]:
    """Return a line that names the first skill to try, if any is installed."""
    from gstack import catalog
    from gstack.render import hosts

    for site, _ in result.report.sites:
        for name in [site.skills[skill] for skill in catalog.templates() if skill in site.skills]:
            host = hosts.find(site.hosts[0])
            where = host.label if host.programs else "your agent"
            return [f"Next: start a new session in {where} and try {host.invoke.format(name)}"]
    return []
