"""Scripts become a chain of steps."""

import shlex
import stat
from collections.abc import Sequence
from pathlib import Path

from gstack import secrets
from gstack.graph import names, prose
from gstack.graph.faults import Fault, FaultError
from gstack.graph.importing import clues, companions, runtimes
from gstack.graph.importing.copier import Copier, note_if_linked_from_elsewhere
from gstack.graph.importing.draft import Document, Draft, Note, SourceKind, Step
from gstack.graph.source import Source
from gstack.graph.terms import Effect, Runner
from gstack.graph.tree import Tree, absolute


def plan(given: Sequence[Path], tree: Tree, root: Path, graph: str | None) -> Draft:
    """Return the draft of a Graph that runs these scripts in turn, and plan their copies in the tree."""
    scripts = _read_all(given, tree)
    draft = Draft(SourceKind.SCRIPTS, graph or "imported-scripts", [script.path.name for script in scripts])
    chain = _Chain(draft, tree, root)
    for script in scripts:
        chain.add(script)
    return draft


def _read_all(given: Sequence[Path], tree: Tree) -> list[Source]:
    """Return the scripts, or raise FaultError with every one that cannot be read."""
    scripts = []
    faults: list[Fault] = []
    for path in given:
        try:
            scripts.append(tree.source(absolute(path)))
        except FaultError as error:
            faults += error.faults
    if faults:
        raise FaultError(*faults)
    return scripts


class _Chain:
    """Adds scripts to a draft, each as a step after the last. Paths of copies are from the Provider's folder."""

    def __init__(self, draft: Draft, tree: Tree, root: Path) -> None:
        self._draft = draft
        self._tree = tree
        self._root = root
        self._copier = Copier(tree, draft)
        self._folder = Path("scripts", draft.graph)
        tree.create_folder(root / self._folder)

    def add(self, script: Source) -> None:
        graph, steps = self._draft.graph, self._draft.steps
        number = len(steps) + 1
        copy = self._folder / f"{number:02}-{script.path.name}"
        self._copier.copy_named_file(script, self._root / copy)
        note_if_linked_from_elsewhere(script.path, self._draft)
        step = Step(
            id=f"step-{number}",
            action_path=f"actions/{graph}-{number}.yaml",
            action=self._action(f"{graph}.step-{number}", script, copy),
            description=copy.name,
            clues=clues.in_script(script.text),
        )
        if steps:
            step.waits_for.append(steps[-1].id)
        steps.append(step)

    def _action(self, name: str, script: Source, copy: Path) -> Document:
        """Return the Action that runs a script's copy, and plan the further files that it needs."""
        needed = self._copy_companions(script)
        choice = runtimes.choose(script.path, script.text)
        self._note_doubts(script, choice)
        entry = copy
        if choice.launched_command:
            entry = self._add_launcher(script, copy, choice.launched_command)
            needed.insert(0, copy)
        action: Document = {
            "id": names.fitted_id(name),
            "runner": Runner.SCRIPT,
            "effect": Effect.WRITE,
            "entry": str(entry),
            "runtime": choice.runtime,
        }
        if needed:
            action["files"] = [str(path) for path in needed]
        return action

    def _copy_companions(self, script: Source) -> list[Path]:
        target = self._root / self._folder
        copied = companions.copy(script.path, target, self._copier, self._tree, self._draft)
        return [self._folder / name for name in copied]

    def _note_doubts(self, script: Source, choice: runtimes.Choice) -> None:
        """Note what may keep the chosen runtime from running the script."""
        name = script.path.name
        if choice.guessed:
            self._draft.note(Note.NO_RUNTIME, name)
        if choice.overrules_shebang:
            self._draft.note(Note.SHEBANG_UNUSED, name, choice.runtime)
        has_bom = script.encoding.lower().startswith(("utf-8-sig", "utf-16", "utf-32"))
        if choice.runs_in_a_shell and (has_bom or "\r" in script.text):
            self._draft.note(Note.NOT_FOR_SHELL, name)

    def _add_launcher(self, script: Source, copy: Path, command: tuple[str, ...]) -> Path:
        """Plan a shell script that hands the copy to this command, and return its path."""
        self._draft.note(Note.LAUNCHER, script.path.name, Path(secrets.mask(command[0])).name)
        launcher = copy.with_name(f"{copy.name}.launch.sh")
        text = prose.render("launcher.sh", program=shlex.join(command), script=shlex.quote(copy.name))
        # It repeats the script's `#!` line, so it is no more readable than the script's copy
        mode = self._tree.changes[self._root / copy].mode | stat.S_IXUSR
        self._tree.create(self._root / launcher, text, mode)
        return launcher
