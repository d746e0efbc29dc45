"""Reading gbrain's replies, of every release and route, into values or errors."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gstack.brain import errors
from gstack.text import one_line

MAX_BYTES = 32_000_000  # A page of 5,000,000 bytes, escaped twice

_THROTTLE_WORDS = re.compile(r"throttl|rate[ _-]?limit|capacity|busy|too many requests", re.I)
_STOPPED_STATUSES = (124, 130, 137, 143)  # By a deadline, Ctrl-C, SIGKILL and SIGTERM


class NotFound(errors.Rejected):
    """The page, or the take, is not there."""


class Pending(errors.Garbled):
    """gbrain has accepted the write, and has not yet committed it."""

    def __init__(self, receipt: dict[str, Any]) -> None:
        self.request_id = str(receipt.get("request_id", ""))
        self.retry_after = float(receipt.get("retry_after_ms") or 1000) / 1000
        diagnostic = receipt.get("diagnostic") or {}
        self.needs_a_person = diagnostic.get("next_action") == "inspect_owner"
        super().__init__(f"gbrain has yet to commit the write; see `gbrain write-request {self.request_id}`.")


# For each of gbrain's error codes: our kind of error, and what the user can do about it.
_BY_CODE: dict[str, tuple[type[errors.BrainError], str]] = {
    "page_not_found": (NotFound, ""),
    "not_found": (NotFound, ""),
    "revision_conflict": (errors.Conflict, ""),
    "revision_required": (errors.Conflict, ""),
    "source_changed": (errors.FileChanged, "Run `gbrain sync`."),
    "revision_backfill_pending": (errors.Rejected, "Run `gbrain apply-migrations --yes`."),
    "unknown_tool": (errors.Unsupported, "The server hides this tool: start it with `--surface full`."),
    "unknown_operation": (errors.Unsupported, "The server hides this tool: start it with `--surface full`."),
    "insufficient_scope": (errors.Rejected, "The credential needs the scopes read and write."),
    "missing_scope": (errors.Rejected, "The credential needs the scopes read and write."),
    "permission_denied": (errors.Rejected, ""),
    "invalid_params": (errors.Rejected, ""),
    "unknown_source": (errors.Rejected, ""),
    "source_binding_required": (errors.Rejected, "Name a source with --source."),
    "rate_limited": (errors.Throttled, ""),
    "queue_capacity": (errors.Throttled, ""),
    "pglite_busy": (errors.Locked, ""),
    "owner_unavailable": (errors.Locked, ""),
}
# For errors that come without a code, as on the CLI of 0.46, or with only `internal_error`.
_BY_TEXT: list[tuple[str, type[errors.BrainError]]] = [
    (r"^Page not found: |add(Link|TimelineEntry) failed: .*not found", NotFound),
    (
        r'Source ".*" not found|pages_source_id_fkey|Invalid (--source|GBRAIN_SOURCE)|too large',
        errors.Rejected,
    ),
    (r"no writable markdown repo|No brain directory configured|^Unknown (command|tool)", errors.Unsupported),
    (
        r"refusing to overwrite non-empty page|unsupported Unicode escape|invalid byte sequence",
        errors.Rejected,
    ),
    (r"Timed out waiting for PGLite|pglite_busy", errors.Locked),
    (r"No brain configured|Cannot connect to database", errors.Unavailable),
]


def too_large() -> errors.Garbled:
    """Return the error for a reply that is too long to read."""
    return errors.Garbled(f"gbrain's reply is over the limit of {MAX_BYTES:,} bytes.")


def parse(data: str | bytes) -> Any:
    """Return the JSON value in a reply."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise errors.Garbled("gbrain's reply is cut short or is not JSON.") from error


def answers(message: Any, request_id: int) -> bool:
    """Return whether a JSON-RPC message is the reply to this request, and not one of the server's own."""
    return isinstance(message, dict) and message.get("id") == request_id and "method" not in message


def of_rpc(message: Any) -> dict[str, Any]:
    """Return the result in a JSON-RPC reply, or raise its error."""
    if isinstance(message, dict) and isinstance(message.get("result"), dict):
        return dict(message["result"])
    if isinstance(message, dict) and isinstance(message.get("error"), dict):
        raise failure(str(message["error"].get("message")), {})
    raise errors.Garbled("gbrain's reply is not JSON-RPC.")


