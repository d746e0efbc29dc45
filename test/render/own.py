"""A user's own templates, and one skill's text, for tests."""

from pathlib import Path

from gstack import catalog, config
from gstack.render import hosts, templates


def template(body="Do it.\n", *, name="mine", header="description: Mine.", extra=None):
    """Writes a template into a folder that `skill_dirs` names, and returns its path."""
    folder = Path.home() / "templates" / name
    folder.mkdir(parents=True, exist_ok=True)
    config.put("skill_dirs", str(folder.parent))
    for path, data in (extra or {}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    (folder / "SKILL.md.j2").write_text(f"---\n{header}\n---\n\n{body}")
    return folder / "SKILL.md.j2"


def render_skill(skill, host="generic", *, blocks, program="gstack"):
    return templates.render_text(catalog.find(skill), templates.Target(hosts.find(host), blocks, program))
