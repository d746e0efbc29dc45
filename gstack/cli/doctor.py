from collections.abc import Callable, Iterable, Iterator

import click

from gstack.cli import options, output
from gstack.diagnostic import Finding
from gstack.errors import GstackError


@click.command("doctor")
@options.source
@options.timeout
@options.as_json
def command(source: str | None, timeout: float, as_json: bool) -> int:
    """Check this installation.

    Shows the brain, the outbox, the store and the skills, and how to mend each problem. Changes nothing.
    Exits 1 when something needs you.

    \b
    Example:
      gstack doctor
    """
    from gstack.text import plural

    findings = _findings(source, timeout)
    rows = []
    for finding in findings:
        mark = click.style("ok", fg="green") if finding.ok else click.style("FIX", fg="red")
        rows += [
            (mark, finding.subject, finding.detail),
            *(("", "", f"  {line}") for line in finding.fix.splitlines()),
        ]
    problems = sum(not finding.ok for finding in findings)
    output.emit(as_json, {"ok": not problems, "checks": [f._asdict() for f in findings]}, output.table(rows))
    if problems:
        return output.fail(f"{plural(problems, 'problem')} to mend: run the command under each.", 1)
    return 0


def _findings(source: str | None, timeout: float) -> list[Finding]:
    from gstack import folder_health
    from gstack.api import health
    from gstack.brain import detect
    from gstack.clock import Deadline
    from gstack.install import health as install_health
    from gstack.store import health as store_health
    from gstack.workspace import workspace as session

    deadline = Deadline(timeout)

    def check_brain() -> Iterator[Finding]:
        with session.opened("read", source, timeout) as opened:
            yield from health.check(opened)

    def check_skills() -> Iterable[Finding]:
        return install_health.check(detect.blocks_on(min(deadline.left, detect.PATIENCE)))

    checks: dict[str, Callable[[], Iterable[Finding]]] = {
        "State": check_brain,
        "Settings": folder_health.check_settings,
        "Data": folder_health.check_data,
        "Store": store_health.check,
        "Skills": check_skills,
    }
    findings: list[Finding] = []
    for subject, check in checks.items():
        for finding in _guarded(subject, check):
            # One fault, such as a relative GSTACK_HOME, may stop several checks.
            if finding.ok or all(finding.detail != earlier.detail for earlier in findings):
                findings.append(finding)
    return findings


def _guarded(subject: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """Yield a check's findings, and its failure as one more, so that it hides no other check."""
    try:
        yield from check()
    except GstackError as error:
        yield Finding(subject, False, str(error))
    except Exception as error:  # Damaged data can fail in any way
        yield Finding(subject, False, f"The check could not finish: {type(error).__name__}: {error}")