def events(stream: bytes) -> Iterator[Any]:
    """Yield the messages in a stream of server-sent events."""
    for event in stream.replace(b"\r\n", b"\n").split(b"\n\n"):
        data = b"\n".join(re.findall(rb"(?m)^data:(.*)", event))
        if data.strip():
            yield parse(data)


def of_event_stream(stream: bytes, request_id: int) -> dict[str, Any]:
    """Return the result of the request among a stream of server-sent events, which may hold notifications too."""
    for message in events(stream):
        if answers(message, request_id):
            return of_rpc(message)
    raise errors.Garbled("gbrain's event stream ended without a reply.")


def of_tool(result: dict[str, Any], sent: dict[str, Any]) -> Any:
    """Return the value of an MCP tool call, or raise its error. Blocks after the first are prose."""
    try:
        text = str(result["content"][0]["text"])
    except (LookupError, TypeError) as error:
        raise errors.Garbled("gbrain's reply has no content.") from error
    if result.get("isError"):
        raise failure(text, sent)
    return parse(text)


def of_command(status: int, stdout: str, stderr: str, sent: dict[str, Any]) -> str:
    """Return the output of a CLI call, or raise its error. A write can fail, or be pending, with status 0."""
    envelope = _error_envelope(stdout)
    if "write_error" in envelope or (status and "error" in envelope):
        raise failure(stdout, sent)
    if status < 0 or status in _STOPPED_STATUSES:
        raise errors.Garbled(f"gbrain was stopped (status {status}) before it answered.")
    if status:
        raise failure(stderr or stdout or f"exit status {status}", sent)
    return stdout


def failure(text: str, sent: dict[str, Any]) -> errors.BrainError:
    """Return the error that gbrain's text stands for. `sent` holds our own values, which the text may echo.

    The kind is told by gbrain's code, then by known texts, and only then by words that suggest a throttle.
    """
    envelope = _error_envelope(text)
    write_request = envelope.get("write_request") or {}
    if envelope.get("write_error") == "write_pending":
        return Pending({**envelope, **write_request})
    message = str(envelope.get("message") or envelope.get("error") or text)
    if "already open through" in message or envelope.get("reason") in ("live_serve", "lock_held"):
        return errors.Locked(
            "A running `gbrain serve` holds this PGLite brain. `gstack doctor` shows two remedies."
        )

    quoted = f"gbrain says: {_printable(message)}"
    if envelope.get("submission_status") == "unknown" or write_request.get("state") == "committed":
        return errors.Garbled(quoted)  # The write may have happened
    if "but this client writes to source" in message:  # Its code is `permission_denied`
        return NotFound(quoted)
    codes = [str(envelope.get(key)) for key in ("write_error", "code", "error")]
    for code in codes + re.findall(r"Error \[(\w+)\]", text):
        if code in _BY_CODE:
            kind, advice = _BY_CODE[code]
            return kind(f"{quoted} {advice}".strip())
    for pattern, kind in _BY_TEXT:
        if re.search(pattern, message, re.M):
            return kind(quoted)
    if envelope.get("class") in ("caller", "consent", "host_only"):
        return errors.Rejected(quoted)
    if _THROTTLE_WORDS.search(_without_echoes(message, sent)):
        return errors.Throttled(quoted)
    return errors.Unavailable(quoted)


def _error_envelope(text: str) -> dict[str, Any]:
    """Return the first JSON object in the text if it describes an error, else an empty one."""
    try:
        found, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return {}
    return dict(found) if "error" in found or "reason" in found else {}


def _without_echoes(message: str, sent: dict[str, Any]) -> str:
    """Return the message without paths, slugs and lines that we sent, any of which may hold a throttle word."""
    for value in sent.values():
        for line in str(value).splitlines():
            if _THROTTLE_WORDS.search(line):
                message = message.replace(line.removeprefix("title: ").strip('" '), "", 1)
    return " ".join(word for word in message.split() if "/" not in word)


def _printable(message: str) -> str:
    """Return the message as one short sentence, without gbrain's log lines or the password in a URL."""
    lines = [line for line in message.splitlines() if not line.startswith("[")] or [message]
    text = re.sub(r"://\S*@", "://", " ".join(lines)[:2000])
    return one_line(text)[:300].rstrip(". ") + "."
