from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output, wording
from gstack.states import NotSent, Reason

if TYPE_CHECKING:
    from gstack.api.save import Saved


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
def command(
    file: str,
    skill: str,
    feature: str | None,
    source: str | None,
    timeout: float,
    as_json: bool,
    **flags: tuple[str, ...],
) -> int:
    """Save a plan to the brain, and read it back.

    FILE may be - for standard input. Exit status: 0 verified or skipped, 1 failed, 3 held for
    the user's decision, 4 kept and not yet verified.

    \b
    Example:
      gstack save docs/plans/limits.md --skill plan-eng-review --feature "Rate limits" --org Acme
    """
    from gstack.api import save
    from gstack.store.entries import Flags

    request = save.Request(options.file_or_stdin(file, "save"), skill, feature, Flags(**flags))
    try:
        result = save.save(request, options.common(source, timeout))
    except save.SaveFailed as error:
        output.emit(as_json, _nothing_sent(NotSent.FAILED, Reason.ERROR, str(error), None), [])
        return output.fail(f"failed: {error}", 1)
    if isinstance(result, save.Saved):
        return _print_saved(result, as_json)
    summary = wording.run_line(result.run)
    document = _nothing_sent(NotSent.SKIPPED, result.reason, result.why, summary)
    output.emit(as_json, document, [f"skipped: {result.why}", summary])
    return 0


def _print_saved(saved: "Saved", as_json: bool) -> int:
    """Print the outcome. The entry's own line comes first if it is good news, and last on stderr if it is not."""
    outcome = saved.outcome
    summary = wording.run_line(saved.run)
    document = wording.outcome_document(outcome) | {"summary": summary}
    stubs = [f"{entity.status}: {entity.slug} ({entity.name})" for entity in outcome.entities if entity.slug]
    lines = [*stubs, *outcome.notes, summary]
    if status := wording.exit_status(outcome.entry.status):
        output.emit(as_json, document, lines)
        return output.fail(wording.entry_line(outcome.entry), status)
    output.emit(as_json, document, [wording.entry_line(outcome.entry), *lines])
    return 0


def _nothing_sent(status: NotSent, reason: Reason, note: str, summary: str | None) -> dict[str, Any]:
    """Return a document with the keys of a real save's, so that a caller reads both alike."""
    return dict.fromkeys(("slug", "brain", "source", "entry")) | {
        "status": status,
        "reason": reason,
        "replaced": False,
        "entities": [],
        "links": {"created": 0, "unresolved": [], "to": []},
        "notes": [note],
        "summary": summary,
    }
