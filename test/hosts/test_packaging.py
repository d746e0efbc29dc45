"""The hosts' and other installers' own view of this repository."""

import subprocess

import pytest

from gstack.install import plugin
from test.conftest import git
from test.hosts.drivers import run
from test.install.helpers import SKILLS, names
from test.plugin.helpers import VERSION, copy_of_repository

pytestmark = pytest.mark.periodic


@pytest.mark.parametrize("host", ["claude"], indirect=True)
@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_the_manifests_are_strictly_valid(host, clone, manifest):
    assert "Validation passed" in run(
        "claude", "plugin", "validate", "--strict", clone / ".claude-plugin" / manifest
    )


@pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)
def test_doctor_sees_the_plugin_until_the_command_that_uninstall_names_is_run(gstack, host, clone):
    host.install_plugin(clone)
    assert [found.name for found in plugin.enabled_in()] == [host.name]
    (note,) = gstack("uninstall", "--json").json["notes"]
    run(*note.partition("To remove it: ")[2].split())
    assert plugin.enabled_in() == []


@pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)
def test_an_edit_just_before_an_update_is_in_the_next_conversations_skill(host, home, tmp_path):
    git("init")
    source = copy_of_repository(tmp_path / "source.git")
    git("init", cwd=source)
    commit_all(source)
    url = f"{host.model.url}/source.git"  # Git turns it back into the path
    git("config", "--global", f"url.file://{source}.insteadOf", url)
    host.install_plugin(url)
    host.start_in_plan_mode()
    host.say("Begin")
    assert not host.terminal.shows("Hook failed")
    host.close()

    (skill,) = home.glob(f".{host.name}/plugins/cache/*/*/*/plugin/skills/office-hours/SKILL.md")
    with skill.open("a") as stream:
        stream.write("\nAlways ask about the budget.\n")
    for name in ("skills/office-hours/SKILL.md.j2", "plugin/skills/office-hours/SKILL.md"):
        replace_in(source / name, "# Office Hours\n", "# Office Hours\n\nA sentence of the update.\n")
    replace_in(source / ".claude-plugin/plugin.json", VERSION, "99.0.0")
    commit_all(source)
    host.update_plugin()

    host.start_in_plan_mode()
    host.terminal.wait_for("the updated plugin has your edits")
    host.use_skill("office-hours")
    assert "Always ask about the budget." in host.model.requests[-1]
    assert "A sentence of the update." in host.model.requests[-1]
    host.close()

    host.start_in_plan_mode()  # In Codex, this trusts the hooks again
    host.say("Go on")
    assert not host.terminal.shows("Hook failed|your edits")


def commit_all(folder):
    git("add", ".", cwd=folder)
    git("commit", "-m", "Release", cwd=folder)


def replace_in(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_skills_add_installs_just_our_skills_and_they_find_gstack(
    real_program, model, clone, home, monkeypatch
):
    real_program("skills")
    real_program("grep")
    monkeypatch.setenv("DISABLE_TELEMETRY", "1")
    git("init")
    run("skills", "add", clone, "--yes", "--agent", "codex")
    folder = home / "project/.agents/skills"
    assert names(folder) == SKILLS
    assert run("sh", folder / "office-hours/scripts/gstack", "--version").startswith("gstack, version")


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_skill_installs_gstack_from_the_plugins_files(real_program, no_gstack, clone, installer):
    if installer == "uv":
        real_program("uv")
    command = ["sh", clone / "plugin/skills/office-hours/scripts/gstack", "doctor"]
    while "still installing" in (done := subprocess.run(command, capture_output=True, text=True)).stderr:
        pass  # Each run waits for a while
    assert done.returncode == 0, done.stderr
    (log,) = plugin.folders().installs.glob("*.log")
    assert ("Successfully installed" in log.read_text()) == (installer == "pip")
