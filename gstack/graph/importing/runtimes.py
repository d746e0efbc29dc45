"""Which program runs a script."""

import re
from pathlib import Path
from typing import NamedTuple

_BY_EXTENSION = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), "node"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "bun"),
    ".py": "python",
}
_BY_PROGRAM = {"node": "node", "bun": "bun", "python": "python", "python3": "python", "sh": "shell"}
_PROGRAMS = {
    **{f".{name}": name for name in ("sh", "bash", "zsh", "fish", "php", "lua")},
    **{".rb": "ruby", ".pl": "perl", ".r": "Rscript", ".ps1": "pwsh"},
}


class Runtime(NamedTuple):
    name: str
    program: tuple[str, ...] = ()  # A command line that a shell launcher must start
    guessed: bool = False


def is_code(path: Path) -> bool:
    return path.suffix.lower() in _BY_EXTENSION | _PROGRAMS


def choose(script: Path, text: str) -> Runtime:
    """By extension. Since `shell` always means `sh`, what is left goes by its `#!` line first."""
    extension = script.suffix.lower()
    if extension in _BY_EXTENSION:
        return Runtime(_BY_EXTENSION[extension])
    shebang = re.match(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]*)?)?(\S.*)", text)
    program = shebang[1].split() if shebang else _PROGRAMS.get(extension, "").split()
    if not program:
        return Runtime("shell", guessed=True)
    # Options on the line, such as -e, would be lost without a launcher
    if len(program) == 1 and Path(program[0]).name in _BY_PROGRAM:
        return Runtime(_BY_PROGRAM[Path(program[0]).name])
    return Runtime("shell", tuple(program))
