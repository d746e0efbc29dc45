import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from gstack.cli import options, output
from gstack.errors import GstackError, UsageError


@click.command("save")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--skill", required=True, shell_complete=options.skill_names, help="The skill that wrote the plan."
)
@click.option("--feature", metavar="NAME", help="What the plan is about. Default: its first heading.")
@click.option("--person", "people", multiple=True, metavar="NAME", help="A person that the plan names.")
@click.option("--org", "orgs", multiple=True, metavar="NAME", help="An organization that the plan names.")
@click.option("--related", multiple=True, metavar="SLUG", help="A page to link to.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="A further tag.")
@options.source
@options.timeout
@options.as_json
def command(file: str, skill: str, source: str | None, timeout: float, as_json: bool, **given: Any) -> int:
    """Save a plan to the brain, and read it back.

    FILE may be - for standard input. Exit status: 0 verified or skipped, 1 failed and nothing kept, 3 held for
    the user's decision, 4 kept and not yet verified.

    \b
    Example:
      gstack save docs/plans/limits.md --skill plan-eng-review --feature "Rate limits" --org Acme
    """
    from gstack import catalog, plan
    from gstack.api import runs, save
    from gstack.delivery import outcome
    from gstack.workspace import workspace as session

    kept = "Nothing was saved"
    try:
        with contextlib.ExitStack() as stack:
            kind = catalog.find(skill)
            path = None if file == "-" else Path(file)
            text = plan.read(stack.enter_context(path.open("rb")) if path else _stdin(), path)
            kept = (
                f"The plan is still in {file}" if path else "Standard input was not kept: write it to a file"
            )
            now = stack.enter_context(session.opened("write", source, timeout))
            if now.address is None or not now.keeps_plans:
                run = runs.current(now, skill)
                summary = runs.line(now.runs.counts(run.id if run else 0))
                document = _nothing("skipped", "policy" if now.address else "off", now.policy.why, summary)
                output.emit(as_json, document, [f"skipped: {now.policy.why}", summary])
                return 0
            entry = save.accept(now, now.address, save.Request(text, kind, **given))
            kept = f"The plan is still in {f'{file} and ' if path else ''}the outbox, as entry {entry.id}"
            result = save.deliver(now, now.address, entry)
            entry = result.entry
            summary = runs.line(now.runs.counts(entry.run))
    except UsageError:
        raise
    except (GstackError, OSError) as error:
        cause = f"{error.filename or file}: {error.strerror}." if isinstance(error, OSError) else error
        output.emit(as_json, _nothing("failed", "error", f"{cause} {kept}.", None), [])
        return output.fail(f"failed: {cause} {kept}.", 1)
    status = outcome.EXIT[entry.status]
    stubs = [f"{entity.status}: {entity.slug} ({entity.name})" for entity in result.entities if entity.slug]
    lines = [*([] if status else [outcome.line(entry)]), *stubs, *result.notes, summary]
    output.emit(as_json, result.document() | {"summary": summary}, lines)
    return output.fail(outcome.line(entry), status) if status else 0


def _stdin() -> Any:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("Nothing is piped to `gstack save -`. Pipe the plan in, or name its file.")
    return sys.stdin.buffer


def _nothing(status: str, reason: str, note: str, summary: str | None) -> dict[str, Any]:
    return dict.fromkeys(("slug", "brain", "source", "entry")) | {
        "status": status,
        "reason": reason,
        "replaced": False,
        "entities": [],
        "links": {"created": 0, "unresolved": [], "to": []},
        "notes": [note],
        "summary": summary,
    }
