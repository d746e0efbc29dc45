"""A Skill becomes a Graph of one step."""

import re
from pathlib import Path

from gstack.graph import formats, names
from gstack.graph.binding import bind
from gstack.graph.codes import Code
from gstack.graph.faults import refusal
from gstack.graph.importing import clues, references
from gstack.graph.importing.copier import Copier, mode_of_named_copy, note_if_linked_from_elsewhere
from gstack.graph.importing.draft import Draft, Note, SourceKind, Step
from gstack.graph.source import Source
from gstack.graph.terms import Effect, Runner
from gstack.graph.tree import Tree, absolute
from gstack.graph.workspace import skill_file

_LOOSE_FENCE = re.compile(r"^---[ \t]*(?P<line_end>\r?\n|\Z)", re.MULTILINE)


def plan(given: Path, tree: Tree, root: Path, graph: str | None) -> Draft:
    """Return the draft of a Graph that runs this Skill, and plan the copy of its folder in the tree."""
    path = skill_file(absolute(given))
    _refuse_unfit_source(path, root)
    graph = graph or names.derived_id(path.parent.name, "skill")
    draft = Draft(SourceKind.SKILL, graph, [f"{path.parent.name}/{path.name}"])
    original = tree.source(path, markdown=True)

    copy = root / "skills" / graph / path.name
    tree.create(copy, _bound_copy(original, draft).text, mode_of_named_copy(original, draft))
    note_if_linked_from_elsewhere(path, draft)
    Copier(tree, draft).copy_folder(path.parent, copy.parent, provider_root=root, without=path)
    references.note_broken(path.parent, copy.parent, tree, draft)
    for file in tree.changes:
        if file.suffix == ".md" and file != copy:
            draft.attachments.append(str(file.relative_to(root)))

    action = {
        "id": names.fitted_id(f"skill.{graph}"),
        "runner": Runner.AGENT,
        "effect": Effect.WRITE,
        "skill": str(copy.relative_to(root)),
    }
    draft.steps.append(
        Step("use-skill", f"actions/{graph}.yaml", action, clues=clues.in_skill(original.text))
    )
    return draft


def _refuse_unfit_source(path: Path, root: Path) -> None:
    if path.name != formats.SKILL_NAME and path.exists():
        message = f"A Skill is a folder with a {formats.SKILL_NAME}. Give this file that name, in a folder."
        raise refusal(path, Code.IMPORT_SOURCE_INVALID, message)
    if path.parent.resolve() == root.resolve():
        message = "The Skill's folder is the Provider itself. Import it into a Provider in another folder."
        raise refusal(path, Code.IMPORT_SOURCE_INVALID, message)


def _bound_copy(original: Source, draft: Draft) -> Source:
    """Return the SKILL.md as Agent Graph can read it, bound to the new Graph, and note what that changed."""
    skill = original._replace(text=_with_tidy_fences(original.text), encoding="utf-8")
    header = skill.parse()
    old_binding = [header["metadata"][key].text for key in formats.BINDING_KEYS]
    if any(old_binding):
        draft.note(Note.REBOUND, " ".join(part for part in old_binding if part))
    if not header["name"].present:
        draft.note(Note.NAMED, draft.graph)
    if original.encoding != skill.encoding:
        draft.note(Note.RECODED)
    return bind(skill, draft.graph)


def _with_tidy_fences(text: str) -> str:
    """Return the text without white space around the frontmatter's fences.

    Hosts overlook such white space, and Agent Graph does not.
    """

    def tidy(fence: re.Match[str]) -> str:
        return "---" + (fence["line_end"] or "\n")

    if "\n" not in text:  # Its lines end in CR alone
        text = text.replace("\r", "\n")
    return _LOOSE_FENCE.sub(tidy, text.lstrip(), count=2)
