"""Reading an upstream git repository. A local one is never changed; a remote one is cached."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from subprocess import CompletedProcess, Popen
from urllib.parse import unquote, urlsplit

from gstack import files, git, paths
from gstack.errors import GstackError
from gstack.render.hosts import real_path
from gstack.text import digest

FETCH_LOCK_SECONDS = 600

_URL = re.compile(r"(?:https?|ssh|git)://|[\w.-]+@[\w.-]+:|[\w-]+(?:\.[\w-]+)*:(?![:/])")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*:[^/\s]*@|(?:(?<=https://)|(?<=http://))[^/\s]*@")
_FETCHED_HEAD = "refs/gstack/head"


def without_credentials(text: str) -> str:
    """Return the text without the password or token of any URL in it."""
    return _CREDENTIALS.sub("", text)


class Repository:
    """The commits and blobs of an upstream. Close it to end the git process that reads the blobs."""

    def __init__(self, folder: Path, address: str, head: str = "HEAD") -> None:
        self.folder = folder
        self.address = without_credentials(address)
        self.head = head
        self._reader: Popen[bytes] | None = None
        self._texts: dict[str, str | None] = {}

    def run(self, *arguments: str, stdin: str = "") -> str:
        """Run git and return what it printed. A failure names upstream and quotes git."""
        done = self._call(*arguments, stdin=stdin)
        if done.returncode != 0:
            raise GstackError(
                f"Cannot read upstream {self.address} ({without_credentials(git.complaint(done))}). "
                "Give --upstream a git checkout, a bare repository or a URL that git can fetch."
            )
        return os.fsdecode(done.stdout)

    def commit(self, name: str) -> str | None:
        """Return the commit that a name stands for, or None if there is none."""
        done = self._call("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        if done.returncode != 0:
            return None
        return done.stdout.decode().strip()

    def _call(self, *arguments: str, stdin: str = "") -> CompletedProcess[bytes]:
        """Run git with no time limit, since a first fetch or a long history can take minutes."""
        try:
            return git.call(self.folder, *arguments, stdin=stdin.encode(), timeout=None)
        except git.GitError as error:  # With no time limit, this can only mean that git is missing
            raise GstackError("git is not on PATH, and upgrading needs it. Install git.") from error

    def blob(self, name: str) -> bytes | None:
        """Return a blob, or None if the repository lacks it, as mirrors that leave out large files do."""
        if self._reader is None:
            self._reader = git.start_object_reader(self.folder)
        requests, replies = self._reader.stdin, self._reader.stdout
        assert requests and replies
        requests.write(f"{name}\n".encode())
        requests.flush()
        _, _, size = replies.readline().partition(b" blob ")
        if not size:
            return None
        return replies.read(int(size) + 1)[:-1]  # git adds a newline

    def text(self, name: str) -> str | None:
        """Return a blob's text, or None if it is missing or is not text."""
        if name not in self._texts:
            self._texts[name] = _decoded(self.blob(name), name)
        return self._texts[name]

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            self._reader.communicate()


def _decoded(data: bytes | None, name: str) -> str | None:
    if data is None:
        return None
    try:
        return files.decode(data, name)
    except GstackError:
        return None


@contextlib.contextmanager
def open_repository(address: str) -> Iterator[Repository]:
    """Open a checkout, a bare repository or a URL, which is fetched first."""
    path = unquote(urlsplit(address).path) if address.startswith("file://") else address
    folder = real_path(Path(path))
    if folder.is_dir():
        repository = _local(folder)
    elif _URL.match(address):
        repository = _fetched(address)
    else:
        raise GstackError(
            f"Upstream {without_credentials(address)} is neither a folder nor a git URL. Check --upstream."
        )
    with contextlib.closing(repository):
        yield repository


def _local(folder: Path) -> Repository:
    repository = Repository(folder, str(folder))
    # Copied files inside the user's own repository would otherwise be given that repository's history.
    if repository.run("rev-parse", "--show-prefix").strip():
        top = repository.run("rev-parse", "--show-toplevel").strip()
        raise GstackError(
            f"{folder} is only a folder inside the repository {top}. Give --upstream a repository's top folder."
        )
    return repository


def _fetched(url: str) -> Repository:
    """Bring our copy of a remote repository up to date. The URL is never stored, since it may hold a token."""
    folder = paths.make_data() / "upstreams" / digest(without_credentials(url))
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder, url, _FETCHED_HEAD)
    refs = (f"+HEAD:{_FETCHED_HEAD}", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    with files.locked(folder, FETCH_LOCK_SECONDS):
        repository.run("init", "--quiet", "--bare")
        repository.run("fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", url, *refs)
    return repository
