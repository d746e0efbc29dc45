from pathlib import Path

import click

from gstack.cli import options, output

_BLOCKS = {"auto": None, "on": True, "off": False}


@click.command("render")
@click.option(
    "--host",
    "host_name",
    required=True,
    metavar="HOST",
    shell_complete=options.host_names,
    help="Such as claude, codex or generic.",
)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
@click.option(
    "--blocks",
    type=click.Choice(list(_BLOCKS)),
    default="auto",
    help="The two brain blocks. Default: auto, which is on where there is a brain.",
)
@options.skills(help="Only this skill. May be repeated.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if DIR is stale.")
@options.as_json
def command(
    host_name: str, out: Path, blocks: str, skills: tuple[str, ...], check: bool, as_json: bool
) -> int:
    """Write the skills for one host into a folder.

    This is a build step: it writes DIR/<skill>/SKILL.md afresh. To install skills, with your edits
    carried from one version to the next, use `gstack setup`.

    \b
    Examples:
      gstack render --host claude --out build/skills
      gstack render --host codex --out build/skills --blocks off --check
    """
    from gstack.api.render import render
    from gstack.text import plural

    result = render(host_name, out, skills=skills, blocks=_BLOCKS[blocks], check=check)
    document = {
        "host": result.host.name,
        "out": str(out),
        "blocks": result.blocks,
        "skills": result.skills,
        "stale": result.stale,
    }
    if check and result.stale:
        output.emit(as_json, document, result.stale)
        return output.fail(
            f"{out} has {plural(len(result.stale), 'stale file')}. Render it without --check.", 1
        )
    state = "on" if result.blocks else "off"
    what = f"{plural(len(result.skills), 'skill')} for {result.host.label}, brain blocks {state}"
    line = f"{out} is up to date: {what}." if check else f"Rendered {what}, in {out}."
    output.emit(as_json, document, line)
    return 0
