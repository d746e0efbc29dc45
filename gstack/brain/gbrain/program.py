"""Running the `gbrain` program against one brain: a CLI call, or a server over stdio."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from gstack import files
from gstack.brain.address import Address
from gstack.brain.errors import Garbled, Locked, Unavailable
from gstack.brain.gbrain import lock, replies, transport
from gstack.brain.gbrain.child import Child
from gstack.clock import Deadline
from gstack.store.db import Store

# Each would redirect a write, narrow the tools, or change how a call ends.
_UNSET = (
    "DATABASE_URL",
    "GBRAIN_SOURCE",
    "MCP_STDIO",
    "GBRAIN_ACCEPT_PENDING",
    "GBRAIN_REMOTE_PRIVATE_PAGES",
)
_SET = {
    "GBRAIN_SKIP_STARTUP_HOOKS": "1",
    "GBRAIN_SWEEP": "0",
    "GBRAIN_SURFACE": "full",
    "GBRAIN_SERVE_FAIL_FAST": "1",
    "NO_COLOR": "1",
}


class Program:
    def __init__(self, address: Address, store: Store, folder: Path, deadline: Deadline) -> None:
        self.deadline = deadline
        self._address = address
        self._store = store
        self._folder = folder
        self._turn: contextlib.ExitStack | None = None

    def start(self, arguments: list[str], source: str, folder: Path | None = None) -> Child:
        if self._address.problem:
            raise Unavailable(self._address.problem)
        data = self._address.data_folder
        if data and data.is_dir():
            self._take_turn(data)
            lock.guard(data, self._store)
        env = {name: value for name, value in os.environ.items() if name not in _UNSET} | _SET
        env |= {"GBRAIN_BRAIN_ID": self._address.mount or "host"} | (
            {"GBRAIN_SOURCE": source} if source else {}
        )
        return Child(
            ["gbrain", *arguments], _without_dotenv(folder or self._folder), env, self.deadline, data
        )

    def _take_turn(self, data: Path) -> None:
        """Our short server would make another gstack's calls fail, so gstack commands queue."""
        if self._turn is None:
            turn = contextlib.ExitStack()
            try:
                turn.enter_context(files.locked(data, self.deadline.left))
            except TimeoutError as error:
                raise Locked("Another gstack command is using this PGLite brain.") from error
            except OSError as error:
                raise Unavailable(f"{data} cannot be opened: {error.strerror}.") from error
            self._turn = turn

    def run(
        self,
        arguments: list[str],
        source: str,
        sent: dict[str, Any],
        stdin: str = "",
        folder: Path | None = None,
    ) -> str:
        child = self.start(arguments, source, folder)
        try:
            child.send(stdin.encode(), last=True)
            stdout = b"".join(iter(child.line, b"")).decode(errors="replace")
            status, stderr = child.outcome()
        finally:
            child.end()
        return replies.of_command(status, stdout, stderr, sent)

    def close(self) -> None:
        if self._turn:
            self._turn.close()
        self._turn = None


def _without_dotenv(folder: Path) -> Path:
    """The nearest folder that gives gbrain the same source, but none of an app's settings.

    Bun loads `.env` files and `bunfig.toml` from the working folder alone.
    """
    for candidate in (folder, folder / ".git", *folder.parents):
        with contextlib.suppress(OSError):
            if not any(file.name.startswith((".env", "bunfig.toml")) for file in candidate.iterdir()):
                return candidate
    return Path(__file__).parent


class Server:
    """One short `gbrain serve`. It answers out of order, so one request is open at a time."""

    def __init__(self, program: Program, source: str) -> None:
        self._deadline = program.deadline
        self._child = program.start(["serve", "--surface", "full"], source)
        self._requests = 0
        self._prelude = b""  # A notification that goes out ahead of the next request
        try:
            self.request("initialize", transport.HELLO)
            self._prelude = b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'
            self.tools = self.request("tools/list", {}).get("tools")
        except BaseException:
            self._child.end()
            raise

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self._requests += 1
        message = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._child.send(self._prelude + json.dumps(message).encode() + b"\n")
        self._prelude = b""
        for line in iter(self._child.line, b""):
            reply = replies.parse(line) if line.startswith(b"{") else {}
            if reply.get("id") == self._requests and "method" not in reply:
                return replies.of_rpc(reply)
        status, stderr = self._child.outcome()
        if method == "initialize":
            replies.of_command(status, "", stderr, {})
        raise Garbled(f"`gbrain serve` ended (status {status}) before it answered.")

    def stop(self, *, idle: bool = True) -> None:
        self._child.end(min(5, self._deadline.left + 0.2) if idle else 0)
