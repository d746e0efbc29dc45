from pathlib import Path

import click

from gstack.cli import options, output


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
    type=click.Choice(["auto", "on", "off"]),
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
    from gstack.render import build, hosts, templates
    from gstack.text import plural

    host = hosts.find(host_name)
    on = blocks == "on" or (blocks == "auto" and (host.always_blocks or _brain_is_there()))
    chosen = templates.choose(skills)
    target = templates.Target(host, on)
    rendered = {skill.name: templates.render_folder(skill, target) for skill in chosen}
    steps = build.plan(out, rendered, whole=not skills)
    stale = [f"{step.folder.name}/{step.name}" for step in steps]
    document = {"host": host.name, "out": str(out), "blocks": on, "skills": list(rendered), "stale": stale}
    if check and stale:
        output.emit(as_json, document, stale)
        return output.fail(f"{out} has {plural(len(stale), 'stale file')}. Render it without --check.", 1)
    build.write(steps)
    what = f"{plural(len(chosen), 'skill')} for {host.label}, brain blocks {'on' if on else 'off'}"
    output.emit(
        as_json, document, f"{out} is up to date: {what}." if check else f"Rendered {what}, in {out}."
    )
    return 0


def _brain_is_there() -> bool:
    from gstack.brain import detect

    return detect.blocks_on()
