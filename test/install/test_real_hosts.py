"""Each real host lists the skills after setup. No login, no network and no model are involved."""

import json
import re
import subprocess
import tempfile

import pytest

from test.conftest import git
from test.install.helpers import SKILLS, edit, write

pytestmark = pytest.mark.periodic

QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
}


def run(*command, stdin=""):
    # A file, because some hosts exit before a pipe has taken all their output.
    with tempfile.TemporaryFile("w+") as out:
        done = subprocess.run(
            command, input=stdin, stdout=out, stderr=subprocess.PIPE, text=True, timeout=180
        )
        assert done.returncode == 0, done.stderr
        assert "conflict" not in done.stderr.lower()
        out.seek(0)
        return out.read()


def claude():
    request = {"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}
    streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    replies = map(json.loads, run("claude", "-p", *streams, stdin=json.dumps(request) + "\n").splitlines())
    reply = next(reply for reply in replies if reply["type"] == "control_response")
    return [command["name"] for command in reply["response"]["response"]["commands"]]


LISTERS = {
    "claude": claude,
    "codex": lambda: re.findall(r"- ([\w-]+): [^\\]*\(file: ", run("codex", "debug", "prompt-input", "hi")),
    "opencode": lambda: [skill["name"] for skill in json.loads(run("opencode", "debug", "skill"))],
    "gemini": lambda: re.findall(r"(?m)^([\w-]+) \[Enabled\]", run("gemini", "skills", "list")),
    "copilot": lambda: [skill["name"] for skill in json.loads(run("copilot", "skill", "list", "--json"))],
    "hermes": lambda: re.findall(r"(?m)^│ ([\w-]+) .* enabled ", run("hermes", "skills", "list")),
}


@pytest.fixture(params=LISTERS)
def host(request, real_program, home, monkeypatch):
    real_program(request.param)
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)
    write(home / ".codex/config.toml", "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")
    write(home / ".gemini/settings.json", json.dumps({"privacy": {"usageStatisticsEnabled": False}}))
    git("init")
    return request.param


def listed(host):
    return sorted(name for name in LISTERS[host]() if name.endswith(tuple(SKILLS)))


def test_a_host_lists_the_skills_until_they_are_uninstalled(gstack, host):
    assert gstack("setup", "--host", host, "--brain", "builtin", "--hook").status == 0
    assert listed(host) == SKILLS
    gstack("uninstall")
    assert listed(host) == []


@pytest.mark.parametrize("prefix", ["", "g-"])
def test_a_host_lists_each_once_beside_all_the_others(gstack, host, prefix):
    assert gstack("setup", *(f"--host={name}" for name in LISTERS), "--prefix", prefix).status == 0
    assert listed(host) == [prefix + skill for skill in SKILLS]


@pytest.mark.parametrize("host", ["opencode"], indirect=True)
@pytest.mark.parametrize(
    ("others", "folder"), [(["claude"], ".config/opencode"), (["claude", "codex"], ".agents")]
)
def test_opencode_loads_the_one_copy_that_is_meant_for_it(gstack, host, home, others, folder):
    for name in (host, *others):
        gstack("setup", "--host", name)
    edit(home / folder / "skills/office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    loaded = {skill["name"]: skill for skill in json.loads(run("opencode", "debug", "skill"))}
    assert all(
        loaded[skill]["location"] == str(home / folder / "skills" / skill / "SKILL.md") for skill in SKILLS
    )
    assert "# Our Hours" in loaded["office-hours"]["content"]


def test_a_host_lists_a_project_install(gstack, host):
    if host == "hermes":
        pytest.skip("Hermes has no project folder")
    assert gstack("setup", "--host", host, "--project").status == 0
    assert listed(host) == SKILLS
