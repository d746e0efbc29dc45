from collections import Counter
from pathlib import Path

import click

from gstack.cli import options, output


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--prefix", metavar="P", help="The folder of the slugs. Default: the file's own, or `imported`."
)
@click.option("--global", "globally", is_flag=True, help="Let every project see these pages.")
@options.source
@options.time_limit(
    default=None, help="The limit for the whole command. Default: 30, or none for the built-in brain."
)
@options.as_json
def command(
    paths: tuple[Path, ...],
    prefix: str | None,
    globally: bool,
    source: str | None,
    timeout: float | None,
    as_json: bool,
) -> int:
    """Import Markdown files, guarded and read back like a save.

    A file becomes P/<file stem>, or P/<its path below the folder>. Unchanged files are skipped. What the time
    does not allow waits in the outbox.

    \b
    Example:
      gstack import docs/decisions --prefix decisions
    """
    from gstack.api import importing
    from gstack.brain import destination
    from gstack.delivery import gathering, outcome
    from gstack.workspace import privacy
    from gstack.workspace import workspace as session

    items, left_out = gathering.gather(list(paths), prefix)
    if timeout is None:
        timeout = 86_400 if destination.choose(Path.cwd()) == destination.builtin() else 30
    with session.opened("write", source, timeout) as now:
        if now.address is None or not now.keeps_plans:
            output.emit(
                as_json, {"status": "skipped", "notes": [now.policy.why]}, f"skipped: {now.policy.why}"
            )
            return 0
        results = output.with_progress(
            importing.take_in(now, now.address, items, globally=globally), len(items), "Importing"
        )
        brain, used = now.address.name, (now.policy.read and now.brain.source) or now.source
        globally = globally or not now.project.in_repository
    counts = Counter(item.status for item in results)
    left = [item for item in results if item.status not in ("verified", "unchanged")]
    pages = [item.document() for item in results]
    total = f"Import: {', '.join(f'{count} {status}' for status, count in counts.items())}"
    total += f" ({brain} brain, source {used or 'not yet known'})."
    lines = [outcome.line(item.entry) if item.entry else f"failed: {item.detail}" for item in left[:20]]
    lines += [f"Left out {item.path}: {item.why}." for item in left_out[:20]]
    if len(left_out) > 20:
        lines.append(f"Left out {len(left_out) - 20} more; --json lists them all.")
    if globally:
        lines.append("These pages belong to no project, so every project sees them.")
    replaced = [item.slug for item in results if item.replaced]
    lines += [f"Replaced {slug}; its history has the earlier text." for slug in replaced[:20]]
    if unseen := [item.slug for item in results if privacy.by_slug(item.slug)]:
        lines.append(
            f"{len(unseen)} under a private prefix, such as {unseen[0]}: context and search leave them out."
        )
    output.emit(
        as_json,
        {
            "brain": brain,
            "source": used or None,
            "counts": counts,
            "pages": pages,
            "left_out": [{"path": str(item.path), "why": item.why} for item in left_out],
        },
        [*lines, total],
    )
    status = max((outcome.EXIT.get(item.status, 0) for item in left), default=0)
    if status:
        step = "Mend the files and import again." if status == 1 else "See `gstack outbox list`."
        output.fail(f"{len(left)} of {len(results)} did not reach the brain. {left[0].detail} {step}", status)
    return status
