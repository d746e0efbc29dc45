from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.install.report import Report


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
@click.option("--hook", is_flag=True, help="Remind the agent, once, of a plan that it has not saved.")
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
    from gstack import config
    from gstack.brain import detect
    from gstack.install import installer
    from gstack.install.placement import Request

    if project and folder:
        raise click.UsageError("Give --project or --dir, not both.")
    request = Request(hosts, skills, project, folder, prefix, hook)
    asks = output.interactive() and not (dry_run or as_json)
    if brain is None and asks and _wants_builtin():
        brain = "builtin"
    setting = brain or config.get("brain")
    state = None if setting in ("builtin", "off") else detect.probe() if dry_run else detect.refresh()
    blocks = setting == "builtin" or state in detect.DETECTED
    report = installer.setup(request, blocks, dry_run=dry_run)
    if brain and not dry_run:
        report.other_failures += _store_brain(brain)
    about_brain = list(_about_brain(setting, state, blocks, asks))
    report.notes += about_brain[1:] if as_json else []
    diff = report.diff() if dry_run else []
    facts = {"brain": setting, "gbrain": state, "blocks": blocks, "dry_run": dry_run, "diff": "\n".join(diff)}
    ending = "Dry run: nothing was written." if dry_run else _what_to_try(report)
    parts = (diff, output.table(report.rows()), report.advice(), about_brain, [ending] if ending else [])
    output.emit(as_json, report.document() | facts, "\n\n".join("\n".join(part) for part in parts if part))
    if report.failures():
        return output.fail(" ".join(report.failures()), 1)
    if not any(site.skills or site.declined for site, _ in report.sites):
        return output.fail("Nothing was installed, since every name is taken. Add --prefix planning.", 1)
    return 0


def _store_brain(brain: str) -> list[str]:
    """Store the setting. Return the failure, if the file cannot take it."""
    from gstack import config
    from gstack.install import writable
    from gstack.install.report import left_alone

    if config.stored().get("brain") == brain:
        return []
    cause = "it is read-only"
    if not writable.is_read_only(config.path()):
        try:
            config.put("brain", brain)
            return []
        except OSError as error:
            cause = writable.cause_of(error)
    return [f"{left_alone(config.path(), cause)} Add the line `brain: {brain}` by hand."]


def _wants_builtin() -> bool:
    """Asked on the first setup only, so that a no stands."""
    from gstack import config
    from gstack.brain.gbrain import locate
    from gstack.install import sites

    if config.get("brain") != "auto" or sites.load().sites or locate.has_trace(Path.cwd()):
        return False
    question = (
        "Keep plans in the built-in brain, a file on this machine, so that later plans start from them?"
    )
    return click.confirm(question, default=True, err=True)


def _about_brain(setting: str, state: str | None, blocks: bool, asks: bool) -> Iterator[str]:
    """One line on the brain, then what it needs from the user."""
    from gstack import config
    from gstack.brain.gbrain import locate

    if state is None:
        yield "Brain: built-in. The skills load and save plans." if blocks else "Brain: off."
    elif setting == "auto" and not locate.has_trace(Path.cwd()):
        yield "Brain: none found, so plans are written to files only."
        yield "To have each plan start from the earlier ones: gstack setup --brain builtin"
    elif not blocks:
        yield f"Brain: gbrain is not usable ({state}), so plans are written to files only."
        yield "`gstack doctor` says how to mend it."
    else:
        address = locate.address(Path.cwd())
        key = address.trust_key
        if asks and address.trust() == "unset":
            question = f"Who reads {address.label}? If it is shared, each save waits for your approval"
            policies = click.Choice(["personal", "shared"])
            config.put(key, click.prompt(question, type=policies, default="shared", err=True))
        yield f"Brain: {address.label} ({state}). The skills load and save plans."
        if address.trust() == "unset":
            yield f"Each save waits for your approval. If only you read it: gstack config set {key} personal"


def _what_to_try(report: "Report") -> str:
    from gstack.render import hosts

    for site, _ in report.sites:
        for name in site.skills.values():
            host = hosts.find(site.hosts[0])
            where = host.label if host.programs else "your agent"
            return f"Next: start a new session in {where} and try {host.invoke.format(name)}"
    return ""
