"""A throw-away home with a clean environment, a project and a brain."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from gstack.errors import GstackError

KEY = "VOYAGE_API_KEY"
_INHERITED = ("PATH", "TMPDIR", "LANG", "PYTHONPATH", "SSL_CERT_FILE", "HTTPS_PROXY", "NO_PROXY", KEY)
PATIENCE = 300


class Sandbox:
    def __init__(self, home: Path, brain: str) -> None:
        self.home = home
        self.project = home / "a project"
        self.embeds = brain == "gbrain" and bool(os.environ.get(KEY))
        self._env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._env |= {
            "HOME": str(home),
            "GSTACK_HOME": str(home / ".gstack"),
            "GBRAIN_SKIP_STARTUP_HOOKS": "1",
            "BRAIN_CALIBRATION_WRITEBACK": "true",
        }
        self._env["PATH"] = f"{home / 'bin'}{os.pathsep}{self._env.get('PATH', os.defpath)}"
        for folder in (self.project, home / "bin", home / "pages"):
            folder.mkdir()
        # The skills must call this gstack, whichever is on the user's PATH.
        (home / "bin" / "gstack").write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m gstack "$@"\n', "utf-8"
        )
        (home / "bin" / "gstack").chmod(0o755)
        if brain == "gbrain":
            embedding = ["--embedding-model", "voyage:voyage-4"] if self.embeds else ["--no-embedding"]
            self.must("gbrain", "init", "--pglite", *embedding, "--non-interactive")
            self.must("gbrain", "config", "set", "sync.repo_path", str(home / "pages"))  # Takes need a folder
        else:
            self.must("gstack", "config", "set", "brain", "builtin")
        self.must("gstack", "config", "gbrain-refresh")

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                cwd=self.project,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PATIENCE,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 124, "", f"no answer in {PATIENCE} s")

    def must(self, *command: str) -> str:
        done = self.run(*command)
        if done.returncode:
            said = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
            raise GstackError(f"`{shlex.join(command)}` failed in the throw-away home: {said}")
        return done.stdout
