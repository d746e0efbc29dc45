"""How an installed skill starts gstack: the agent's shell may not have the PATH that setup had."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

BARE = "gstack"


def _script() -> Path:
    return Path(sysconfig.get_path("scripts")) / BARE


def on_path() -> bool:
    """Whether `gstack` is this program, and still will be once a virtual environment is deactivated."""
    folders = os.get_exec_path()
    if sys.prefix != sys.base_prefix:
        folders = [folder for folder in folders if Path(folder) != _script().parent]
    found = shutil.which(BARE, path=os.pathsep.join(folders))
    # gdb ships a `gstack` too.
    return found is not None and Path(found).resolve() in (_script().resolve(), Path(sys.argv[0]).resolve())


def command() -> str:
    if on_path():
        return BARE
    return shlex.join([str(_script())] if _script().exists() else [sys.executable, "-m", "gstack"])


def runs(line: str) -> bool:
    return shutil.which(shlex.split(line)[0]) is not None


def is_fleeting() -> bool:
    """Whether this copy is in a cache that may be cleaned, as under uvx and `pipx run`."""
    return any(part in (".cache", "Caches") for part in Path(sys.prefix).parts)
