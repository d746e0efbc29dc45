"""The plugin's committed files, and how its skills reach gstack."""

import json
import re
import shutil
import subprocess

import pytest

from gstack.install import events, plugin_files
from gstack.install.plugin import ID
from test.install.helpers import SKILLS, fake_program, write
from test.plugin.helpers import GSTACK, ROOT, have_gstack, have_installer, noted, script


def test_the_committed_files_are_fresh():
    made = plugin_files.expected(ROOT)
    committed = {
        str(path.relative_to(ROOT)) for path in (ROOT / "plugin/skills").rglob("*") if path.is_file()
    }
    stale = [
        name
        for name, data in made.items()
        if not (ROOT / name).exists() or (ROOT / name).read_bytes() != data
    ]
    assert stale == [], "run scripts/plugin"
    assert committed - made.keys() == set(), "run scripts/plugin"


def test_the_marketplace_offers_the_plugin_that_doctor_looks_for():
    marketplace = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())
    assert [f"{entry['name']}@{marketplace['name']}" for entry in marketplace["plugins"]] == [ID]


@pytest.mark.parametrize("host", events.PLAN_MODE)
def test_the_plugin_has_every_event_that_setup_adds(host):
    hooks = json.loads((ROOT / "plugin/hooks.json").read_text())["hooks"]
    for event in events.PLAN_MODE[host]:
        (group,) = hooks[event.name]
        tools = event.matcher.replace(
            "Edit|Write", "apply_patch"
        )  # Those names would match Claude Code's too
        assert set(tools.split("|")) <= set(group.get("matcher", "").split("|"))


@pytest.mark.parametrize("skill", SKILLS)
def test_a_skill_needs_nothing_on_the_path(skill):
    text = (ROOT / "plugin/skills" / skill / "SKILL.md").read_text()
    assert f"`{plugin_files.PROGRAM} " in text
    assert re.findall(r"`gstack \w+", text) == []
    assert "Exit 127" in text


def run_in(skill_folder):
    line = f"{plugin_files.PROGRAM} context 'two words'"
    line = line.replace("<skill folder>", str(skill_folder).replace("'", r"'\''"))
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)


@pytest.fixture
def in_plugin(plugin):
    return plugin.root / "plugin/skills/office-hours"


@pytest.fixture
def alone(in_plugin, home):
    """A skill as `npx skills add` leaves it."""
    return shutil.copytree(in_plugin, home / ".agents/skills/office-hours")


def test_a_skill_uses_the_install_that_the_hooks_made(plugin, in_plugin):
    have_installer("uv")
    plugin.start()
    assert run_in(in_plugin).stdout == "ran context two words\n"
    assert len(noted("installs")) == 1


def test_a_skill_installs_gstack_where_no_hook_has_run(in_plugin):
    have_installer("python3")
    assert run_in(in_plugin).stdout == "ran context two words\n"


def test_a_skill_says_why_the_install_failed(in_plugin, home):
    have_installer("uv")
    (home / "offline").touch()
    done = run_in(in_plugin)
    assert done.returncode == 127
    assert "No route to the index" in done.stderr


def test_a_skill_that_may_not_write_says_so(in_plugin, home):
    write(home / ".gstack", "a file")
    done = run_in(in_plugin)
    assert done.returncode == 127
    assert "outside the sandbox" in done.stderr


def test_a_skill_passes_on_the_exit_status(in_plugin):
    have_gstack(text=GSTACK.replace('echo "ran $*"; exit 0', "exit 3"))
    assert run_in(in_plugin).returncode == 3


def test_a_skill_alone_uses_the_users_gstack(alone, home):
    have_gstack()
    script(home / "bin/gstack-config", GSTACK)
    assert run_in(alone).stdout == "ran context two words\n"


@pytest.mark.parametrize("has_namesake", [False, True])
def test_a_skill_alone_says_how_to_get_gstack(alone, has_namesake):
    if has_namesake:
        fake_program("gstack", "from gstack.__main__ import main")
    done = run_in(alone)
    assert done.returncode == 127
    assert "uv tool install" in done.stderr
