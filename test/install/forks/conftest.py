"""A small upstream of our own, and a folder of forks."""

from pathlib import Path

import pytest

from test.conftest import git, run_gstack

BREW = """\
---
name: brew
version: 1.0.0
triggers:
  - make tea
---

# Brew

Tea is made in three phases, and none of them may be skipped.

## Boil

1. Fill the kettle with fresh water
2. Stand beside it until it boils

## Steep

Warm the pot first, and use one spoon for each cup.

## Serve

Pour through a strainer and offer milk.
"""
OLD_STEP, NEW_STEP = "2. Stand beside it until it boils\n", "2. Walk away and listen for the click\n"
NOTE = "**Note (v0.10.1):** The kettle now switches itself off, so nobody\nhas to wait in the kitchen.\n"
BREW_2 = BREW.replace(OLD_STEP, f"{NEW_STEP}\n{NOTE}")
BREW_3 = BREW_2.replace("offer milk", "offer lemon")
WASH = "---\nname: wash\n---\n\n# Wash\n\nRinse every cup in hot water, then dry it with a clean towel.\n"


def mine(text):
    return text.replace("Warm the pot first", "Warm my café pot first")


def bannered(text, label):
    return text.replace("---\n", f"---\n# Based on gbrain {label}\n", 1)


def write(folder, contents):
    for name, content in contents.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def snapshot(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


class Upstream:
    def __init__(self, path):
        self.path = path
        git("init", "--quiet", path)

    def commit(self, contents, version=None, tag=None):
        write(self.path, contents | ({"VERSION": version} if version else {}))
        git("add", "--all", cwd=self.path)
        git("commit", "--quiet", "--allow-empty", "--message", "Release v9.9.9", cwd=self.path)
        if tag:
            git("tag", "--annotate", "--message", tag, tag, cwd=self.path)
        return git("rev-parse", "HEAD", cwd=self.path)


class Forks:
    def __init__(self, upstream):
        self.path, self.upstream = Path("skills"), upstream
        self.path.mkdir()

    def put(self, content, name="brew/SKILL.md"):
        write(self.path, {name: content})

    def text(self, name="brew/SKILL.md"):
        return (self.path / name).read_bytes().decode()

    def run(self, *options):
        return run_gstack("upgrade", self.path, "--upstream", self.upstream.path, *options)

    def one(self, *options, name="brew"):
        return next(fork for fork in self.run(*options, "--json").json["forks"] if fork["name"] == name)


@pytest.fixture
def upstream(home):
    """Has 0.10.0; each test adds the releases that it needs."""
    repository = Upstream(home / "gbrain")
    repository.commit({"skills/brew/SKILL.md": BREW, "skills/wash/SKILL.md": WASH}, "0.10.0\n")
    return repository


@pytest.fixture
def released(upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_3}, "0.14.0.1\n")


@pytest.fixture
def forks(upstream):
    return Forks(upstream)
