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
    from gstack.api.exporting import Written, export
    from gstack.text import plural

    results = export(folder)
    failures = [
        f"{each.file} holds other text and was left alone. Move it away."
        for each in results
        if each.status is Written.FAILED
    ]
    pages = [{"slug": each.slug, "file": str(each.file), "status": each.status} for each in results]
    total = f"Exported {plural(len(results) - len(failures), 'page')} of the built-in brain to {folder}."
    output.emit(as_json, {"folder": str(folder), "pages": pages}, [*failures[1:], total])
    return output.fail(failures[0], 1) if failures else 0
