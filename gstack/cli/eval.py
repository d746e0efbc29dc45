import os
import shutil

import click

from gstack.cli import options, output
from gstack.errors import GstackError, unknown


@click.command("eval")
@click.option("--brain", type=click.Choice(["builtin", "gbrain"]), help="Default: gbrain if it is on PATH.")
@options.skills(help="May be repeated. Default: all five.")
@options.as_json
def command(brain: str | None, skills: tuple[str, ...], as_json: bool) -> int:
    """Check the whole loop for each skill, in a throw-away brain.

    Runs the commands in each rendered SKILL.md, then asks the brain itself what it holds. Your own brain and
    settings are not touched. Exits 1 on any failure.

    \b
    Example:
      gstack eval --brain builtin
    """
    from gstack import catalog
    from gstack.evals import roundtrip, sandbox

    known = catalog.shipped()
    for name in set(skills) - known.keys():
        raise unknown("skill", name, known)
    chosen = [skill for name, skill in known.items() if name in skills or not skills]
    brain = brain or ("gbrain" if shutil.which("gbrain") else "builtin")
    if brain == "gbrain" and not shutil.which("gbrain"):
        raise GstackError("gbrain is not on PATH. Install it, or give --brain builtin.")
    search = "embeddings" if brain == "gbrain" and os.environ.get(sandbox.KEY) else "keyword"
    rows = output.with_progress(roundtrip.run(brain, chosen), len(chosen), "Skills")
    marks = {True: click.style("ok", fg="green"), False: click.style("FAIL", fg="red")}
    grid = [
        ("skill", *roundtrip.CHECKS),
        *((row.skill, *map(marks.__getitem__, row.checks.values())) for row in rows),
    ]
    failed = [f"{row.skill} ({name})" for row in rows for name, passed in row.checks.items() if not passed]
    which = "a real gbrain on PGLite" if brain == "gbrain" else "the built-in brain"
    lines = [
        f"Brain: {which}, searched by {search}.",
        *output.table(grid),
        *(row.error for row in rows if row.error),
    ]
    document = {"ok": not failed, "brain": brain, "search": search, "skills": [row._asdict() for row in rows]}
    output.emit(as_json, document, lines)
    return output.fail(f"Failed: {', '.join(failed[:6])}. Report it with this output.", 1) if failed else 0
