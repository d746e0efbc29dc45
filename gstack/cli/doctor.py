import click

from gstack.cli import options, output
from gstack.errors import GstackError


@click.command("doctor")
@options.source
@options.timeout
@options.as_json
def command(source: str | None, timeout: float, as_json: bool) -> int:
    """Check this installation.

    Shows the brain, the outbox and the skills, and how to mend each problem. Changes nothing. Exits 1 when
    something needs you.

    \b
    Example:
      gstack doctor
    """
    from gstack.brain import detect
    from gstack.finding import Finding
    from gstack.install import health as installed
    from gstack.text import plural
    from gstack.writeback import health, session

    findings: list[Finding] = []
    try:
        with session.opened("read", source, timeout) as now:
            findings += health.check(now)
        findings += installed.check(detect.blocks_on(min(now.deadline.left, detect.PATIENCE)))
    except GstackError as error:
        findings.append(Finding("State", False, str(error)))
    rows = []
    for finding in findings:
        mark = click.style("ok", fg="green") if finding.ok else click.style("FIX", fg="red")
        rows += [
            (mark, finding.subject, finding.detail),
            *(("", "", f"  {line}") for line in finding.fix.splitlines()),
        ]
    problems = sum(not finding.ok for finding in findings)
    output.emit(as_json, {"ok": not problems, "checks": [f._asdict() for f in findings]}, output.table(rows))
    return (
        output.fail(f"{plural(problems, 'problem')} to mend: run the command under each.", 1)
        if problems
        else 0
    )
