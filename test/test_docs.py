"""The docs say what the product does.

`sh` blocks are run, and a `text` block straight after one must be in what it prints. Every other command is parsed.
"""

import itertools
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
EXAMPLE = re.compile(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?")
VARYING = r"(?m:^\.\.\.$)|/home/you\S*|\d{4}-\d\d-\d\d|\b[0-9a-f]{8,}\b"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.fixture
def shell_tools(home):
    for name in ("mkdir", "cp", "mktemp", "rm", "cmp"):
        (home / "bin" / name).symlink_to(shutil.which(name, path=USER_PATH))


def sample_pattern(sample):
    """Return a pattern for a sample of output, without its white space.

    A line of `...` stands for any lines. A date, a hash or a path under `/home/you` stands for any other.
    """
    parts = re.split(rf"({VARYING})", sample)
    pattern = ""
    for fixed, varying in itertools.zip_longest(parts[::2], parts[1::2], fillvalue=""):
        pattern += re.escape("".join(fixed.split()))
        if varying == "...":
            pattern += ".*"
        elif varying.startswith("/home/you"):
            pattern += "/.*?" + re.escape(Path(varying).name)
        elif varying:
            pattern += "[0-9a-f-]{7,}"
    return pattern


def shows(sample, printed):
    return re.search(sample_pattern(sample), "".join(printed.split())) is not None


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_of_a_page_run_and_print_its_samples(page, shell_tools):
    examples = EXAMPLE.findall(page.read_text("utf-8"))
    script = "printf '\\0'\n".join(commands for commands, _ in examples)
    git("init", "-q")
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stderr
    for (_, sample), printed in zip(examples, done.stdout.split("\0"), strict=True):
        assert shows(sample, printed), f"The page shows:\n{sample}\nThe commands print:\n{printed}"


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("Bet 0123abcd,  due 2020-01-01.\n...\nthird\n", True),
        ("Bet 0123abcd, due 2020-01-01.\nthird\n", False),
        ("Bets 0123abcd, due 2020-01-01.\n", False),
        ("third\n...\nsecond\n", False),
    ],
)
def test_a_sample_may_differ_only_in_dates_hashes_and_marked_gaps(sample, expected):
    assert shows(sample, "Bet 9f9f9f9f, due 2031-12-31.\nsecond\nthird\n") == expected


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


def outside_blocks(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", outside_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"`[^`]*`", "", outside_blocks(page))
    for link in re.findall(r"\]\((?!http)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        assert target.exists(), link
        if anchor:
            assert anchor in anchors(target), link


def test_the_page_on_tests_names_every_program_and_checkout_that_they_need():
    tests = "".join(file.read_text("utf-8") for file in ROOT.glob("test/**/*.py"))
    needed = re.findall(r'(?:real_program|which)\("([\w-]+)"', tests) + re.findall(r"\w+_CHECKOUT", tests)
    page = (ROOT / "docs/evals.md").read_text("utf-8")
    assert {name for name in needed if f"`{name}`" not in page} == set()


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
