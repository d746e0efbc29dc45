"""Where setup puts skills, what it leaves alone, and uninstall as its inverse."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import skills_ref

from gstack import config, paths
from gstack.cli import output
from gstack.install import health, installer
from gstack.render.hosts import HOSTS
from test.conftest import git
from test.install.helpers import SKILLS, as_loaded, edit, fake_program, names, script, statuses, tree, write

FOLDERS = {
    "claude": ".claude/skills",
    "codex": ".agents/skills",
    "opencode": ".config/opencode/skills",
    "gemini": ".gemini/skills",
    "cursor": ".cursor/skills",
    "copilot": ".copilot/skills",
    "hermes": ".hermes/skills",
    "openclaw": ".openclaw/skills",
    "factory": ".factory/skills",
    "kiro": ".kiro/skills",
    "slate": ".slate/skills",
    "gbrain": ".openclaw/workspace/skills",
    "generic": ".agents/skills",
}
THEIRS = "---\nname: office-hours\ndescription: Theirs.\n---\n"


@pytest.mark.parametrize("host", HOSTS)
def test_each_host_gets_the_skills_and_uninstall_leaves_no_trace(gstack, home, host):
    before = tree(home)
    assert statuses(gstack("setup", "--host", host, "--hook", "--json")) == dict.fromkeys(SKILLS, "installed")
    assert names(home / FOLDERS[host]) == SKILLS
    linked = [Path(name).name for name, value in tree(home).items() if isinstance(value, Path)]
    assert sorted(linked) == (SKILLS if host == "claude" else [])
    blocks = "## Brain Context Load" in (home / FOLDERS[host] / "office-hours/SKILL.md").read_text()
    assert blocks == (host in ("hermes", "gbrain"))
    assert statuses(gstack("uninstall", "--json")) == dict.fromkeys(SKILLS, "removed")
    assert tree(home) == before


@pytest.mark.parametrize(
    ("host", "variable", "below"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "skills"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/skills"),
        ("opencode", "OPENCODE_CONFIG_DIR", "skills"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/skills"),
        ("copilot", "COPILOT_HOME", "skills"),
        ("hermes", "HERMES_HOME", "skills"),
        ("openclaw", "OPENCLAW_STATE_DIR", "skills"),
        ("factory", "FACTORY_HOME_OVERRIDE", ".factory/skills"),
        ("gbrain", "GBRAIN_SKILLS_DIR", "."),
    ],
)
def test_a_hosts_variable_moves_everything(gstack, home, monkeypatch, host, variable, below):
    monkeypatch.setenv(variable, str(home / "else $where"))
    gstack("setup", "--host", host, "--hook")
    assert names(home / "else $where" / below) == SKILLS
    assert {name.split("/")[0] for name in tree(home)} == {"else $where", "project"}
    assert not any(".claude" in str(data) for data in tree(home).values())
    monkeypatch.delenv(variable)
    gstack("uninstall")
    assert list(tree(home)) == ["project"]


def test_hosts_are_found_by_program_or_by_a_home_in_use(gstack, home):
    done = gstack("setup")
    assert done.status == 1
    assert "--host" in done.err
    fake_program("codex")
    write(home / ".cursor/argv.json", "{}")
    (home / ".kiro/skills").mkdir(parents=True)
    assert {tuple(skill["hosts"]) for skill in gstack("setup", "--json").json["skills"]} == {
        ("codex",),
        ("cursor",),
    }


def test_the_brain_is_stored_on_a_machine_with_no_agent(gstack):
    gstack("setup", "--brain", "builtin", "--dry-run")
    assert config.get("brain") == "auto"
    done = gstack("setup", "--brain", "builtin")
    assert done.status == 1
    assert "The setting brain is now builtin." in done.err
    assert config.get("brain") == "builtin"


def test_a_repeat_writes_nothing(gstack, home):
    def inodes():
        return {name: (home / name).stat().st_ino for name in tree(home)}

    gstack("setup", "--host", "claude", "--hook")
    before = inodes()
    assert set(statuses(gstack("setup", "--hook", "--json")).values()) == {"unchanged"}
    assert inodes() == before


def test_a_dry_run_shows_the_diff_and_writes_nothing_at_all(gstack, home):
    before = tree(home, skip=())
    assert "+# Office Hours" in gstack("setup", "--host", "claude", "--hook", "--dry-run").out
    assert tree(home, skip=()) == before
    gstack("setup", "--host", "claude")
    before = tree(home, skip=())
    assert gstack("setup", "--brain", "builtin", "--dry-run").out.count("\n+## Brain Context Load\n") == len(
        SKILLS
    )
    assert set(statuses(gstack("uninstall", "--dry-run", "--json")).values()) == {"removed"}
    assert tree(home, skip=()) == before


@pytest.mark.parametrize("kind", ["folder", "linked folder", "linked file", "dangling link", "draft", "file"])
def test_the_users_own_skill_is_never_touched(gstack, home, kind):
    skills, source = home / ".claude/skills", write(home / "own/SKILL.md", THEIRS)
    theirs = skills / "office-hours"
    skills.mkdir(parents=True)
    if kind in ("folder", "draft"):
        write(theirs / ("SKILL.md" if kind == "folder" else "notes.md"), THEIRS)
    elif kind == "linked file":  # As the TypeScript gstack installs
        theirs.mkdir()
        (theirs / "SKILL.md").symlink_to(source)
    elif kind == "file":
        write(theirs, THEIRS)
    else:
        theirs.symlink_to(source.parent if kind == "linked folder" else home / "gone")
    before = tree(home)
    for _ in range(2):
        done = gstack("setup", "--host", "claude")
        assert "~/.claude/skills/office-hours is not ours" in done.out
        assert "--prefix planning" in done.out
        assert before.items() <= tree(home).items()
    for _ in range(2):
        gstack("setup", "--host", "claude", "--prefix", "planning")
        assert [name for name in names(skills) if name != "office-hours"] == [f"planning-{s}" for s in SKILLS]
        assert before.items() <= tree(home).items()
    gstack("uninstall")
    assert tree(home) == before


def test_a_prefix_renames_the_skill_and_its_hand_overs_and_is_remembered(gstack, home):
    gstack("setup", "--host", "claude", "--prefix", "g-")
    folder = home / ".claude/skills/g-office-hours"
    assert skills_ref.validate(folder) == []
    assert "`/g-plan-eng-review`" in (folder / "SKILL.md").read_text()
    assert "--skill office-hours " in (folder / "SKILL.md").read_text()
    assert statuses(gstack("setup", "--json")) == {f"g-{skill}": "unchanged" for skill in SKILLS}
    gstack("setup", "--prefix", "")
    assert names(folder.parent) == SKILLS


def test_a_skill_put_in_place_of_ours_or_copied_from_it_is_the_users(gstack, home):
    gstack("setup", "--host", "claude")
    skills = home / ".claude/skills"
    shutil.move(skills / "office-hours", skills / "my-hours")
    write(skills / "office-hours/SKILL.md", THEIRS)
    assert statuses(gstack("setup", "--brain", "builtin", "--json"))["office-hours"] == "clash"
    gstack("uninstall")
    assert names(skills) == ["my-hours", "office-hours"]
    assert (skills / "office-hours/SKILL.md").read_text() == THEIRS


def test_nothing_installed_is_a_failure(gstack, home):
    write(home / ".claude/skills/office-hours/SKILL.md", THEIRS)
    done = gstack("setup", "--host", "claude", "--skill", "office-hours")
    assert done.status == 1
    assert "--prefix" in done.err


def test_a_namesake_in_another_folder_is_pointed_out(gstack, home):
    write(home / ".codex/skills/gstack-office-hours/SKILL.md", THEIRS)
    assert "gstack-office-hours, another skill named office-hours" in gstack("setup", "--host", "codex").out


@pytest.mark.parametrize(
    "order",
    [
        ("claude", "slate"),
        ("copilot", "codex"),
        ("codex", "cursor", "claude"),
    ],
)
def test_copies_that_one_host_can_see_are_identical(gstack, home, order):
    for host in order:
        gstack("setup", "--host", host)
    first, *others = (as_loaded(home / FOLDERS[host]) for host in order)
    assert first
    assert all(other == first for other in others)
    assert all(finding.ok for finding in health.check(False))


def test_linked_host_folders_are_one_site(gstack, home):
    (home / ".agents/skills").mkdir(parents=True)
    (home / ".claude").mkdir()
    (home / ".claude/skills").symlink_to(home / ".agents/skills")
    skills = gstack("setup", "--host", "claude", "--host", "codex", "--json").json["skills"]
    assert [skill["hosts"] for skill in skills] == [["claude", "codex"]] * len(SKILLS)


def test_a_project_install_holds_no_path_of_this_machine_and_survives_a_clone(gstack, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{script().parent}:{Path(shutil.which('git')).parent}")
    git("init")
    config.put("plans_dir", str(home / "plans"))
    (home / "project/src").mkdir()
    monkeypatch.chdir("src")
    gstack("setup", "--project", "--host", "claude", "--hook", "--brain", "builtin")
    for data in filter(None, tree(home / "project/.claude").values()):
        assert str(home) not in str(data)
        assert str(script().parent) not in str(data)
    edit(home / "project/.claude/skills/office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    git("add", "-A")
    git("commit", "-m", "Add skills")
    git("clone", "-c", "core.autocrlf=true", home / "project", home / "clone")
    monkeypatch.chdir(home / "clone")
    monkeypatch.setenv("GSTACK_HOME", str(home / "teammate"))
    assert statuses(gstack("setup", "--project", "--json"))["office-hours"] == "merged"
    text = (home / "clone/.claude/skills/office-hours/SKILL.md").read_text()
    assert "# Our Hours" in text
    assert "Brain" not in text
    shutil.rmtree(home / "teammate")
    gstack("uninstall", "--project")
    assert names(home / "clone/.claude/skills") == ["office-hours"]
    assert "gstack hook" not in (home / "clone/.claude/settings.json").read_text()
    assert names(home / "project/.claude/skills") == SKILLS


def test_any_folder_and_some_skills(gstack, home):
    gstack("setup", "--dir", home / "out", "--skill", "office-hours", "--skill", "plan-eng-review")
    assert names(home / "out") == ["office-hours", "plan-eng-review"]
    gstack("uninstall", "--dir", home / "out", "--skill", "office-hours")
    assert [row.result for row in installer.refresh(True).rows()] == ["1 updated"]


@pytest.mark.parametrize("on_path", ["ours", "a stranger's", "only in an active environment"])
def test_skills_call_a_gstack_that_runs_and_name_only_paths_that_exist(gstack, home, monkeypatch, on_path):
    if on_path == "a stranger's":
        fake_program("gstack", "exit 9")
    elif on_path != "ours":
        monkeypatch.setenv("PATH", str(script().parent))
    gstack("setup", "--host", "claude")
    installer.refresh(True)
    program = "gstack" if on_path == "ours" else str(script())
    for file in (home / ".claude/skills").glob("*/SKILL.md"):
        assert set(re.findall(r"`(\S+) (?:check|context|save|bets add) ", file.read_text())) == {program}
        links = re.findall(r"\]\(([^)]+)\)", file.read_text())
        assert links
        assert all((file.parent / link).is_file() for link in links)
    assert subprocess.run([program, "--help"], capture_output=True).returncode == 0


def test_the_checkout_is_left_as_it_was(gstack, home):
    def shipped():
        return tree(paths.shipped("skills")), tree(paths.shipped("resolvers"))

    before = shipped()
    gstack("setup", "--host", "claude", "--brain", "builtin")
    installer.refresh(True)
    assert "## Save Results to Brain" in (home / ".claude/skills/office-hours/SKILL.md").read_text()
    assert shipped() == before


@pytest.mark.parametrize(
    ("reply", "state", "blocks"),
    [
        ("echo '{\"sources\": []}'", "ok", True),
        ("echo 'No brain configured' >&2; exit 1", "broken-config", False),
    ],
)
def test_blocks_follow_gbrain(gstack, home, reply, state, blocks):
    fake_program("gbrain", reply)
    write(home / ".gbrain/config.json", json.dumps({"engine": "pglite", "database_path": str(home / "db")}))
    done = gstack("setup", "--host", "claude", "--json").json
    assert done["gbrain"] == state
    assert done["blocks"] == blocks
    assert ("## Brain Context Load" in (home / ".claude/skills/office-hours/SKILL.md").read_text()) == blocks
    assert "--brain builtin" not in str(done["notes"])


def test_the_built_in_brain_is_offered(gstack, home, monkeypatch):
    assert "gstack setup --brain builtin" in gstack("setup", "--host", "claude").out
    assert config.get("brain") == "auto"
    gstack("uninstall")
    monkeypatch.setattr(output, "interactive", lambda: True)
    gstack("setup", "--host", "claude", stdin="\n")
    assert config.get("brain") == "builtin"
    assert "## Brain Context Load" in (home / ".claude/skills/office-hours/SKILL.md").read_text()


def test_trust_in_a_remote_brain_is_asked_and_never_assumed(gstack, monkeypatch):
    def policies():
        return [value for key, value in config.stored().items() if key.startswith(config.TRUST)]

    config.put("brain_url", "http://127.0.0.1:9/mcp")
    assert "gstack config set brain_trust_policy@" in gstack("setup", "--host", "claude").out
    assert policies() == []
    monkeypatch.setattr(output, "interactive", lambda: True)
    gstack("setup", stdin="personal\n")
    assert policies() == ["personal"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--host", "codx"], "Did you mean 'codex'?"),
        (["--host", "claude", "--skill", "office"], "Did you mean 'office-hours'?"),
        (["--host", "claude", "--prefix", "../x"], "--prefix: hosts refuse"),
        (["--host", "hermes", "--project"], "cannot load skills from a repository"),
        (["--project", "--dir", "x"], "not both"),
    ],
)
def test_a_bad_request_changes_nothing(gstack, home, arguments, reason):
    done = gstack("setup", "--brain", "builtin", *arguments)
    assert done.status != 0
    assert reason in done.err
    assert "brain was not changed" in done.err or "not both" in done.err
    assert list(tree(home)) == ["project"]
    assert config.get("brain") == "auto"


def test_the_home_folder_is_never_the_project(gstack, home, monkeypatch):
    git("init", home)
    gstack("setup", "--host", "claude", "--hook")
    before = tree(home / ".claude")
    gstack("setup", "--project", "--host", "claude")
    assert names(home / "project/.claude/skills") == SKILLS
    monkeypatch.chdir(home)
    assert "is your home" in gstack("uninstall", "--project").err
    assert tree(home / ".claude") == before


def test_a_path_that_cannot_be_followed_is_named(gstack, home):
    (home / ".claude").mkdir()
    (home / ".claude/skills").symlink_to("skills")
    for arguments in (["--host", "claude"], ["--dir", "~no-such-user/skills"]):
        assert "Cannot follow the path" in gstack("setup", *arguments).err
