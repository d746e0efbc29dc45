"""The docs say what the product does: `sh` blocks are run, and every other command is parsed."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from test.cli import reference
from test.conftest import USER_PATH, git

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = dict(reference.all_commands())


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.fixture
def shell_tools(home):
    for name in ("mkdir", "cp", "mktemp", "rm", "cmp"):
        (home / "bin" / name).symlink_to(shutil.which(name, path=USER_PATH))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_of_a_page_run(page, shell_tools):
    git("init", "-q")
    done = subprocess.run(
        ["bash", "-ec", "".join(blocks(page, "sh"))], capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stderr
    if page.name == "start.md":  # Its samples have no date or hash, so they can be held to the letter
        shown = "".join(blocks(page, "text")).splitlines()
        assert [line for line in shown if line not in done.stdout.splitlines()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_that_is_named_exists(page):
    text = page.read_text("utf-8")
    named = re.findall(r"`(gstack [^`\n]+)`", text) + re.findall(
        r"(?m)^(?:\$ |  +)?(gstack [a-z].*)", "".join(blocks(page, r"\w+"))
    )
    for line in named:
        words = shlex.split(
            re.split(r" [|#;&<>]|\$\(", line.rstrip("\\"))[0].replace("'", "").replace('"', "")
        )
        name = max((name for name in COMMANDS if words[: name.count(" ") + 1] == name.split()), key=len)
        flags = {"--help", "--version", *(flag for option in COMMANDS[name].params for flag in option.opts)}
        assert name != "gstack" or words[1].startswith("-"), line
        assert {word for word in words if word.startswith("--")} <= flags, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_fresh():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference.text(), "run scripts/reference"


def test_the_demo_prints_the_readmes_transcript(tmp_path, shell_tools):
    for name in ("scripts", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / ".venv-demo").mkdir()  # Marked as installed, so that the demo uses the gstack under test
    for folder in (tmp_path, tmp_path / ".venv-demo"):
        shutil.copy(ROOT / "pyproject.toml", folder)
    printed = subprocess.run([tmp_path / "scripts/demo"], capture_output=True, text=True, check=True).stdout
    assert printed.endswith(
        "Brain: read 3 pages, saved and read back 1 page, enriched 2 entity stubs, 0 throttles.\n"
    )
    shown = blocks(ROOT / "README.md", "console")[0].replace(" \\\n    ", " ").splitlines()
    assert [line for line in shown if line != "..." and line not in printed.splitlines()] == []
