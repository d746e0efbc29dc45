"""A gbrain process whose output is bounded, and which never outlives the deadline."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

from gstack.brain.errors import TimedOut, Unavailable
from gstack.brain.gbrain import lock, replies
from gstack.clock import Deadline


class Child:
    def __init__(
        self, argv: list[str], cwd: Path, env: dict[str, str], deadline: Deadline, data: Path | None
    ):
        if not deadline.left:
            raise TimedOut
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except FileNotFoundError as error:
            raise Unavailable(
                "gbrain is not on PATH. Install it, or `gstack config set brain builtin`."
            ) from error
        except OSError as error:
            raise Unavailable(f"gbrain cannot be started: {error.strerror}.") from error
        self._deadline = deadline
        self._data = data
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._unread = 0
        self._stderr = b""
        _in_background(lambda: self._read_stdout(self._process.stdout))
        self._stderr_reader = _in_background(lambda: self._read_stderr(self._process.stderr))

    def _read_stdout(self, stream: IO[bytes] | None) -> None:
        assert stream
        with stream:
            while line := stream.readline(replies.MAX_BYTES + 1):
                self._unread += len(line)
                if self._unread > replies.MAX_BYTES:
                    self._lines.put(None)
                    return
                self._lines.put(line)
        self._lines.put(b"")

    def _read_stderr(self, stream: IO[bytes] | None) -> None:
        assert stream
        with stream:
            while chunk := stream.read(4096):
                self._stderr = (self._stderr + chunk)[-16_384:]

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Does not block, since a stuck process stops reading."""
        stdin = self._process.stdin
        assert stdin
        self._unread = 0

        def write() -> None:
            stdin.write(data)
            stdin.close() if last else stdin.flush()

        _in_background(write)

    def line(self) -> bytes:
        """The next line of output; empty at its end."""
        try:
            line = self._lines.get(timeout=self._deadline.left)
        except queue.Empty:
            raise TimedOut from None
        if line is None:
            raise replies.too_large()
        return line

    def outcome(self) -> tuple[int, str]:
        """The exit status and stderr, once the output has ended."""
        try:
            status = self._process.wait(self._deadline.left)
        except subprocess.TimeoutExpired:
            raise TimedOut from None
        self._stderr_reader.join(min(1, self._deadline.left))
        return status, self._stderr.decode(errors="replace")

    def end(self, patience: float = 0) -> None:
        """Closes its input and waits so long; then kills it with its own children, and frees its lock."""
        try:
            self.send(b"", last=True)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        finally:
            self._signal(signal.SIGSTOP)  # So that it takes no lock after we have looked
            left = self._data and lock.held_by(self._data, self._process.pid)
            self._signal(signal.SIGKILL)
            self._process.wait()
            if left and self._data:  # Some failing commands leave it too
                lock.clear(self._data, left)

    def _signal(self, number: int) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, number)


def _in_background(work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        with contextlib.suppress(OSError, ValueError):  # The process has gone, which its reader reports
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
