"""A Skill becomes a Graph of one step."""

import re
from pathlib import Path

from gstack.graph import formats, names
from gstack.graph.binding import bind
from gstack.graph.faults import refusal
from gstack.graph.importing import clues
from gstack.graph.importing.copier import Copier, note_link
from gstack.graph.importing.draft import Draft, Step
from gstack.graph.source import Source
from gstack.graph.tree import Tree, absolute


def plan(given: Path, tree: Tree, root: Path, graph: str | None) -> Draft:
    path = _skill_file(absolute(given), root)
    graph = graph or names.derived_id(path.parent.name, "skill")
    draft = Draft("skill", graph, [f"{path.parent.name}/{path.name}"])
    original = tree.source(path, markdown=True)
    folder = root / "skills" / graph
    tree.create(folder / path.name, _bound(original, draft).text)
    note_link(path, draft)
    Copier(tree, draft).folder(path.parent, folder, root, skip=path.name)
    copied = (file for file in tree.changes if file.suffix == ".md" and file != folder / path.name)
    draft.attachments = [str(file.relative_to(root)) for file in copied]
    action = {
        "id": names.fitted(f"skill.{graph}"),
        "runner": "agent",
        "effect": "write",
        "skill": f"skills/{graph}/{path.name}",
    }
    found = clues.find(original.text, prose=True)
    draft.steps = [Step("use-skill", f"actions/{graph}.yaml", action, clues=found)]
    return draft


def _skill_file(given: Path, root: Path) -> Path:
    path = given / formats.SKILL_NAME if given.is_dir() else given
    if path.name != formats.SKILL_NAME and path.exists():
        message = f"A Skill is a folder with a {formats.SKILL_NAME}. Give this file that name, in a folder."
        raise refusal(path, "import-source-invalid", message)
    if path.parent.resolve() == root.resolve():
        message = "The Skill's folder is the Provider itself. Import it into a Provider in another folder."
        raise refusal(path, "import-source-invalid", message)
    return path


def _tidy_fences(text: str) -> str:
    """Hosts overlook white space around the frontmatter's fences, and Agent Graph does not."""
    lines = (text if "\n" in text else text.replace("\r", "\n")).lstrip()
    return re.sub(
        r"^---[ \t]*(\r?\n|\Z)", lambda fence: "---" + (fence[1] or "\n"), lines, count=2, flags=re.M
    )


def _bound(original: Source, draft: Draft) -> Source:
    skill = original._replace(text=_tidy_fences(original.text), encoding="utf-8")
    header = skill.parse()
    if old := [field.text for key in formats.BINDING_KEYS if (field := header["metadata"][key]).text]:
        draft.note("rebound", " ".join(old))
    if not header["name"].present:
        draft.note("named", draft.graph)
    if original.encoding != skill.encoding:
        draft.note("recoded")
    return bind(skill, draft.graph)
