"""No graph command prints a credential, reports it, or makes it more readable."""

import os
import random
import stat
import string
from pathlib import Path

import pytest

from test.graph import inputs, sample
from test.graph.sample import MAIN, OVEN, TASTE, change, faults, snapshot

SECRET = "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))
TOKEN = f"ghp_{SECRET}"
PART_LENGTH = 8


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def parts_in(text):
    """Return the runs of the secret's characters that the text shows, in any case."""
    parts = [SECRET[start : start + PART_LENGTH] for start in range(len(SECRET) - PART_LENGTH + 1)]
    return [part for part in parts if part.lower() in text.lower()]


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def files_with_a_part(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return sorted(str(path) for path in files if parts_in(path.read_text(errors="replace")))


@pytest.mark.parametrize("source_mode", [0o600, 0o644])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_skills_file_with_a_token_stays_behind(bring, source_mode, encoding):
    sample.write("Code Review", {"config/local.txt": f"user\n{TOKEN}\n".encode(encoding)})
    Path("Code Review/config/local.txt").chmod(source_mode)
    result = bring("skill")
    assert not Path("p/skills/code-review/config/local.txt").exists()
    assert "`config/local.txt` was not copied" in result.out
    assert "(GitHub token on line 2)" in result.out
    assert parts_in(result.out) == []
    assert files_with_a_part("p") == []


def test_a_binary_file_stays_behind_only_if_it_holds_a_token(bring):
    noise = (
        b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(5000) + b"\0pwd=\0" + SECRET[::-3].encode() + b"\0"
    )
    sample.write("Code Review", {"logo.png": noise, "state.db": noise + TOKEN.encode()})
    bring("skill")
    assert Path("p/skills/code-review/logo.png").read_bytes() == noise
    assert not Path("p/skills/code-review/state.db").exists()


def test_a_link_to_a_file_with_a_token_is_not_said_to_be_copied(bring):
    sample.write("Code Review", {"local.txt": TOKEN})
    Path("Code Review/alias").symlink_to("local.txt")
    assert "copied in its place" not in bring("skill").out
    assert files_with_a_part("p") == []


@pytest.mark.parametrize(
    ("name", "source_mode", "copy_mode"),
    [
        ("SKILL.md", 0o600, 0o600),
        ("references/style.md", 0o600, 0o600),
        ("references/style.md", 0o750, 0o750),
        ("references/style.md", 0o444, 0o644),
        ("references/style.md", 0o4777, 0o755),
        ("references", 0o700, 0o700),
        ("references", 0o555, 0o755),
        (".", 0o700, 0o700),
    ],
)
def test_no_part_of_a_skill_becomes_more_readable(bring, name, source_mode, copy_mode):
    Path("Code Review", name).chmod(source_mode)
    bring("skill")
    assert mode(Path("p/skills/code-review", name)) == copy_mode


@pytest.mark.parametrize(
    ("kind", "source", "copy"),
    [
        ("scripts", "tools/build.sh", "scripts/imported-scripts/01-build.sh"),
        ("scripts", "tools/lib/common.sh", "scripts/imported-scripts/lib/common.sh"),
        ("workflow", "flow.yaml", "actions/release-train-lint.yaml"),
    ],
)
def test_a_private_script_or_workflow_gives_private_copies(bring, kind, source, copy):
    Path(source).chmod(0o600)
    bring(kind)
    assert mode(Path("p", copy)) == 0o600


NAMED_SOURCES = pytest.mark.parametrize(
    ("kind", "name", "text", "copies"),
    [
        ("skill", "s/SKILL.md", f"{inputs.SKILL}## {'Long ' * 12}{TOKEN}\n", ["p/skills/g/SKILL.md"]),
        ("scripts", "a.sh", f"echo {TOKEN} > {TOKEN}.log\n", ["p/scripts/g/01-a.sh"]),
        (
            "scripts",
            "a.sh",
            f"#!/usr/bin/env -S GH_TOKEN={TOKEN} bash\n",
            ["p/scripts/g/01-a.sh", "p/scripts/g/01-a.sh.launch.sh"],
        ),
        (
            "workflow",
            "w.yaml",
            f"steps:\n- id: a\n  command: echo ${{{{ '{TOKEN}' }}}}\n  description: {'Long ' * 28}{TOKEN}\n",
            ["p/actions/g-a.yaml"],
        ),
    ],
    ids=["heading", "output", "shebang", "command"],
)


@NAMED_SOURCES
def test_a_named_source_with_a_token_is_refused(bring, kind, name, text, copies):
    before = snapshot(sample.write(".", {name: text}))
    result = bring(kind, name, "--graph", "g")
    line = text[: text.index(TOKEN)].count("\n") + 1
    assert result.status == 1
    assert faults(result) == [("import-credential", f"{name}:{line}")]
    assert "(GitHub token)" in result.err
    assert parts_in(result.out + result.err) == []
    assert snapshot(".") == before


def test_each_command_with_a_credential_is_named_by_its_line(bring):
    steps = f"- id: a\n  command: |\n    make\n    echo {TOKEN}\n- id: b\n  command: login {SECRET[::-1]}\n"
    sample.write(
        ".", {"flow.yaml": f"env:\n  API_KEY: {SECRET[::-1]}\nsteps:\n{steps}- {{id: c, command: make}}"}
    )
    assert faults(bring("workflow")) == [
        ("import-credential", "flow.yaml:7"),
        ("import-credential", "flow.yaml:9"),
    ]


@NAMED_SOURCES
def test_a_named_source_with_a_token_is_allowed_for_its_owner_alone(bring, kind, name, text, copies):
    sample.write(".", {name: text})
    result = bring(kind, name, "--graph", "g", "--allow-credentials")
    assert "Take the credential out" in result.out
    assert parts_in(result.out) == []
    assert files_with_a_part("p") == copies
    for copy in copies:
        assert mode(copy) & 0o077 == 0, copy


def test_a_scripts_companion_with_a_token_stays_behind(bring):
    sample.write("tools", {"lib/common.sh": f"export GH={TOKEN}\n"})
    result = bring("scripts", "tools/build.sh")
    assert "`lib/common.sh` was not copied" in result.out
    assert "copied beside it" not in result.out
    assert files_with_a_part("p") == []


def test_a_refused_workflow_is_quoted_without_its_token(bring):
    sample.write(".", {"flow.yaml": f"steps:\n- echo {'long ' * 10}{TOKEN}\n"})
    result = bring("workflow")
    assert "must be a mapping" in result.err
    assert parts_in(result.out + result.err) == []


@pytest.mark.parametrize("line", [f"priority: {TOKEN}", f"{TOKEN}: 5", f"password: *{SECRET}"])
def test_a_fault_is_reported_without_the_credential(bakery, gstack, line):
    change(bakery / MAIN, "priority: 5", line)
    result = gstack("graph", "validate")
    assert f"{MAIN}:11: error" in result.out
    assert parts_in(result.out) == []


def test_an_input_that_breaks_its_schema_is_not_shown(bakery, gstack):
    sample.write(bakery, sample.HOSTED)
    change(bakery / OVEN, "220", SECRET)
    result = gstack("graph", "validate")
    assert "this value is not of type 'integer'" in result.out
    assert parts_in(result.out) == []


@pytest.mark.parametrize("options", [[], ["--json"], ["--write", "--json"]])
def test_a_migration_prints_no_token(bakery, gstack, options):
    change(bakery / TASTE, "reasonCode: route.taste.bite", f"description: Use {TOKEN}")
    result = gstack("graph", "migrate", ".", "--to", "0.2", *options)
    assert "[secret]" in result.out
    assert parts_in(result.out) == []


def test_a_migration_keeps_a_token_in_its_private_file(bakery, gstack):
    change(bakery / TASTE, "id: bite", f"id: bite, description: Use {TOKEN}")
    change(bakery / TASTE, " reasonCode: route.taste.bite,", "")
    change(bakery / sample.CODES, "route.taste.bite", "route.unused")
    (bakery / TASTE).chmod(0o600)
    result = gstack("graph", "migrate", ".", "--to", "0.2", "--write", "--json")
    assert result.json["files"] == [sample.CODES, TASTE]
    assert files_with_a_part(".") == [TASTE]
    assert mode(TASTE) == 0o600
