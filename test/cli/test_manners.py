"""What holds for every command."""

import os
import subprocess
import sys

import click
import pytest

from gstack import cli, config
from test.cli.reference import all_commands
from test.fakes.fixtures import SLUG
from test.test_dependencies import imported_modules

COMMANDS = dict(all_commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_json_is_taken(gstack, name):
    text = gstack(*name.split()[1:], "--help").out
    assert "Example" in text
    assert isinstance(COMMANDS[name], click.Group) or "--json" in text


def test_help_loads_nothing_heavy():
    script = "import sys; from gstack import cli; cli.run(['--help']); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    )
    assert "gstack.cli.save" in loaded
    heavy = {
        "yaml",
        "jinja2",
        "httpx",
        "sqlite3",
        "chardet",
        "tenacity",
        "markdown_it",
        "jsonschema",
    }
    assert heavy - imported_modules() == set(), "the source never imports these, so they prove nothing"
    assert loaded & heavy == set()


@pytest.mark.parametrize(
    ("words", "offered"), [("gstack outb", "outbox"), ("gstack save --skill plan-e", "plan-eng-review")]
)
def test_shell_completion(words, offered):
    env = os.environ | {
        "_GSTACK_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert subprocess.run(["gstack"], env=env, capture_output=True, text=True).stdout == f"plain,{offered}\n"


def test_a_failure_is_one_line_and_still_one_document(gstack):
    for words, status in ((["sav"], 2), (["get"], 2), (["get", "a/b"], 1), (["outbox", "show", "x"], 1)):
        result = gstack(*words, "--json")
        assert result.status == status
        assert result.err == result.json["error"] + "\n"
    assert "Did you mean 'save'?" in gstack("sav").err
    assert cli.run([]) == 2


def test_a_reader_that_leaves_early_is_no_error(save):
    save("A line.\n" * 100_000)
    with subprocess.Popen(["gstack", "get", SLUG], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_doctor_is_content_with_a_healthy_brain_and_writes_nothing(gstack, home):
    result = gstack("doctor")
    assert result.status == 0
    assert "\x1b" not in result.out
    assert not ((home / ".gstack").exists())
    subjects = [check["subject"] for check in gstack("doctor", "--json").json["checks"]]
    assert subjects == ["Brain", "Route", "Source", "Trust", "Project", "Outbox", "Records", "Skills"]


def test_doctor_gives_each_problem_its_command(gstack, fake, save):
    brain = fake("http")
    key = f"brain_trust_policy@{gstack('config', 'endpoint-hash').out.strip()}"
    config.put(key, "unset")
    entry = save()["entry"]
    brain.server.tokens.clear()
    result = gstack("doctor", "--json")
    fixes = [check["fix"].split("  #")[0].strip() for check in result.json["checks"] if not check["ok"]]
    assert result.status == 1
    assert fixes == [
        "gbrain auth create planning --scopes read,write",
        f"gstack config set {key} personal",
        f"gstack outbox show {entry}",
    ]


def test_refresh_re_renders_what_is_installed(gstack, fake, home):
    gstack("setup", "--host", "claude")
    skill = home / ".claude/skills/office-hours/SKILL.md"
    assert "Brain" not in skill.read_text()
    fake()
    assert gstack("config", "gbrain-refresh", "--json").json["gbrain_local_status"] == "ok"
    assert "## Save Results to Brain" in skill.read_text()
