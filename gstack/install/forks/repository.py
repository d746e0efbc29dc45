"""Reading an upstream git repository. A local one is never changed; a remote one is cached."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

from gstack import files, paths
from gstack.errors import GstackError
from gstack.render.hosts import real_path
from gstack.text import digest, one_line

_URL = re.compile(r"(?:https?|ssh|git)://|[\w.-]+@[\w.-]+:|[\w-]+(?:\.[\w-]+)*:(?![:/])")
# A git hook exports these for the user's own repository.
_OF_ANOTHER_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_FETCHED_HEAD = "refs/gstack/head"


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*:[^/\s]*@|(?:(?<=https://)|(?<=http://))[^/\s]*@", "", text)


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    if not os.isatty(0):
        kept["GIT_TERMINAL_PROMPT"] = "0"
    return kept


class Repository:
    def __init__(self, folder: Path, address: str, head: str = "HEAD") -> None:
        self.folder = folder
        self.address = without_credentials(address)
        self.head = head
        self._reader: subprocess.Popen[bytes] | None = None
        self._texts: dict[str, str | None] = {}

    def run(self, *arguments: str, stdin: str = "") -> str:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().split("\n")
            cause = next((line for line in said if line.startswith(("fatal:", "error:"))), said[0])
            raise GstackError(
                f"Cannot read upstream {self.address} ({without_credentials(one_line(cause))}). "
                "Give --upstream a git checkout, a bare repository or a URL that git can fetch."
            )
        return os.fsdecode(done.stdout)

    def _run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
        command = ["git", "-C", str(self.folder), *arguments]
        try:
            return subprocess.run(command, input=stdin.encode(), capture_output=True, env=_environment())
        except FileNotFoundError:
            raise GstackError("git is not on PATH, and upgrading needs it. Install git.") from None

    def commit(self, name: str) -> str | None:
        done = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return None if done.returncode else done.stdout.decode().strip()

    def blob(self, name: str) -> bytes | None:
        """None if the repository lacks it, as mirrors that leave out large files do."""
        requests, replies = self._pipes()
        requests.write(f"{name}\n".encode())
        requests.flush()
        _, _, size = replies.readline().partition(b" blob ")
        return replies.read(int(size) + 1)[:-1] if size else None

    def text(self, name: str) -> str | None:
        """None for a blob that is missing or is not text."""
        if name not in self._texts:
            data = self.blob(name)
            self._texts[name] = None
            with contextlib.suppress(GstackError):
                self._texts[name] = None if data is None else files.decode(data, name)
        return self._texts[name]

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if self._reader is None:
            command = ["git", "-C", str(self.folder), "cat-file", "--batch"]
            pipe = subprocess.PIPE
            self._reader = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=_environment())
        assert self._reader.stdin and self._reader.stdout
        return self._reader.stdin, self._reader.stdout

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            self._reader.communicate()


@contextlib.contextmanager
def open_repository(address: str) -> Iterator[Repository]:
    folder = real_path(Path(unquote(urlsplit(address).path) if address.startswith("file://") else address))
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
    """The URL is passed on each fetch, never stored, since it may hold a token."""
    folder = paths.make_data() / "upstreams" / digest(without_credentials(url))
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder, url, _FETCHED_HEAD)
    refs = (f"+HEAD:{_FETCHED_HEAD}", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    with files.locked(folder, 600):
        repository.run("init", "--quiet", "--bare")
        repository.run("fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", url, *refs)
    return repository
