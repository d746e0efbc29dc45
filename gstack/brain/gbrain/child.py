"""A gbrain process whose output is bounded, and which never outlives the deadline."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from gstack.brain.errors import TimedOut, Unavailable
from gstack.brain.gbrain import lock, replies
from gstack.clock import Deadline

_KEPT_STDERR_BYTES = 16_384
_END_OF_OUTPUT = b""
_LOCK_POLL_SECONDS = 0.005


class Child:
    """Each pipe is served by a thread, so that a stuck process can never block us past the deadline."""

    def __init__(
        self, argv: list[str], cwd: Path, env: dict[str, str], deadline: Deadline, data_folder: Path | None
    ) -> None:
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
        self._data_folder = data_folder
        self._lines: queue.SimpleQueue[bytes | None] = (
            queue.SimpleQueue()
        )  # None means that there was too much
        self._reply_bytes = 0  # Since our last message
        self._stderr = b""
        _in_background(self._read_stdout)
        self._stderr_reader = _in_background(self._read_stderr)
        self._is_ending = threading.Event()
        self._lock_watcher = _in_background(self._relabel_lock) if argv[1] == "serve" else None

    def _relabel_lock(self) -> None:
        """Have other gbrains wait for this server, from the moment at which it takes a PGLite brain's lock."""
        while self._data_folder and not self._is_ending.wait(_LOCK_POLL_SECONDS):
            if lock.have_others_wait(self._data_folder, self._process.pid):
                return

    def _read_stdout(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while line := stream.readline(replies.MAX_BYTES + 1):
                self._reply_bytes += len(line)
                if self._reply_bytes > replies.MAX_BYTES:
                    self._lines.put(None)
                    return
                self._lines.put(line)
        self._lines.put(_END_OF_OUTPUT)

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while chunk := stream.read(4096):
                self._stderr = (self._stderr + chunk)[-_KEPT_STDERR_BYTES:]

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Write to the process's input, without waiting. After the `last` data the input is closed."""
        stdin = self._process.stdin
        assert stdin
        self._reply_bytes = 0

        def write() -> None:
            stdin.write(data)
            if last:
                stdin.close()
            else:
                stdin.flush()

        _in_background(write)

    def lines(self) -> Iterator[bytes]:
        """Yield the lines of output that have not been read yet, as they come."""
        while True:
            try:
                line = self._lines.get(timeout=self._deadline.left)
            except queue.Empty:
                raise TimedOut from None
            if line is None:
                raise replies.too_large()
            if line == _END_OF_OUTPUT:
                return
            yield line

    def wait(self) -> tuple[int, str]:
        """Wait for the process to exit, and return its status and the end of its stderr."""
        try:
            status = self._process.wait(self._deadline.left)
        except subprocess.TimeoutExpired:
            raise TimedOut from None
        self._stderr_reader.join(min(1, self._deadline.left))
        return status, self._stderr.decode(errors="replace")

    def end(self, patience: float = 0) -> None:
        """Close the process's input, and give it so many seconds to exit. Then kill it, with its children."""
        try:
            self.send(b"", last=True)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        finally:
            self._kill()

    def _kill(self) -> None:
        """Kill the process, and remove the lock that gbrain leaves when it is killed, and after some failures."""
        self._is_ending.set()
        if self._lock_watcher:
            self._lock_watcher.join()
        self._signal(signal.SIGSTOP)  # So that it takes no lock after we have looked
        its_lock = None
        if self._data_folder:
            its_lock = lock.held_by_group(self._data_folder, self._process.pid)
        self._signal(signal.SIGKILL)
        self._process.wait()
        if self._data_folder and its_lock:
            lock.clear(self._data_folder, its_lock)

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
