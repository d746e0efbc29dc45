"""Modes and links through --write and --undo, and the files that the first release stored."""

import base64
import json
import stat

import pytest

from gstack import paths
from gstack.text import digest
from test.install.forks.conftest import BREW, BREW_2, BREW_3, bannered, mine, snapshot, write


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def script(forks, upstream):
    """A file in a folder of its own, which the upgrade removes."""
    upstream.commit({"skills/brew/bin/run": "echo\n"}, "0.11.0")
    upstream.commit({"skills/brew/bin/run": None, "skills/brew/SKILL.md": BREW_2}, "0.12.0")
    write(forks.path / "brew", {"SKILL.md": bannered(BREW, "v0.11.0"), "bin/run": "echo\n"})
    return forks.path / "brew/bin/run"


@pytest.mark.parametrize("before", [0o600, 0o444, 0o666, 0o750], ids=oct)
def test_undo_restores_the_modes_of_a_removed_file_and_its_folder(forks, script, gstack, before):
    script.chmod(before)
    script.parent.chmod(0o770)
    forks.run("--write")
    assert not script.parent.exists()
    assert gstack("upgrade", forks.path, "--undo").status == 0
    assert mode(script) == before
    assert mode(script.parent) == 0o770


def test_undo_restores_the_mode_of_a_file_that_was_moved_away(forks, script, gstack):
    skill = forks.path / "brew/SKILL.md"
    skill.chmod(0o600)
    forks.run("--write")
    assert mode(skill) == 0o600
    skill.unlink()
    gstack("upgrade", forks.path, "--undo")
    assert mode(skill) == 0o600


def test_undo_restores_a_removed_link_as_a_link(forks, script, gstack, home):
    script.rename(home / "run")
    script.symlink_to(home / "run")
    forks.run("--write")
    assert not script.exists()
    gstack("upgrade", forks.path, "--undo")
    assert script.readlink() == home / "run"


def test_a_marked_merge_is_no_more_readable_than_its_file(forks, released):
    forks.put(bannered(BREW.replace("milk", "honey"), "v0.10.0"))
    (forks.path / "brew/SKILL.md").chmod(0o600)
    forks.run("--write")
    assert mode(forks.path / "brew/SKILL.md.merge") == 0o600


def test_a_backup_without_modes_is_undone_whole(forks, gstack):
    def entry(path, before, written, executable=False):
        encoded = before and base64.b64encode(before.encode()).decode()
        return {
            "path": path,
            "before": encoded,
            "executable": executable,
            "written": written and digest(written),
        }

    write(forks.path / "brew", {"SKILL.md": BREW_2, "new.md": "New\n"})
    entries = [
        entry("brew/bin/run", "echo\n", None, executable=True),
        entry("brew/new.md", None, "New\n"),
        entry("brew/SKILL.md", BREW, BREW_2),
    ]
    backup = json.dumps({"format": 1, "folder": str(forks.path.resolve()), "files": entries})
    write(paths.make_data() / "upgrades" / digest(bytes(forks.path.resolve())), {"000001.json": backup})
    assert gstack("upgrade", forks.path, "--undo").status == 0
    assert snapshot(forks.path / "brew") == {"SKILL.md": BREW.encode(), "bin": False, "bin/run": b"echo\n"}
    assert mode(forks.path / "brew/bin/run") & stat.S_IXUSR


def test_a_record_of_version_1_gives_its_base_and_its_waiting_merge(forks, upstream):
    base = upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    target = upstream.commit({"skills/brew/SKILL.md": BREW_3}, "0.14.0")
    fork = bannered(BREW_2.replace("milk", "honey"), "v0.12.0")
    waiting = {
        "commit": target,
        "fork": digest(fork),
        "merge": digest("marked"),
        "base": base,
        "label": "v0.12.0",
    }
    record = {
        "format": 1,
        "commit": base,
        "label": "v0.12.0",
        "replaced": "",
        "waiting": {"SKILL.md": waiting},
    }
    settled = bannered(mine(BREW_3), "v0.14.0")
    stored = {"SKILL.md": fork, "SKILL.md.merge": settled, ".SKILL.md.upstream.json": json.dumps(record)}
    write(forks.path / "brew", stored)
    assert forks.one("--write")["found_by"] == "record"
    assert forks.text() == settled
