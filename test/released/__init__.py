"""Homes as released versions of gstack left them. Every later version must open them whole.

Each folder was made by running that release's commands, and is never edited. `store.sql` is a dump of the
store, and `home/` holds the other files, with `dot-` for a leading dot. What depends on the machine is a
placeholder such as `@HOME@`.

`v1`, from gstack 0.1.0, holds:

- `shop` (example.com/acme/shop): `eng-reviews/rate-limits` in two versions, with two stubs; `ceo-plans/pricing`,
  which links to it; the private `ceo-plans/salaries`; the import `decisions/use-postgres`; an open bet and a
  resolved one. For an HTTP brain, `eng-reviews/webhooks` is held for trust and `eng-reviews/invoices` waits.
- `clinic` (example.org/other/clinic): `eng-reviews/rate-limits-clinic`, which shares a stub with `shop`, and a bet.
- `scratch`, a repository without a remote: `office-hours/offline-mode`, saved from standard input.
- `notes`, which is no repository: the imports `reading/queues` and `journal/monday`.
- One skill and the hook, installed for Claude Code.
- `forks/brew`, an upgraded fork, with its record and its undo journal.
"""

import contextlib
import hashlib
import os
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from test.conftest import git
from test.fakes.brains import free_port

V1 = Path(__file__).with_name("v1")
V1_REMOTES = {
    "shop": "https://example.com/acme/shop.git",
    "clinic": "git@example.org:other/clinic.git",
    "scratch": None,
}


def lay_down_v1(home, brain_url=None):
    """Fill `home` as gstack 0.1.0 left it, and return the path of its store.

    The outbox waits for `brain_url`: by default, a loopback port where nothing listens.
    """
    home = home.resolve()
    brain_url = brain_url or f"http://127.0.0.1:{free_port()}/mcp"
    values = {
        "@HOME@": str(home),
        "@BRAIN_URL@": brain_url,
        "@BRAIN_HOST@": urlsplit(brain_url).netloc,
        "@BRAIN_HASH@": _digest(brain_url, 8),
        "@SCRATCH_HASH@": _digest(home / "scratch", 8),
        "@NOTES_HASH@": _digest(home / "notes", 8),
    }
    for name, remote in V1_REMOTES.items():
        _make_repository(home / name, remote)
    for file in filter(Path.is_file, (V1 / "home").rglob("*")):
        name = file.relative_to(V1 / "home").as_posix().replace("dot-", ".")
        target = home / name.replace("upgrades/forks", f"upgrades/{_digest(home / 'forks', 16)}")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(_filled(file, values), "utf-8")
    store = home / ".gstack" / "store.sqlite"
    store.parent.chmod(0o700)
    store.touch(0o600)
    with contextlib.closing(sqlite3.connect(store)) as db:
        db.executescript(_filled(V1 / "store.sql", values))
    return store


def _digest(value, length):
    return hashlib.sha256(str(value).encode()).hexdigest()[:length]


def _filled(file, values):
    text = file.read_text("utf-8")
    for placeholder, value in values.items():
        text = text.replace(placeholder, value)
    return text


def _make_repository(folder, remote):
    """Make a repository whose one commit has the hash that the store knows. Its files stay untracked."""
    git("init", "-q", "-b", "main", folder)
    dates = {f"GIT_{role}_DATE": "2026-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")}
    command = ["git", "commit", "-q", "--allow-empty", "-m", folder.name]
    subprocess.run(command, cwd=folder, env=os.environ | dates, check=True)
    if remote:
        git("remote", "add", "origin", remote, cwd=folder)
