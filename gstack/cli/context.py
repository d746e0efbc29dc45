import click

from gstack.cli import options, output


@click.command("context")
@click.argument("words", nargs=-1, required=True)
@click.option("--skill", metavar="SKILL", help="The skill that this run is for.")
@click.option("--budget", type=click.IntRange(100), default=1500, metavar="TOKENS", help="Default: 1500.")
@options.source
@options.timeout
@options.as_json
def command(
    words: tuple[str, ...], skill: str | None, budget: int, source: str | None, timeout: float, as_json: bool
) -> None:
    """Open a run and print what the brain knows.

    \b
    Example:
      gstack context rate limits for the public API --skill plan-eng-review
    """
    from gstack import catalog
    from gstack.store import db
    from gstack.writeback import secrets, session
    from gstack.writeback.context import recall

    if skill:
        catalog.find(skill)
    with session.opened("try", source, timeout) as now:
        found = recall.find(now, " ".join(words), 10)
        with db.if_writable(), now.store.transaction():
            run = now.runs.open(now.project.name, str(now.project.worktree), skill or "")
            for page in found.pages[:3]:
                now.runs.record(run.id, "read", page.slug)
            if found.error and found.error.reason == "throttled":
                now.runs.record(run.id, "throttle")
    pages = [
        {"slug": p.slug, "title": p.title, "text": secrets.mask(p.text)[: budget // 2]}
        for p in found.pages[:3]
    ]
    more = [{"slug": page.slug, "title": page.title} for page in found.pages[3:]]
    document = {"status": found.status, "brain": found.brain, "source": found.source}
    lines = [f"Brain: {found.status}", *("\n".join(page.values()) for page in pages + more)]
    output.emit(as_json, document | {"pages": pages, "more": more}, lines)
