from pathlib import Path

import click

from gstack.cli import options, output


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@options.as_json
def command(folder: Path, as_json: bool) -> int:
    """Write the built-in brain out as Markdown.

    `gstack import DIR` then takes it to gbrain, with each page's project, date and links.

    \b
    Example:
      gstack export ~/brain-export
    """
    from gstack.api import exporting
    from gstack.store import db
    from gstack.text import plural

    with db.opened("read") as store:
        items = list(exporting.export(store, folder))
    failed = [item.detail for item in items if item.status == "failed"]
    pages = [{"slug": item.slug, "file": str(item.file), "status": item.status} for item in items]
    total = f"Exported {plural(len(items) - len(failed), 'page')} of the built-in brain to {folder}."
    output.emit(as_json, {"folder": str(folder), "pages": pages}, [*failed[1:], total])
    return output.fail(failed[0], 1) if failed else 0
