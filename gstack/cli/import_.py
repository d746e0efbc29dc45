from collections import Counter
from pathlib import Path

import click

from gstack.cli import options, output


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--prefix", metavar="P", help="The folder of the slugs. Default: the file's own, or `imported`."
)
@options.source
@options.timeout
@options.as_json
def command(
    paths: tuple[Path, ...], prefix: str | None, source: str | None, timeout: float, as_json: bool
) -> int:
    """Import Markdown files, guarded and read back like a save.

    A file becomes P/<file stem>, or P/<its path below the folder>. Unchanged files are skipped. What the time
    does not allow waits in the outbox.

    \b
    Example:
      gstack import docs/decisions --prefix decisions
    """
    from gstack.writeback import importing, outcome, privacy, session

    items = importing.gather(list(paths), prefix)
    with session.opened("write", source, timeout) as now:
        if now.address is None or not now.policy.write:
            output.emit(
                as_json, {"status": "skipped", "notes": [now.policy.why]}, f"skipped: {now.policy.why}"
            )
            return 0
        results = output.with_progress(importing.take_in(now, now.address, items), len(items), "Importing")
        brain, used = now.address.name, now.brain.source or now.source
    counts = Counter(item.status for item in results)
    left = [item for item in results if item.status not in ("verified", "unchanged")]
    pages = [item.document() for item in results]
    total = f"Import: {', '.join(f'{count} {status}' for status, count in counts.items())}"
    total += f" ({brain} brain, source {used or 'not yet known'})."
    lines = [outcome.line(item.entry) if item.entry else f"failed: {item.detail}" for item in left[:20]]
    replaced = [item.slug for item in results if item.replaced]
    lines += [f"Replaced {slug}; its history has the earlier text." for slug in replaced[:20]]
    if unseen := [item.slug for item in results if privacy.by_slug(item.slug)]:
        lines.append(
            f"{len(unseen)} under a private prefix, such as {unseen[0]}: context and search leave them out."
        )
    output.emit(
        as_json, {"brain": brain, "source": used or None, "counts": counts, "pages": pages}, [*lines, total]
    )
    status = max((outcome.EXIT.get(item.status, 0) for item in left), default=0)
    if status:
        step = "Mend the files and import again." if status == 1 else "See `gstack outbox list`."
        output.fail(f"{len(left)} of {len(results)} did not reach the brain. {left[0].detail} {step}", status)
    return status
