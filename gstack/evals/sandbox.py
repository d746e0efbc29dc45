"""A throw-away home with a clean environment and a project, in which commands can be run."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from gstack.errors import GstackError

EMBEDDING_KEY = "VOYAGE_API_KEY"
TIMEOUT = 300  # Seconds for one command
_INHERITED = ("PATH", "TMPDIR", "LANG", "PYTHONPATH", "SSL_CERT_FILE", "HTTPS_PROXY", "NO_PROXY")


class Sandbox:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "a project"
        self.project.mkdir()
        self.environment = _clean_environment(home)
        _write_launcher(home / "bin" / "gstack")

    def run(self, *command: str) -> str:
        """Run a command in the project and return what it printed. Raise GstackError if it fails."""
        try:
            done = subprocess.run(
                command,
                cwd=self.project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise _failure(command, f"no answer in {TIMEOUT} s") from error
        if done.returncode:
            raise _failure(command, last_line(done.stderr) or last_line(done.stdout))
        return done.stdout


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _failure(command: tuple[str, ...], reason: str) -> GstackError:
    return GstackError(f"`{shlex.join(command)}` failed in the throw-away home: {reason}")


def _clean_environment(home: Path) -> dict[str, str]:
    """Return an environment with none of the variables that could lead to the user's own brain."""
    inherited = {name: os.environ[name] for name in (*_INHERITED, EMBEDDING_KEY) if name in os.environ}
    return inherited | {
        "HOME": str(home),
        "GSTACK_HOME": str(home / ".gstack"),
        "PATH": f"{home / 'bin'}{os.pathsep}{inherited.get('PATH', os.defpath)}",
        "GBRAIN_SKIP_STARTUP_HOOKS": "1",
        "BRAIN_CALIBRATION_WRITEBACK": "true",
    }


def _write_launcher(file: Path) -> None:
    """Make the skills' commands start this gstack, whichever is on the user's PATH."""
    file.parent.mkdir()
    file.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m gstack "$@"\n', "utf-8")
    file.chmod(0o755)
