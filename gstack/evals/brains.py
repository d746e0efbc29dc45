"""The throw-away brains that the eval can run on."""

import contextlib
import shutil
from collections.abc import Iterator
from enum import StrEnum
from typing import Protocol

from gstack.errors import GstackError
from gstack.evals import samples, server
from gstack.evals.sandbox import EMBEDDING_KEY, Sandbox
from gstack.evals.witnesses import BuiltinWitness, GbrainWitness, Witness


class Kind(StrEnum):
    BUILTIN = "builtin"
    GBRAIN = "gbrain"


class Search(StrEnum):
    KEYWORD = "keyword"
    EMBEDDINGS = "embeddings"


class ThrowAwayBrain(Protocol):
    kind: Kind
    search: Search

    def create(self, earlier_page: str) -> None:
        """Make the brain, with one page of this text in it."""

    def opened(self) -> contextlib.AbstractContextManager[Witness]:
        """Keep the brain open, so that commands are quick and a witness can look into it."""


def choose(name: str | None, sandbox: Sandbox) -> ThrowAwayBrain:
    """Return the named brain. With no name, that is gbrain where it is installed."""
    has_gbrain = shutil.which("gbrain") is not None
    if name == Kind.GBRAIN and not has_gbrain:
        raise GstackError("gbrain is not on PATH. Install it, or give --brain builtin.")
    if name == Kind.BUILTIN or not has_gbrain:
        return Builtin(sandbox)
    return Gbrain(sandbox)


class Builtin:
    kind = Kind.BUILTIN
    search = Search.KEYWORD

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def create(self, earlier_page: str) -> None:
        self._sandbox.run("gstack", "config", "set", "brain", "builtin")
        prefix, name = samples.EARLIER_PAGE.split("/")
        file = self._sandbox.home / f"{name}.md"
        file.write_text(earlier_page, "utf-8")
        self._sandbox.run("gstack", "import", str(file), "--prefix", prefix)

    def opened(self) -> contextlib.AbstractContextManager[Witness]:
        return contextlib.nullcontext(BuiltinWitness(self._sandbox))


class Gbrain:
    """A real gbrain on PGLite. Until it is opened, each command starts it afresh, as on a user's machine."""

    kind = Kind.GBRAIN

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.search = Search.EMBEDDINGS if sandbox.environment.get(EMBEDDING_KEY) else Search.KEYWORD

    def create(self, earlier_page: str) -> None:
        embedding = ["--no-embedding"]
        if self.search is Search.EMBEDDINGS:
            embedding = ["--embedding-model", "voyage:voyage-4"]
        self._sandbox.run("gbrain", "init", "--pglite", *embedding, "--non-interactive")
        pages = self._sandbox.home / "pages"
        pages.mkdir()
        self._sandbox.run("gbrain", "config", "set", "sync.repo_path", str(pages))  # Takes need a folder
        self._sandbox.run("gbrain", "put", samples.EARLIER_PAGE, "--content", earlier_page)
        self._sandbox.run("gstack", "config", "gbrain-refresh")

    @contextlib.contextmanager
    def opened(self) -> Iterator[Witness]:
        with server.running(self._sandbox) as serving:
            self._sandbox.environment["GSTACK_BRAIN_TOKEN"] = serving.token
            self._sandbox.run("gstack", "config", "set", "brain_url", serving.url)
            endpoint = self._sandbox.run("gstack", "config", "endpoint-hash").strip()
            self._sandbox.run("gstack", "config", "set", f"brain_trust_policy@{endpoint}", "personal")
            yield GbrainWitness(serving)
