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

# Each would redirect a write, show private pages, or change how a call ends.
_WITHHELD_VARIABLES = (
    "DATABASE_URL",
    "GBRAIN_SOURCE",
    "MCP_STDIO",
    "GBRAIN_ACCEPT_PENDING",
    "GBRAIN_REMOTE_PRIVATE_PAGES",
)
_FIXED_VARIABLES = {
    "GBRAIN_SKIP_STARTUP_HOOKS": "1",  # No check for updates over the network
    "GBRAIN_SWEEP": "0",  # A sweep writes to pages that are not ours
    "GBRAIN_SURFACE": "full",
    "GBRAIN_SERVE_FAIL_FAST": "1",  # A server that cannot open the brain exits
    "NO_COLOR": "1",
}
_INITIALIZED = b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'


class Program:
    """Starts gbrain processes for one command, and keeps other gstack commands off a PGLite brain until closed."""

    def __init__(self, address: Address, store: Store, folder: Path, deadline: Deadline) -> None:
        self.deadline = deadline
        self._address = address
        self._store = store
        self._folder = folder
        self._our_lock: contextlib.ExitStack | None = None

    def start(self, arguments: list[str], source: str, folder: Path | None = None) -> Child:
        """Start gbrain, unless that could take the brain from a live process."""
        if self._address.problem:
            raise Unavailable(self._address.problem)
        data_folder = self._address.data_folder
        if data_folder and data_folder.is_dir():
            self._wait_for_other_commands(data_folder)
            lock.refuse_if_held_unseen(data_folder, self._store)
        cwd = _folder_without_dotenv(folder or self._folder)
        return Child(["gbrain", *arguments], cwd, self._environment(source), self.deadline, data_folder)

    def _environment(self, source: str) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if name not in _WITHHELD_VARIABLES}
        variables |= _FIXED_VARIABLES
        variables["GBRAIN_BRAIN_ID"] = self._address.mount or "host"
        if source:
            variables["GBRAIN_SOURCE"] = source
        return variables

    def _wait_for_other_commands(self, data_folder: Path) -> None:
        """Take gstack's own lock on the brain. Another command's server would take it between two of our calls."""
        if self._our_lock:
            return
        our_lock = contextlib.ExitStack()
        try:
            our_lock.enter_context(files.locked(data_folder, self.deadline.left))
        except TimeoutError as error:
            raise Locked("Another gstack command is using this PGLite brain.") from error
        except OSError as error:
            raise Unavailable(f"{data_folder} cannot be opened: {error.strerror}.") from error
        self._our_lock = our_lock

    def run(
        self,
        arguments: list[str],
        source: str = "",
        sent: dict[str, Any] | None = None,
        stdin: str = "",
        folder: Path | None = None,
    ) -> str:
        """Run a CLI command, and return its output. `sent` holds our values, which an error may echo."""
        child = self.start(arguments, source, folder)
        try:
            child.send(stdin.encode(), last=True)
            stdout = b"".join(child.lines()).decode(errors="replace")
            status, stderr = child.wait()
        finally:
            child.end()
        return replies.of_command(status, stdout, stderr, sent or {})

    def close(self) -> None:
        if self._our_lock:
            self._our_lock.close()
        self._our_lock = None


def _folder_without_dotenv(folder: Path) -> Path:
    """Return the nearest folder that gives gbrain the same source, but none of an app's settings.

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
        self._last_id = 0
        try:
            self.request("initialize", transport.HANDSHAKE)
            self.tools = self.request("tools/list", {}, notification=_INITIALIZED).get("tools")
        except BaseException:
            self._child.end()
            raise

    def request(self, method: str, params: dict[str, Any], notification: bytes = b"") -> dict[str, Any]:
        """Send a request, after the notification if there is one, and return its result."""
        self._last_id += 1
        message = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        self._child.send(notification + json.dumps(message).encode() + b"\n")
        for line in self._child.lines():
            if not line.startswith(b"{"):  # A stray line of the log
                continue
            reply = replies.parse(line)
            if replies.answers(reply, self._last_id):
                return replies.of_rpc(reply)
        status, stderr = self._child.wait()
        if method == "initialize":  # Raises the reason that it could not start, if it gave one
            replies.of_command(status, "", stderr, {})
        raise Garbled(f"`gbrain serve` ended (status {status}) before it answered.")

    def stop(self, *, at_once: bool = False) -> None:
        """End the server. An idle one gets a moment to close its database, even when the deadline has passed."""
        patience = 0 if at_once else min(5, self._deadline.left + 0.2)
        self._child.end(patience)
