from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output, wording

if TYPE_CHECKING:
    from gstack.api.importing import Import, Imported

NAMED = 20  # Files of each kind in the text; the JSON has them all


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

    result = importing.import_files(
        list(paths),
        options.common(source, timeout or importing.default_timeout()),
        prefix=prefix,
        globally=globally,
        progress=lambda results, count: output.with_progress(results, count, "Importing"),
    )
    if isinstance(result, importing.Skipped):
        output.emit(as_json, {"status": "skipped", "notes": [result.why]}, f"skipped: {result.why}")
        return 0
    output.emit(as_json, _document(result), _lines(result))
    missing = [file for file in result.files if not file.is_in_brain]
    status = max((wording.exit_status(file.status) for file in missing), default=0)
    if status == 0:
        return 0
    step = "Mend the files and import again." if status == 1 else "See `gstack outbox list`."
    return output.fail(
        f"{len(missing)} of {len(result.files)} did not reach the brain. {missing[0].detail} {step}", status
    )


def _document(result: "Import") -> dict[str, Any]:
    return {
        "brain": result.brain,
        "source": result.source or None,
        "counts": Counter(file.status for file in result.files),
        "pages": [_file_document(file) for file in result.files],
        "left_out": [{"path": str(each.path), "why": each.why} for each in result.left_out],
    }


def _file_document(file: "Imported") -> dict[str, Any]:
    document = {
        "file": str(file.file),
        "slug": file.slug,
        "status": file.status,
        "detail": file.detail,
        "entry": None,
        "reason": None,
        "replaced": file.replaced,
    }
    if file.entry:
        document |= {"entry": file.entry.id, "reason": file.entry.reason or None}
    return document


def _lines(result: "Import") -> list[str]:
    missing = [file for file in result.files if not file.is_in_brain]
    replaced = [file for file in result.files if file.replaced]
    lines = [
        wording.entry_line(file.entry) if file.entry else f"failed: {file.detail}" for file in missing[:NAMED]
    ]
    lines += [f"Replaced {file.slug}; its history has the earlier text." for file in replaced[:NAMED]]
    lines += [f"Left out {each.path}: {each.why}." for each in result.left_out[:NAMED]]
    if len(result.left_out) > NAMED:
        lines.append(f"Left out {len(result.left_out) - NAMED} more; --json lists them all.")
    if private := result.under_private_prefix:
        lines.append(
            f"{len(private)} under a private prefix, such as {private[0]}: context and search leave them out."
        )
    if result.is_global:
        lines.append("These pages belong to no project, so every project sees them.")
    counts = ", ".join(
        f"{count} {status}" for status, count in Counter(file.status for file in result.files).items()
    )
    return [*lines, f"Import: {counts} ({result.brain} brain, source {result.source or 'not yet known'})."]
