import sys
from pathlib import Path

from gstack import paths
from gstack.install import links

SKILLS = sorted(path.parent.name for path in paths.shipped("skills").glob("*/SKILL.md.j2"))
NOT_THE_USERS = (".gstack", ".local", ".cache", "Library", "bin", "templates")  # Our data, and the tests' own


def tree(folder, *, skip=NOT_THE_USERS):
    """Everything below a folder: a file's bytes, a link's target, None for a folder."""
    return {
        str(path.relative_to(folder)): (
            path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
        )
        for path in folder.rglob("*")
        if path.relative_to(folder).parts[0] not in skip
    }


def as_loaded(skills):
    """The files of each skill as a host finds them, whether or not its folder is a link."""
    return {name: tree(skills / name) for name in names(skills)}


def as_real_folders(skills):
    """Lay the skills out as gstack 0.1.0 did."""
    for hidden in (skills / links.HIDDEN).iterdir():
        (skills / hidden.name).unlink()
        hidden.rename(skills / hidden.name)
    (skills / links.HIDDEN).rmdir()


def names(folder):
    return sorted(path.parent.name for path in folder.glob("*/SKILL.md"))


def statuses(result):
    assert result.status == 0, result.err
    return {skill["name"]: skill["status"] for skill in result.json["skills"]}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fake_program(name, script="exit 0"):
    write(Path.home() / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def script():
    return Path(sys.executable).with_name("gstack")
