"""A user's edits to the plugin's skills outlast its updates. The folders come and go as in the real hosts."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gstack import config
from gstack.hooks import background, skill_edits
from gstack.install import plugin_edits
from test.conftest import run_gstack
from test.install.helpers import write
from test.plugin.helpers import GSTACK, ROOT, have_gstack, payload

SKILL = "plugin/skills/office-hours/SKILL.md"
TEMPLATE = "skills/office-hours/SKILL.md.j2"
HEADING = re.search(r"(?m)^# .+", (ROOT / SKILL).read_text())[0]
EDIT = "\nAlways ask about the budget.\n"
NEWS = "A sentence of the update."


class Host:
    """A host's folder of plugins, with the hook's events for the version in use."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.root = self.install("0.2.0")

    def install(self, version, heading=HEADING):
        root = Path.home() / ".host/plugins/cache/gstack-planning/gstack" / version
        for name in ("plugin", ".claude-plugin", "gstack", "skills", "resolvers"):
            shutil.copytree(ROOT / name, root / name)
        shutil.copy(ROOT / "pyproject.toml", root)
        for name in (SKILL, TEMPLATE):
            (root / name).write_text((root / name).read_text().replace(HEADING, heading, 1))
        return root

    def update(self, version="0.2.1", *, keeps_old=False, news=NEWS):
        """Claude Code keeps the old folder. Codex does not, and may even use its name again."""
        if keeps_old:
            (self.root / ".orphaned_at").touch()
        else:
            shutil.rmtree(self.root)
        self.root = self.install(version, f"{HEADING}\n\n{news}")

    def send(self, name, root=None):
        self._monkeypatch.setenv(skill_edits.ROOT, str(root or self.root))
        done = run_gstack(
            "hook", "--host", "auto", "--plans", "--verbose", stdin=payload(name, cwd=Path.cwd())
        )
        assert done.err == ""
        return done.json if done.out else {}

    def start(self):
        return self.send("claude-session-start")

    def text(self):
        return (self.root / SKILL).read_text()


def edit_in_place(root):
    with (root / SKILL).open("a") as stream:
        stream.write(EDIT)


def replace(file, text):
    """Write a file as `sed -i` does."""
    file.unlink()
    file.write_text(text)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(background, "start", lambda root: None)
    monkeypatch.setattr(plugin_edits, "SECONDS", 120)
    return Host(monkeypatch)


@pytest.mark.parametrize("version", ["0.2.0", "0.2.1"])
def test_an_edit_outlasts_a_folder_that_is_deleted_before_any_hook_sees_it(host, version):
    assert host.start() == {}
    edit_in_place(host.root)
    host.update(version)
    reply = host.start()
    assert host.text().count(EDIT) == 1
    assert host.text().count(NEWS) == 1
    assert SKILL in reply["systemMessage"]
    assert reply["hookSpecificOutput"]["reloadSkills"]
    assert host.start() == {}


def test_nothing_is_written_into_a_plugin_that_has_no_edit_to_gain(host):
    def contents():
        return {file: file.read_bytes() for file in host.root.rglob("*") if file.is_file()}

    edit_in_place(host.root)
    before = contents()
    host.start()
    assert contents() == before


def test_in_codex_the_user_is_told_to_trust_the_hooks_again(host):
    host.start()
    edit_in_place(host.root)
    host.update()
    reply = host.send("codex-session-start")
    assert reply.keys() == {"systemMessage"}
    assert "Start Codex again" in reply["systemMessage"]


def test_a_replaced_file_and_a_new_one_are_kept_at_the_end_of_a_turn(host):
    host.start()
    replace(host.root / SKILL, host.text() + EDIT)
    write(host.root / "plugin/skills/autoplan/references/mine.md", "Mine")
    assert host.send("claude-stop") == {}
    host.update()
    host.start()
    assert EDIT in host.text()
    assert (host.root / "plugin/skills/autoplan/references/mine.md").read_text() == "Mine"


@pytest.mark.parametrize("was_used", [True, False])
def test_a_folder_that_the_host_keeps_gives_up_its_edits(host, was_used):
    if was_used:
        host.start()
    replace(host.root / SKILL, host.text() + EDIT)
    host.update(keeps_old=True)
    host.start()
    assert EDIT in host.text()
    assert NEWS in host.text()


