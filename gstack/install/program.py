"""How an installed skill starts gstack: the agent's shell may not have the PATH that setup had."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

BARE = "gstack"
_PATIENCE = 10  # Seconds


def _script() -> Path:
    return Path(sysconfig.get_path("scripts")) / BARE


def on_path() -> bool:
    """Tell whether `gstack` is this program, and still will be once a virtual environment is deactivated."""
    folders = os.get_exec_path()
    if sys.prefix != sys.base_prefix:
        folders = [folder for folder in folders if Path(folder) != _script().parent]
    found = shutil.which(BARE, path=os.pathsep.join(folders))
    # gdb ships a `gstack` too.
    return found is not None and Path(found).resolve() in (_script().resolve(), Path(sys.argv[0]).resolve())


def command() -> str:
    """Return the shell words that start this gstack."""
    if on_path():
        return BARE
    if _script().exists():
        return shlex.quote(str(_script()))
    return shlex.join([sys.executable, "-m", "gstack"])


def runs(line: str) -> bool:
    """Tell whether the program of a command line can be found."""
    return shutil.which(shlex.split(line)[0]) is not None


def has_plan_mode(words: str) -> bool:
    """Tell whether the gstack that these shell words start takes `hook --plans`."""
    if words == command():
        return True
    try:
        asked = [*shlex.split(words), "hook", "--help"]
        done = subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"--plans" in done.stdout


def is_temporary() -> bool:
    """Tell whether this copy is in a cache that may be cleaned, as under uvx, `pipx run` and the plugin."""
    return any(part in (".cache", "cache", "Caches") for part in Path(sys.prefix).parts)
