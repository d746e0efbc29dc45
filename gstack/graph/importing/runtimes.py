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
    overrules_shebang: bool = False


def is_code(path: Path) -> bool:
    return path.suffix.lower() in _BY_EXTENSION | _PROGRAMS


def choose(script: Path, text: str) -> Runtime:
    """By extension. Since `shell` always means `sh`, what is left goes by its `#!` line first."""
    extension = script.suffix.lower()
    shebang = re.match(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]*)?)?(\S.*)", text)
    program = shebang[1].split() if shebang else _PROGRAMS.get(extension, "").split()
    # Options on the line, such as -e, would be lost without a launcher
    native = _BY_PROGRAM.get(Path(program[0]).name) if len(program) == 1 else None
    if runtime := _BY_EXTENSION.get(extension):
        return Runtime(runtime, overrules_shebang=bool(program) and native != runtime)
    if not program:
        return Runtime("shell", guessed=True)
    return Runtime(native) if native else Runtime("shell", tuple(program))
