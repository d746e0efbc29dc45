import shlex

import click

from gstack.cli import options, output
from gstack.errors import GstackError, UsageError


@click.command("forget")
@click.argument("slug")
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
@options.all_projects
@options.as_json
def command(slug: str, yes: bool, all_projects: bool, as_json: bool) -> None:
    """Wipe a page and all its versions from the store.

    A page in gbrain stays there; the command that deletes it is printed.

    \b
    Example:
      gstack forget eng-reviews/rate-limits --yes
    """
    from gstack.api import lookup
    from gstack.store import wipe
    from gstack.text import plural
    from gstack.workspace import workspace as session

    slug = slug.lower()
    with session.opened("write", all_projects=all_projects) as now:
        entries = lookup.versions(now, slug)
        remote = {entry.source for entry in entries if entry.brain != "builtin" and entry.placed}
        commands = [
            shlex.join(["gbrain", "delete", slug, *(["--source", name] if name else [])]) for name in remote
        ]
        pages = lookup.pages_to_wipe(now, slug, entries)
        if not entries and not pages:
            raise GstackError(
                f"The store has no page {slug} for this project. See `gstack list`. {lookup.WIDER}"
            )
        if not yes and not output.interactive():
            raise UsageError(f"Wiping {slug} cannot be undone. Add --yes to confirm.")
        if not yes:
            whose = f" of {entries[0].project}" if entries else ""
            click.confirm(
                f"Wipe {slug}{whose} and its {plural(len(entries), 'version')}?", abort=True, err=True
            )
        wipe.wipe(now.store, slug, entries, pages)
    lines = [f"Wiped {slug} and {plural(len(entries), 'version')} from the store."]
    lines += [f"gbrain still has it. To delete it there, run: {line}" for line in commands]
    output.emit(as_json, {"slug": slug, "versions": len(entries), "commands": commands}, lines)
