import click

from gstack.cli import options, output
from gstack.errors import UsageError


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
    from gstack.api.forget import Forgotten, forget
    from gstack.text import plural

    def confirm(page: Forgotten) -> None:
        if yes:
            return
        if not output.interactive():
            raise UsageError(f"Wiping {page.slug} cannot be undone. Add --yes to confirm.")
        whose = f" of {page.project}" if page.project else ""
        click.confirm(
            f"Wipe {page.slug}{whose} and its {plural(page.versions, 'version')}?", abort=True, err=True
        )

    page = forget(slug, options.common(all_projects=all_projects), confirm)
    lines = [f"Wiped {page.slug} and {plural(page.versions, 'version')} from the store."]
    lines += [f"gbrain still has it. To delete it there, run: {line}" for line in page.commands]
    if page.other_pages:
        lines.append(
            f"The same file was also saved as {', '.join(page.other_pages)}, which the store still has."
        )
    document = {"slug": page.slug, "versions": page.versions, "commands": page.commands}
    output.emit(as_json, document | {"other_pages": page.other_pages}, lines)
