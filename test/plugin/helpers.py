"""A copy of the plugin to run, and stand-ins for gstack and the installers that note how they are called."""

import json
import os
import select
import shutil
import subprocess
from pathlib import Path

from gstack.install.plugin import folders
from test.conftest import git
from test.hosts.terminal import PATIENCE, wait_until
from test.install.helpers import fake_program, write

ROOT = Path(__file__).parent.parent.parent
PAYLOADS = ROOT / "test/hooks/payloads"
VERSION = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"]

GSTACK = """#!/bin/sh
: <<'END'
from gstack.cli import main
END
[ "$1" = hook ] || { echo "ran $*"; exit 0; }
event=$(cat)
[ -n "$event" ] || exit 0
printf '%s\\n' "$event" >>"$HOME/events"
echo "$0"
"""
# Each waits while the file `hold` exists, and fails if `offline` does.
_INSTALL = """
echo "$0 $* in $PWD" >>"$HOME/installs"
while [ -e "$HOME/hold" ]; do sleep 0.05; done
[ ! -e "$HOME/offline" ] || { echo 'No route to the index'; exit 1; }
cp "$HOME/gstack-to-install" "$folder/bin/gstack"
"""
_MAKE_VENV = 'mkdir -p "$folder/bin" && cp "$HOME/venv-python" "$folder/bin/python"; exit'
_VENV_PYTHON = f'#!/bin/sh\n[ "$3" = pip ] || exit 0\nfolder=${{0%/bin/python}}{_INSTALL}'
_INSTALLERS = {
    "uv": f'if [ "$1" = venv ]; then folder=$5; {_MAKE_VENV}; fi\nfolder=${{4%/bin/python}}{_INSTALL}',
    "python3": f'[ "$3" = venv ] || exit 0\nfolder=$5; {_MAKE_VENV}',
}


def copy_of_repository(folder):
    """Make a folder with what a clone would have, uncommitted work included, and return it."""
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def payload(name, **changes):
    """Return a recorded event, on one line as the hosts send it."""
    event = json.loads((PAYLOADS / f"{name}.json").read_text()) | changes
    return json.dumps(event, separators=(",", ":"), ensure_ascii=False, default=str)


def script(path, text):
    write(path, text).chmod(0o755)
    return path


def have_installer(name):
    script(Path.home() / "gstack-to-install", GSTACK)
    script(Path.home() / "venv-python", _VENV_PYTHON)
    fake_program(name, _INSTALLERS[name])


def have_gstack(version=VERSION, text=GSTACK):
    """Install a stand-in for gstack as pipx would, and return its link on PATH."""
    venv = Path.home() / "pipx/gstack-planning"
    (venv / f"lib/python3.11/site-packages/gstack_planning-{version}.dist-info").mkdir(parents=True)
    link = Path.home() / "bin/gstack"
    link.symlink_to(script(venv / "bin/gstack", text))
    return link


def noted(name):
    """Return the lines that the stand-ins have noted: the `events` that gstack got, or the `installs`."""
    file = Path.home() / name
    return file.read_text().splitlines() if file.exists() else []


def spooled():
    return sorted(folders().spool.glob("*.json"))


class Plugin:
    def __init__(self, root, data):
        self.root = root
        self.data = data
        self._lifelines = []
        shutil.copytree(ROOT / "plugin", root / "plugin")
        shutil.copy(ROOT / "pyproject.toml", root)
        for name in ("gstack", "skills", "resolvers"):
            write(root / name / "source", name)

    def spawn(self, event_name):
        """Start the command that hooks.json has for an event, as a host would."""
        (group,) = json.loads((self.root / "plugin/hooks.json").read_text())["hooks"][event_name]
        variables = {"CLAUDE_PLUGIN_ROOT": str(self.root), "CLAUDE_PLUGIN_DATA": str(self.data)}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        lifeline, inherited = os.pipe()
        self._lifelines.append(lifeline)
        process = subprocess.Popen(
            group["hooks"][0]["command"],
            shell=True,
            env=os.environ | variables,
            pass_fds=[inherited],
            start_new_session=True,
            **pipes,
        )
        os.close(inherited)
        return process

    def send(self, event_name, data):
        """Return what the hook prints. It must exit 0, and leave nothing running that holds the host's pipes."""
        process = self.spawn(event_name)
        out, _ = process.communicate(data, timeout=60)
        assert process.returncode == 0
        return out.decode().strip()

    def fire(self, name, **changes):
        event = payload(name, **changes)
        return self.send(json.loads(event)["hook_event_name"], event.encode())

    def start(self):
        return self.fire("claude-session-start")

    def prompt(self):
        return self.fire("claude-user-prompt-plan")

    def hold_install(self):
        (Path.home() / "hold").touch()

    def let_install_finish(self):
        (Path.home() / "hold").unlink(missing_ok=True)

    def wait_until_installing(self, count=1):
        wait_until(lambda: len(noted("installs")) >= count, lambda: "No install began")

    def wait_for_installers(self):
        """Wait until all that the hooks started has ended, which closes the pipes that it inherited."""
        while self._lifelines:
            lifeline = self._lifelines.pop()
            assert select.select([lifeline], [], [], PATIENCE)[0], "An install never ended"
            os.close(lifeline)
