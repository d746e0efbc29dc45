"""The route to a gbrain on this machine: one short server where that is safe, else a CLI call at a time."""

import contextlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address, Engine
from gstack.brain.errors import BrainError, Garbled, Locked, Throttled, TimedOut
from gstack.brain.gbrain import refusals, replies, repo_setting, transport
from gstack.brain.gbrain.program import Program, Server
from gstack.clock import Deadline
from gstack.store.db import Store

_PUT_FLAGS = {"expected_revision": "--expected-revision", "request_id": "--request-id"}


class Local:
    """A `Transport` that runs the `gbrain` program. PGLite admits one process, so a CLI call stops our server."""

    has_cli = True

    def __init__(self, address: Address, store: Store, source: str, folder: Path, deadline: Deadline) -> None:
        self.source = source
        self._cwd = folder
        self._program = Program(address, store, folder, deadline)
        self._server: Server | None = None
        self._servers_put_parameters: set[str] = (
            set()
        )  # Kept after it stops, since asking the CLI costs a start
        self._source_folders: dict[str, str] = {}
        # On Postgres our server would delete the hook socket of the user's own.
        self._may_serve = address.engine == Engine.PGLITE

    @property
    def uses_server(self) -> bool:
        return self._running_server() is not None

    def _running_server(self) -> Server | None:
        """Return our server, started if need be, or None if calls have to go by the CLI."""
        if self._server is None and self._may_serve:
            self._start_server()
        return self._server

    def _start_server(self) -> None:
        try:
            self._server = Server(self._program, self.source)
        except (TimedOut, Throttled):
            raise
        except BrainError:  # The CLI may still get through, and if not it says why
            self._may_serve = False
            return
        self._servers_put_parameters = transport.put_parameters(self._server.tools)
        if (
            not self._servers_put_parameters
        ):  # It has no `put_page`: its surface is narrow, or it has no brain open
            self._stop_server()
            self._may_serve = False

    def _stop_server(self, *, at_once: bool = False) -> None:
        server, self._server = self._server, None
        if server:
            server.stop(at_once=at_once)

    def call(self, operation: str, arguments: dict[str, Any], *, prefer_cli: bool = False) -> Any:
        server = None if prefer_cli else self._running_server()
        if server is None:
            return replies.parse(self._call_by_cli(operation, arguments))
        try:
            result = server.request("tools/call", {"name": operation, "arguments": arguments})
        except (TimedOut, Garbled):
            self._stop_server(at_once=True)
            raise
        return replies.of_tool(result, arguments)

    def expect(self, calls: Sequence[transport.Call]) -> None:
        """Do nothing: a pipe has no cost for each request that sending them together would spare."""

    def _call_by_cli(self, operation: str, arguments: dict[str, Any]) -> str:
        if operation != "put_page":
            return self._run(["call", operation, json.dumps(arguments)], arguments)
        command = ["put", arguments["slug"]]
        for name, flag in _PUT_FLAGS.items():
            if name in arguments:
                command += [flag, arguments[name]]
        # The page goes on stdin, since one argument is limited to 128 KB.
        return self._run([*command, "--json"], arguments, stdin=arguments["content"])

    def _run(self, command: list[str], sent: dict[str, Any] | None = None, stdin: str = "") -> str:
        """Run a CLI command, and return its output."""
        self._stop_server()
        try:
            return self._program.run(command, self.source, sent, stdin)
        except Locked:
            self._may_serve = False
            raise

    def put_parameters(self) -> set[str]:
        return self._servers_put_parameters or self._clis_put_parameters

    @cached_property
    def _clis_put_parameters(self) -> set[str]:
        try:
            return transport.put_parameters(replies.parse(self._run(["--tools-json"])))
        except TimedOut:
            raise
        except BrainError:  # A page that has a `revision` still shows a later release
            return set()

    def check(self) -> None:
        self._list_sources()

    def _list_sources(self) -> dict[str, str]:
        """Return each source's folder."""
        if self.uses_server:
            listed = self.call("sources_list", {})
        else:
            listed = replies.parse(self._run(["sources", "list", "--json"]))
        return transport.source_folders(listed, self.source)

    def resolve_source(self) -> None:
        try:
            self._source_folders = self._list_sources()
            if not self.source:
                self.source = self._source_by_gbrains_rules()
        except Locked:
            # From 0.51 the CLI forwards writes to the live server, which applies these rules itself.
            if not transport.has_revisions(self):
                raise

    def _source_by_gbrains_rules(self) -> str:
        """Return the only source; else the innermost one around the working folder; else gbrain's default."""
        folders = self._source_folders
        if len(folders) == 1:
            return next(iter(folders))
        self._stop_server()  # Its source was fixed when it started
        here = self._cwd.resolve()
        around = [
            name for name, path in folders.items() if path and here.is_relative_to(Path(path).resolve())
        ]
        if around:
            return max(around, key=lambda name: len(folders[name]))
        # Ask away from the working folder, where a .gbrain-source may have appeared since the plan was saved.
        current = replies.parse(self._program.run(["sources", "current", "--json"], folder=Path("/")))
        if not isinstance(current, dict) or current.get("source_id") not in folders:
            raise Garbled("`gbrain sources current` names no known source.")
        return str(current["source_id"])

    def mirror_folders(self, *, even_if_guarded: bool = False) -> list[Path]:
        if own_folder := self._source_folders.get(self.source):
            return [Path(own_folder)]
        if transport.has_revisions(self):
            if not even_if_guarded:
                return []
        elif self.uses_server and not refusals.may_have_repo(self):  # Spares a start of the CLI
            return []
        self._stop_server()
        repo = repo_setting.from_cli(self._program)
        return [repo_setting.source_folder(repo, self.source)] if repo else []

    def may_hide(self, slug: str) -> bool:
        """Return True as well where the server will not say, since a read by the CLI then settles it."""
        return refusals.has_page(self, slug) is not False

    def close(self) -> None:
        with contextlib.closing(self._program):
            self._stop_server()
