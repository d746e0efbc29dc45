"""The hook as a process: an event comes in, at most one JSON document goes out, and the exit status is 0.

A host shows any other status as an error, and takes 2 as an order to block the user's prompt.
"""

import contextlib
import gc
import json
import os
import signal
import sys

from gstack.hooks import background, events, moments
from gstack.hooks.replies import Reply

SECONDS = 10  # After which the hook gives up, and the conversation goes on without it
MAX_EVENT_BYTES = 64_000_000  # An event holds the whole of a file that was read


class OutOfTime(BaseException):
    """It is no Exception, so that nothing on its way takes it for a failure to work around."""


def main(arguments: list[str]) -> int:
    """Run the hook as the whole of this process, within its time."""

    def give_up(*_: object) -> None:
        raise OutOfTime(f"It took more than {SECONDS} seconds.")

    gc.set_threshold(50_000)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))  # Unwinding ends our children and frees their locks
    signal.signal(signal.SIGALRM, give_up)
    with contextlib.suppress(OutOfTime):
        signal.alarm(SECONDS)
        run(arguments)
        signal.alarm(0)
    gc.freeze()  # Spares a last collection
    return 0


def run(arguments: list[str]) -> int:
    """Answer the event on standard input. Options that are not known are passed over."""
    reply: Reply = {}
    try:
        reply = _answer(arguments)
    except (Exception, OutOfTime) as error:
        if "--verbose" in arguments:
            from gstack.printable import short

            print(short(f"The event was not handled. {type(error).__name__}: {error}", 1000), file=sys.stderr)
    if reply or "--json" in arguments:
        _print(reply)
    return 0


def _answer(arguments: list[str]) -> Reply:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_EVENT_BYTES)
    event = events.parse(data, _host(arguments))
    try:
        return moments.answer(event, plans="--plans" in arguments)
    except OutOfTime:
        background.start(event.root)  # The records' first reading may be long, and must finish some time
        raise


def _host(arguments: list[str]) -> str:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    if "--host" in words[:-1]:
        return words[words.index("--host") + 1]
    return events.CLAUDE


def _print(reply: Reply) -> None:
    if sys.stdout is None:
        return
    try:
        print(json.dumps(reply), flush=True)
    except OSError:  # The host has stopped listening. Python would try again at its exit, and exit 120
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
