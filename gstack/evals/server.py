"""One `gbrain serve --http` in the sandbox, and a client for it that shares no code with gstack's own."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from typing import Any

import httpx
from httpx_sse import EventSource

from gstack.errors import GstackError
from gstack.evals.sandbox import TIMEOUT, Sandbox, last_line

_LOOPBACK = "127.0.0.1"


class Server:
    def __init__(self, client: httpx.Client, url: str, token: str) -> None:
        self._client = client
        self.url = url
        self.token = token

    def call(self, operation: str, **arguments: Any) -> Any:
        """Return the value of one of gbrain's operations, or None if it finds no such page."""
        params = {"name": operation, "arguments": arguments}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json, text/event-stream"}
        try:
            response = self._client.post(self.url, json=request, headers=headers).raise_for_status()
            (event,) = EventSource(response).iter_sse()
            result = event.json()["result"]
            value = json.loads(result["content"][0]["text"])
        except (httpx.HTTPError, ValueError, LookupError) as error:
            raise GstackError(f"The throw-away gbrain did not answer {operation}: {error}") from error
        if not result.get("isError"):
            return value
        if value.get("error") == "page_not_found":
            return None
        raise GstackError(f"The throw-away gbrain refused {operation}: {value.get('message')}")


@contextlib.contextmanager
def running(sandbox: Sandbox) -> Iterator[Server]:
    """Serve the sandbox's gbrain on a free port of this machine, to holders of a new token only."""
    token = _new_token(sandbox)
    port = _free_port()
    log_file = sandbox.home / "server.log"
    with log_file.open("wb") as log:
        process = subprocess.Popen(
            ["gbrain", "serve", "--http", "--bind", _LOOPBACK, "--port", str(port), "--surface", "full"],
            cwd=sandbox.project,
            env=sandbox.environment | {"GBRAIN_SWEEP": "0"},  # A sweep would add edges that a save left out
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # So that it can be ended whole, even behind a wrapper script
        )
    try:
        if not _comes_up(process, port):
            reason = last_line(log_file.read_text("utf-8", "replace"))
            raise GstackError(f"`gbrain serve --http` did not start in the throw-away home: {reason}")
        with httpx.Client(timeout=TIMEOUT, trust_env=False) as client:
            yield Server(client, f"http://{_LOOPBACK}:{port}/mcp", token)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # Its brain is thrown away, so it need not close it
        process.wait()


def _new_token(sandbox: Sandbox) -> str:
    printed = sandbox.run("gbrain", "auth", "create", "eval", "--scopes", "read,write")
    token = re.search(r"\bgbrain_[\w-]+", printed)
    if not token:
        raise GstackError("`gbrain auth create` printed no token in the throw-away home.")
    return token[0]


def _free_port() -> int:
    with socket.create_server((_LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def _comes_up(process: subprocess.Popen[bytes], port: int) -> bool:
    """Wait until the server listens. Return False if it ends first, or takes too long."""
    deadline = time.monotonic() + TIMEOUT
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((_LOOPBACK, port)) == 0:
                return True
        time.sleep(0.05)
    return False
