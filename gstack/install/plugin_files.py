"""The files of the plugin that are made from the rest of this repository. `scripts/plugin` writes them."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

from gstack import catalog
from gstack.render import hosts, templates
from gstack.render.templates import MAIN, Target

MANIFEST = ".claude-plugin/plugin.json"
SKILLS = "plugin/skills"
CRITIC = "plugin/agents/critic.md"
SCRIPT = "scripts/gstack"  # In each skill. Codex puts nothing of a plugin's on the model's PATH
PROGRAM = f"sh '<skill folder>/{SCRIPT}'"

_HOW_TO_RUN = """\
## Running gstack

`<skill folder>` is the full path of the folder that holds this file. Run the commands from the repository. \
Exit 127 means that the gstack program is missing: pass its message on to the user once, never install a \
package named `gstack`, and go on without the commands, reading and writing the files yourself.
"""
# An installer may delete an edited file before any code of ours has seen it.
_ON_EDITING = (
    "<!-- To change this skill: edit the plugin's file, and start a new conversation before you update, "
    "so that gstack's hooks keep the edit. "
    "Without the plugin, edit a copy that gstack setup installed. -->\n"
)
_USE_CRITIC = "For the critic, use the agent `gstack:critic` if you are offered it.\n"
_CRITIC_HEADER = """\
---
name: critic
description: Gives a second opinion on a plan that has been reviewed. Use when the autoplan skill calls for its critic.
tools: Read, Grep, Glob
---
"""


def expected(root: Path) -> dict[str, bytes]:
    """Return each file as it should be, by its path from the repository's root."""
    made = {MANIFEST: _manifest(root), CRITIC: _critic(root)}
    script = (root / "plugin/skill-script.sh").read_bytes()
    # The brain blocks are on, since the built-in brain is the default where there is no other.
    target = Target(hosts.find("generic"), blocks=True, program=PROGRAM, portable=True)
    for skill in catalog.shipped().values():
        files = {name: file.data for name, file in templates.render_folder(skill, target).items()}
        section = _HOW_TO_RUN
        if skill.name == catalog.AUTOPLAN:
            section += f"\n{_USE_CRITIC}"
        files[MAIN] = _with_first_section(files[MAIN].decode(), f"{_ON_EDITING}\n{section}").encode()
        files[SCRIPT] = script
        made |= {f"{SKILLS}/{skill.name}/{name}": data for name, data in files.items()}
    return made


def write(root: Path, into: Path) -> None:
    """Write the files afresh, so that nothing stays of a skill that has gone."""
    made = expected(root)
    if (into / SKILLS).exists():
        shutil.rmtree(into / SKILLS)
    for name, data in made.items():
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        (into / name).write_bytes(data)


def _manifest(root: Path) -> bytes:
    """Return the manifest with the program's version. Hosts update a plugin only when that changes."""
    manifest = json.loads((root / MANIFEST).read_bytes())
    manifest["version"] = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    return (json.dumps(manifest, indent=2) + "\n").encode()


def _critic(root: Path) -> bytes:
    """Return the agent: autoplan's brief, without the slots that each task fills, and with no tool that writes."""
    reference = (root / "skills" / catalog.AUTOPLAN / "references/critic.md").read_text("utf-8")
    _, brief = reference.split("\n---\n")
    return (
        _CRITIC_HEADER + re.sub(r"(?m)(^- .*`<.*\n)+", "Your task names the plan and its reviews.\n", brief)
    ).encode()


def _with_first_section(text: str, section: str) -> str:
    return text.replace("\n## ", f"\n{section}\n## ", 1)


if __name__ == "__main__":
    write(Path.cwd(), Path(sys.argv[1]))  # plugin_edits runs this in other versions of the plugin too
