"""Chooses the program that runs a script."""

import re
from pathlib import Path
from typing import NamedTuple

from gstack.graph.terms import Runtime

_RUNTIME_OF_EXTENSION = {
    ".js": Runtime.NODE,
    ".mjs": Runtime.NODE,
    ".cjs": Runtime.NODE,
    ".ts": Runtime.BUN,
    ".mts": Runtime.BUN,
    ".cts": Runtime.BUN,
    ".py": Runtime.PYTHON,
}
_RUNTIME_OF_PROGRAM = {
    "node": Runtime.NODE,
    "bun": Runtime.BUN,
    "python": Runtime.PYTHON,
    "python3": Runtime.PYTHON,
    "sh": Runtime.SHELL,
}
_PROGRAM_OF_EXTENSION = {
    ".sh": "sh",
    ".bash": "bash",
    ".zsh": "zsh",
    ".fish": "fish",
    ".php": "php",
    ".lua": "lua",
    ".rb": "ruby",
    ".pl": "perl",
    ".r": "Rscript",
    ".ps1": "pwsh",
}
_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]*)?)?(?P<command>\S.*)")


class Choice(NamedTuple):
    """How a script is to be run, and how sure that is."""

    runtime: Runtime
    launched_command: tuple[str, ...] = ()  # What a launcher must start, where no runtime fits
    guessed: bool = False
    overrules_shebang: bool = False

    @property
    def runs_in_a_shell(self) -> bool:
        if self.launched_command:
            return self.launched_command[0].endswith("sh")
        return self.runtime is Runtime.SHELL


def is_code(path: Path) -> bool:
    extension = path.suffix.lower()
    return extension in _RUNTIME_OF_EXTENSION or extension in _PROGRAM_OF_EXTENSION


def choose(script: Path, text: str) -> Choice:
    """Return how to run a script.

    An extension that has a runtime decides, as in Agent Graph's own importer. Any other script goes by its
    `#!` line and then by its extension, since the runtime `shell` would hand even a Ruby script to `sh`.
    """
    extension = script.suffix.lower()
    command = _wanted_command(extension, text)
    wanted_runtime = _runtime_for(command)
    if runtime := _RUNTIME_OF_EXTENSION.get(extension):
        return Choice(runtime, overrules_shebang=bool(command) and wanted_runtime is not runtime)
    if wanted_runtime:
        return Choice(wanted_runtime)
    if command:
        return Choice(Runtime.SHELL, launched_command=command)
    return Choice(Runtime.SHELL, guessed=True)


def _wanted_command(extension: str, text: str) -> tuple[str, ...]:
    """Return the program and options that a script's `#!` line, or else its extension, asks for."""
    if shebang := _SHEBANG.match(text):
        return tuple(shebang["command"].split())
    if extension in _PROGRAM_OF_EXTENSION:
        return (_PROGRAM_OF_EXTENSION[extension],)
    return ()


def _runtime_for(command: tuple[str, ...]) -> Runtime | None:
    """Return the runtime that is this very command. One with options, such as `sh -e`, would lose them."""
    if len(command) != 1:
        return None
    return _RUNTIME_OF_PROGRAM.get(Path(command[0]).name)