def test_a_half_deleted_folder_stops_nothing(host):
    shutil.rmtree(host.root / "resolvers")
    host.update(keeps_old=True)
    host.start()
    edit_in_place(host.root)
    host.update("0.2.2")
    host.start()
    assert EDIT in host.text()


def test_an_edit_goes_through_one_update_after_another(host):
    edit_in_place(host.root)
    host.start()
    host.update()
    host.start()
    host.update("0.2.2", news="Later words.")
    host.start()
    assert host.text() == (ROOT / SKILL).read_text().replace(HEADING, f"{HEADING}\n\nLater words.", 1) + EDIT


def test_an_edit_that_is_taken_back_stays_out_while_an_old_conversation_goes_on(host):
    old = host.root
    edit_in_place(old)
    host.start()
    host.update(keeps_old=True)
    host.start()
    replace(host.root / SKILL, host.text().replace(EDIT, ""))
    assert host.send("claude-stop", old) == {}
    host.update("0.2.2", keeps_old=True)
    assert host.start() == {}
    assert EDIT not in host.text()


def test_an_edit_in_an_old_conversation_reaches_the_new_version(host):
    old = host.root
    host.start()
    host.update(keeps_old=True)
    host.start()
    edit_in_place(old)
    host.send("claude-stop", old)
    assert EDIT in host.text()


def test_on_a_clash_the_users_file_is_kept_and_named_once(host):
    mine = host.text().replace(HEADING, f"{HEADING}\n\nMy own opening.", 1).replace(HEADING, "# Mine", 1)
    replace(host.root / SKILL, mine)
    host.start()
    shutil.rmtree(host.root)
    host.root = host.install("0.2.1", "# Theirs")
    shipped = host.text()
    told = host.start()["systemMessage"]
    kept = Path(re.search(r"kept as (.+)\.$", told)[1]).expanduser()
    assert host.text() == shipped
    assert host.start() == {}
    host.update("0.2.2")
    assert host.start() == {}
    assert kept.read_text() == mine
    assert "<<<<<<<" in kept.with_name("SKILL.md.gstack-merge").read_text()


def test_an_update_without_edits_says_nothing_whatever_the_users_settings(host):
    config.put("plans_dir", "elsewhere")
    host.start()
    host.update()
    shipped = host.text()
    assert host.start() == {}
    assert host.text() == shipped
    assert len(list(plugin_edits.folder_for(host.root).iterdir())) == 1


def test_edits_wait_while_the_new_version_cannot_be_rendered(host):
    edit_in_place(host.root)
    host.start()
    host.update()
    (host.root / "resolvers").rename(host.root / "away")
    assert host.start() == {}
    (host.root / "away").rename(host.root / "resolvers")
    host.start()
    assert EDIT in host.text()


def test_without_hard_links_an_edit_is_kept_at_the_end_of_a_turn(host, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    host.start()
    edit_in_place(host.root)
    host.send("claude-stop")
    host.update()
    host.start()
    assert EDIT in host.text()


def test_while_nothing_changes_the_hook_loads_none_of_this(host):
    host.start()
    command = [sys.executable, "-X", "importtime", "-m", "gstack", "hook", "--plans"]
    host.send("claude-stop")
    done = subprocess.run(
        command, input=payload("claude-stop", cwd=Path.cwd()), capture_output=True, text=True
    )
    assert "gstack.hooks.skill_edits" in done.stderr
    assert "gstack.install" not in done.stderr


@pytest.mark.parametrize("is_in_cache", [True, False])
def test_the_launcher_names_only_a_folder_that_an_update_replaces(plugin, home, is_in_cache):
    if is_in_cache:
        plugin.root = Path(shutil.copytree(plugin.root, home / ".codex/plugins/cache/market/gstack/1"))
    have_gstack(text=GSTACK.replace('echo "$0"', f'echo "\\"${skill_edits.ROOT}\\""'))
    assert json.loads(plugin.start()) == (str(plugin.root) if is_in_cache else "")
