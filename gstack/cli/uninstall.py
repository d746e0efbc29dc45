from pathlib import Path

import click

from gstack.cli import options, output


@click.command("uninstall")
@options.hosts(help="Only this host's. May be repeated.")
@options.skills(help="Only this skill. May be repeated.")
@click.option("--project", is_flag=True, help="Only those in this repository.")
@click.option("--dir", "folder", type=click.Path(path_type=Path), metavar="DIR", help="Only those in DIR.")
@click.option("--hook", is_flag=True, help="Only the hooks; the skills stay.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@options.as_json
def command(
    hosts: tuple[str, ...],
    skills: tuple[str, ...],
    project: bool,
    folder: Path | None,
    hook: bool,
    dry_run: bool,
    as_json: bool,
) -> int:
    """Remove the skills and hooks that setup installed.

    A skill that you edited stays. So do your plans, bets and settings. Setup does not bring back
    a skill or a host that you named here until you name it there. The plugin is removed by its host.

    \b
    Examples:
      gstack uninstall
      gstack uninstall --host codex --dry-run
    """
    from gstack.install import uninstaller
    from gstack.install.placement import Request

    if project and folder:
        raise click.UsageError("Give --project or --dir, not both.")
    report = uninstaller.uninstall(Request(hosts, skills, project, folder, hook=hook), dry_run=dry_run)
    lines = [*output.table(report.rows()), *report.advice()]
    if not lines:
        lines = ["There is nothing to remove."]
    elif dry_run:
        lines += ["", "Dry run: nothing was removed."]
    else:
        lines += ["", "Your plans and settings are untouched."]
    output.emit(as_json, report.document() | {"dry_run": dry_run}, lines)
    if failures := report.failures():
        for failure in failures:
            output.fail(failure, 1)
        return 1
    return 0
