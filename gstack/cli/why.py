from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.api.why import Decision, Explanation

MAX_PATHS_NAMED = 3  # In the first line


@click.command("why")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False))
@click.option(
    "--limit", type=click.IntRange(1), default=20, metavar="N", help="The most records to print. Default: 20."
)
@options.layout
@options.as_json
def command(paths: tuple[str, ...], limit: int, layout: str, as_json: bool) -> None:
    """Show the recorded decisions that govern a file or folder.

    Each comes with its reason, strongest first: its globs cover the file (affects), the file's comments name
    it (cited), it names the file or its folder (names), or the two came in one small commit (same-commit).

    \b
    Examples:
      gstack why src/billing/invoice.py
      gstack why src/billing --format markdown
    """
    from gstack.api.why import why

    as_markdown = options.wants_markdown(layout, as_json=as_json)
    answer = why(paths, options.common(), limit=limit, tracked_only=as_markdown)
    output.emit(as_json, _document(answer), _markdown(answer) if as_markdown else _text(answer))


def _document(answer: "Explanation") -> dict[str, Any]:
    from gstack.recall.layout import NOTICE

    document = answer._asdict() | {"decisions": [decision._asdict() for decision in answer.decisions]}
    if answer.decisions:
        document["notice"] = NOTICE
    return document


def _headline(answer: "Explanation") -> str:
    from gstack.text import plural

    subject = ", ".join(answer.paths)
    if len(answer.paths) > MAX_PATHS_NAMED:
        subject = plural(len(answer.paths), "path")
    searched = plural(answer.searched, "record")
    if not answer.decisions:
        return f"Why {subject}: nothing found in {searched}."
    headline = f"Why {subject}: {len(answer.decisions) + answer.left_out} of {searched}."
    if answer.left_out:
        headline += f" Left out: the weakest {answer.left_out}. Raise --limit to see more."
    return headline


def _heading(decision: "Decision", name: str) -> str:
    from gstack.recall.standing import obituary

    if ending := obituary(decision.status, tuple(decision.superseded_by)):
        return f"[{ending}] {name}"
    return name


def _facts(decision: "Decision") -> str:
    facts = [f"status {decision.status}" if decision.status == "unknown" else decision.status, decision.date]
    if decision.amended_by:
        facts.append(f"amended by {' and '.join(decision.amended_by)}")
    reason = f"({', '.join(filter(None, facts))}) {decision.because}: it {decision.reason}."
    if len(decision.files) > 1:
        reason += f" It governs {len(decision.files)} of the files."
    return reason


def _text(answer: "Explanation") -> list[str]:
    from gstack.recall.layout import framed, quoted

    stored = []
    for decision in answer.decisions:
        name = _heading(decision, f"{decision.path}: {decision.title}")
        stored += [f"\n{name}", _facts(decision), *quoted(decision.text)]
    return [_headline(answer), *answer.notes, *framed(stored)]


def _markdown(answer: "Explanation") -> list[str]:
    from gstack.markdown_text import as_text
    from gstack.recall.layout import NOTICE

    paragraphs = [as_text(line) for line in (_headline(answer), *answer.notes)]
    if answer.decisions:
        paragraphs.append(f"_{NOTICE}_")
    for decision in answer.decisions:
        name = as_text(_heading(decision, decision.title))
        paragraphs += [
            f"#### {name}",
            as_text(f"{decision.path} {_facts(decision)}"),
            f"> {as_text(decision.text)}",
        ]
    return ["\n\n".join(paragraphs)]
