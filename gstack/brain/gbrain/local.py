"""The route to a gbrain on this machine: one short server where that is safe, else a CLI call at a time."""

import contextlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import (
    BrainError,
    Garbled,
    Locked,
    Throttled,
    TimedOut,
)
from gstack.brain.gbrain import refusals, replies, repo_setting, transport
from gstack.brain.gbrain.program import Program, Server
from gstack.clock import Deadline
from gstack.store.db import Store


class Local:
    can_trust = True

    def __init__(self, address: Address, store: Store, source: str, folder: Path, deadline: Deadline) -> None:
        self.source = source
        self._cwd = folder
        self._program = Program(address, store, folder, deadline)
        self._server: Server | None = None
        self._served_parameters: set[str] = set()  # Kept past the server, since asking the CLI costs a start
        self._folders: dict[str, str] = {}
        # On Postgres our server would delete the hook socket of the user's own.
        self._may_serve = address.engine == "pglite"

    @property
    def resident(self) -> bool:
        return self._serving() is not None

    def _serving(self) -> Server | None:
        if self._server is None and self._may_serve:
            try:
                self._server = Server(self._program, self.source)
            except (TimedOut, Throttled):
                raise
            except BrainError:  # The CLI may still get through, and if not it says why
                self._may_serve = False
            else:
                self._served_parameters = transport.put_parameters(self._server.tools)
                if not self._served_parameters:  # Narrowed, or status only
                    self._stop_server()
                    self._may_serve = False
        return self._server

    def _stop_server(self, *, idle: bool = True) -> None:
        server, self._server = self._server, None
        if server:
            server.stop(idle=idle)

    def call(self, operation: str, arguments: dict[str, Any], *, trusted: bool = False) -> Any:
        server = None if trusted else self._serving()
        if server is None:
            return replies.parse(self._by_cli(operation, arguments))
        try:
            result = server.request("tools/call", {"name": operation, "arguments": arguments})
        except (TimedOut, Garbled):
            self._stop_server(idle=False)
            raise
        return replies.of_tool(result, arguments)

    def _by_cli(self, operation: str, arguments: dict[str, Any]) -> str:
        if operation != "put_page":
            return self._run(["call", operation, json.dumps(arguments)], arguments)
        # The page goes on stdin, since one argument is limited to 128 KB.
        flags = [
            word
            for key in ("expected_revision", "request_id")
            if key in arguments
            for word in (f"--{key.replace('_', '-')}", arguments[key])
        ]
        return self._run(["put", arguments["slug"], *flags, "--json"], arguments, arguments["content"])

    def _run(self, command: list[str], sent: dict[str, Any] | None = None, stdin: str = "") -> str:
        self._stop_server()
        try:
            return self._program.run(command, self.source, sent or {}, stdin)
        except Locked:
            self._may_serve = False
            raise

    def put_parameters(self) -> set[str]:
        return self._served_parameters or self._cli_put_parameters

    @cached_property
    def _cli_put_parameters(self) -> set[str]:
        try:
            return transport.put_parameters(replies.parse(self._run(["--tools-json"])))
        except TimedOut:
            raise
        except BrainError:  # A `revision` in a page still tells
            return set()

    def check(self) -> None:
        self._sources()

    def _sources(self) -> dict[str, str]:
        if self.resident:
            listed = self.call("sources_list", {})
        else:
            listed = replies.parse(self._run(["sources", "list", "--json"]))
        return transport.sources(listed, self.source)

    def settle(self) -> None:
        try:
            self._folders = self._sources()
            if not self.source:
                self._choose_source(self._folders)
        except Locked:
            # A newer gbrain forwards writes to its live server, which applies these rules itself.
            if not transport.has_revisions(self):
                raise

    def folders(self) -> list[Path]:
        if self._folders.get(self.source):
            return [Path(self._folders[self.source])]
        if transport.has_revisions(self) or (self.resident and not refusals.may_have_repo(self)):
            return []
        self._stop_server()
        repo = repo_setting.from_cli(self._program)
        return [repo_setting.source_folder(repo, self.source)] if repo else []

    def may_hide(self, slug: str) -> bool:
        """Where the server will not say, the answer is yes: a read by the CLI then settles it."""
        return refusals.has_page(self, slug) is not False

    def _choose_source(self, folders: dict[str, str]) -> None:
        if len(folders) == 1:
            (self.source,) = folders
            return
        here = self._cwd.resolve()
        around = [
            name for name, path in folders.items() if path and here.is_relative_to(Path(path).resolve())
        ]
        self._stop_server()  # Its source was fixed when it started
        if around:
            self.source = max(around, key=lambda name: len(folders[name]))
            return
        # Away from the folder, where a .gbrain-source may have appeared since the entry was made.
        current = replies.parse(self._program.run(["sources", "current", "--json"], "", {}, folder=Path("/")))
        if not isinstance(current, dict) or current.get("source_id") not in folders:
            raise Garbled("`gbrain sources current` names no known source.")
        self.source = current["source_id"]

    def close(self) -> None:
        with contextlib.closing(self._program):
            self._stop_server()
