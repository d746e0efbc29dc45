"""Claude Code and Codex, each behind the same few actions of a user."""

import itertools
import json
import re
import subprocess
from pathlib import Path

from gstack.install.plugin import ID
from test.hosts.model import Call
from test.hosts.terminal import PATIENCE, Terminal
from test.install.helpers import write

EDIT = "Keep a backup."  # The line that the user adds to a plan


def run(*command):
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Driver:
    terminal = None

    def __init__(self, model):
        self.model = model
        self._turns = itertools.count(1)

    def close(self):
        if self.terminal:
            self.terminal.close()
            self.terminal = None

    def say(self, prompt, *replies):
        """Enter a prompt, and wait until the model has given these replies and the turn is over."""
        self.turn(lambda: self.terminal.enter(prompt), *replies)

    def turn(self, action, *replies):
        last_words = f"Finished turn {next(self._turns)}."
        self.model.replies += [*replies, last_words]
        action()
        self.terminal.wait_for(last_words)
        self.terminal.wait_until(lambda: not self.terminal.shows(self.BUSY), "the turn's end")


class Claude(Driver):
    name = "claude"
    BUSY = "esc to interrupt|running .*hook"

    def configure(self, monkeypatch):
        key = "scripted-" + "0" * 20
        monkeypatch.setenv("ANTHROPIC_BASE_URL", self.model.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        for name in ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"):
            monkeypatch.setenv(name, "1")
        editor = write(
            Path.home() / "bin/editor", f'#!/bin/sh\ngrep -q "{EDIT}" "$1" || echo "{EDIT}" >>"$1"\n'
        )
        editor.chmod(0o755)
        monkeypatch.setenv("EDITOR", str(editor))
        accepted = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [key[-20:]], "rejected": []},
            "projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}},
        }
        write(Path.home() / ".claude.json", json.dumps(accepted))
        settings = {"showClearContextOnPlanAccept": True, "useAutoModeDuringPlan": False}
        write(Path.home() / ".claude/settings.json", json.dumps(settings))

    def install_plugin(self, source):
        run("claude", "plugin", "install", "gstack", "--marketplace", source)

    def update_plugin(self):
        run("claude", "plugin", "marketplace", "update", "gstack-planning")
        run("claude", "plugin", "update", ID)

    def start_in_plan_mode(self):
        self.terminal = Terminal(["claude", "--permission-mode", "plan"])
        self.terminal.wait_for("plan mode on")

    def ask_for_plan(self, prompt, *drafts):
        """Enter a prompt, have the model offer each draft in turn, and wait for the question of approval."""
        for draft in drafts:
            self.model.replies += [lambda draft=draft: self._write_plan(draft), Call("ExitPlanMode", {})]
        self.terminal.enter(prompt)
        self.terminal.wait_for("Would you like to proceed")

    def _write_plan(self, draft):
        path = re.findall(r"/[^\s\"\\]+/\.claude/plans/[\w-]+\.md", self.model.requests[-1])[-1]
        return Call("Write", {"file_path": path, "content": draft})

    def approve(self):
        self.turn(lambda: self.terminal.choose("Yes, manually approve"))

    def edit_and_approve(self):
        self.terminal.press_until("C-g", lambda: self.terminal.shows(EDIT))
        self.approve()

    def approve_clearing_context(self):
        self.turn(lambda: self.terminal.choose("Yes, clear context"))

    def reject(self):
        self.terminal.press_until("Escape", lambda: self.terminal.shows("Rejected"))

    def use_skill(self, name):
        self.say(f"/gstack:{name} now")

    def run_command(self, line):
        def ask_and_allow():
            self.terminal.enter("Run it")
            self.terminal.choose("Yes")

        self.turn(ask_and_allow, Call("Bash", {"command": line}))

    def touch_file(self, path):
        return Call("Read", {"file_path": str(path.absolute())})


class Codex(Driver):
    name = "codex"
    BUSY = "esc to interrupt"

    def configure(self, monkeypatch):
        monkeypatch.setenv("SCRIPTED_KEY", "scripted")
        config = f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
[sandbox_workspace_write]
exclude_slash_tmp = true  # The home is there, and must be as closed as a real one
[analytics]
enabled = false
[features]
daemon_auto_start = false
daemon_updates = false
remote_plugin = false
apps = false
[model_providers.scripted]
name = "Scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."{Path.cwd()}"]
trust_level = "trusted"
"""
        write(Path.home() / ".codex/config.toml", config)

    def install_plugin(self, source):
        run("codex", "plugin", "marketplace", "add", source)
        run("codex", "plugin", "add", ID)
        self.update_plugin()  # Or Codex would at its first start, and then refuse the hooks that were just trusted

    def update_plugin(self):
        run("codex", "plugin", "marketplace", "upgrade")

    def start_in_plan_mode(self):
        self.terminal = Terminal(["codex"])
        self.terminal.choose("Trust all")
        self.terminal.wait_for("scripted default")
        self.say("Hello")  # A mode that is chosen while Codex is still starting gets lost
        self.model.requests.clear()
        self.terminal.enter("/plan")
        self.terminal.wait_for("Plan mode")

    def ask_for_plan(self, prompt, *drafts):
        """Enter a prompt, have the model offer each draft in turn, and wait for the question of approval."""
        self.model.replies += [f"Here it is.\n\n<proposed_plan>\n{draft}</proposed_plan>" for draft in drafts]
        self.terminal.enter(prompt)
        self.terminal.wait_for(r"Implement this plan\?")

    def approve(self):
        self.turn(lambda: self.terminal.choose("Yes, implement this plan"))

    def approve_clearing_context(self):
        self.turn(lambda: self.terminal.choose("Yes, clear context"))

    def reject(self):
        self.terminal.choose("No, stay in Plan mode")

    def use_skill(self, name):
        self.say(f"$gstack:{name} now")

    def run_command(self, line):
        self.say("Run it", Call("exec_command", {"cmd": line, "yield_time_ms": 30_000}))

    def touch_file(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+# Touched\n*** End Patch"
        return Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"})
