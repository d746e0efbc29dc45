import click

from gstack.cli import options, output


@click.command("doctor")
@options.source
@options.timeout
@options.as_json
def command(source: str | None, timeout: float, as_json: bool) -> int:
    """Check this installation.

    Shows the brain, the outbox, the store and the skills, and how to mend each problem. It mends none itself.
    Exits 1 when something needs you.

    \b
    Example:
      gstack doctor
    """
    from gstack.api.doctor import doctor
    from gstack.text import plural

    diagnostics = doctor(options.common(source, timeout))
    rows = []
    for diagnostic in diagnostics:
        mark = click.style("ok", fg="green") if diagnostic.ok else click.style("FIX", fg="red")
        rows.append((mark, diagnostic.subject, diagnostic.detail))
        rows += [("", "", f"  {line}") for line in diagnostic.fix.splitlines()]
    problems = sum(not diagnostic.ok for diagnostic in diagnostics)
    document = {"ok": not problems, "checks": [diagnostic._asdict() for diagnostic in diagnostics]}
    output.emit(as_json, document, output.table(rows))
    if problems:
        return output.fail(f"{plural(problems, 'problem')} to mend: see the lines marked FIX.", 1)
    return 0
