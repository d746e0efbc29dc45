"""A small repository in the working folder, for the tests of `why`, `status` and a plan's problems."""

from pathlib import Path

from test.conftest import git


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def commit(files=None):
    """Write the files and commit everything, in a repository that is made if there is none."""
    if not Path(".git").exists():
        git("init", "-q", "-b", "main")
    write(files or {})
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", "Change")
    return git("rev-parse", "HEAD")


def move(old, new):
    Path(new).parent.mkdir(parents=True, exist_ok=True)
    git("mv", old, new)


def adr(title, decision="We will do so.", status="Accepted", affects="", date="2026-01-05"):
    header = f"# {title}\n\n- Status: {status}\n- Date: {date}\n"
    if affects:
        header += f"- Affects: `{affects}`\n"
    return f"{header}\n## Context\n\nA choice was due.\n\n## Decision\n\n{decision}\n"


def code(name):
    """Return a source file that git will not take for a renamed copy of another."""
    return "".join(f"{name}_{number} = {name!r}\n" for number in range(10))
