"""Runs code in a child process that may write only where a test allows, or is killed at a chosen step.

Permission bits do not stop root, so Python's audit hook refuses the writes, and SQLite opens read-only.
"""

import errno
import os
import signal
import sqlite3
import sys
import traceback
from pathlib import Path
from urllib.parse import unquote, urlsplit

CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "os.symlink", "os.utime")


def _changed_paths(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        named = arguments[:1]
    elif event == "os.mkdir" and Path(arguments[0]).exists():
        named = ()
    elif event in CHANGES:
        named = arguments[:2]
    else:
        named = ()
    return [Path(name) for name in named if isinstance(name, str | Path)]


def forbid_writing(*folders):
    """Make the folders read-only for the rest of this process."""
    connect = sqlite3.connect

    def is_forbidden(path):
        return any(path.is_relative_to(folder) for folder in folders)

    def refuse(event, arguments):
        for path in filter(is_forbidden, _changed_paths(event, arguments)):
            raise OSError(errno.EROFS, "Read-only file system", str(path))

    def connect_read_only(target, *arguments, **options):
        if is_forbidden(Path(unquote(urlsplit(str(target)).path))):
            target = f"{target.partition('?')[0]}?mode=ro"
        return connect(target, *arguments, **options)

    sys.addaudithook(refuse)
    sqlite3.connect = connect_read_only


def stop_at_change(number, how):
    """Kill this process, or fill the disk for one call, just before its change of that number to any file."""
    count = 0

    def stop(event, arguments):
        nonlocal count
        if _changed_paths(event, arguments):
            count += 1
            if count == number and how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if count == number:
                raise OSError(errno.ENOSPC, "No space left on device")

    sys.addaudithook(stop)


def start(work):
    """Start `work` in a child. Return a function that waits, and gives its result as text, or None if killed."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            os.write(writing, str(work()).encode())
        except BaseException:
            os.write(writing, traceback.format_exc().encode())
            os._exit(1)
        os._exit(0)
    os.close(writing)

    def wait():
        with os.fdopen(reading) as pipe:
            text = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), text
        return text if status == 0 else None

    return wait


def in_child(work, read_only=()):
    def restricted():
        forbid_writing(*read_only)
        return work()

    return start(restricted)()
