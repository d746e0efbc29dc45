"""Reading gbrain's replies, of every release and route, into values or errors."""

import json
import re
from typing import Any

from gstack.brain import errors
from gstack.text import one_line

MAX_BYTES = 32_000_000  # A page of 5,000,000 bytes, escaped twice

_THROTTLE = re.compile(r"throttl|rate[ _-]?limit|capacity|busy|too many requests", re.I)
_LOCKED = "A running `gbrain serve` holds this PGLite brain. `gstack doctor` shows two remedies."


class NotFound(errors.Rejected):
    pass


class Pending(errors.Garbled):
    """Accepted, and not yet committed."""

    def __init__(self, receipt: dict[str, Any]) -> None:
        self.request_id = str(receipt.get("request_id", ""))
        self.retry_after = float(receipt.get("retry_after_ms") or 1000) / 1000
        self.stuck = (receipt.get("diagnostic") or {}).get("next_action") == "inspect_owner"
        super().__init__(f"gbrain has yet to commit the write; see `gbrain write-request {self.request_id}`.")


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
    return errors.Garbled(f"gbrain's reply is over the limit of {MAX_BYTES:,} bytes.")


def parse(data: str | bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise errors.Garbled("gbrain's reply is cut short or is not JSON.") from error


def of_rpc(message: Any) -> dict[str, Any]:
    if isinstance(message, dict) and isinstance(message.get("result"), dict):
        return dict(message["result"])
    if isinstance(message, dict) and isinstance(message.get("error"), dict):
        raise failure(str(message["error"].get("message")), {})
    raise errors.Garbled("gbrain's reply is not JSON-RPC.")


def of_event_stream(stream: bytes, request_id: object) -> dict[str, Any]:
    """Return the result of the request among a stream of server-sent events, which may hold notifications too."""
    for event in stream.replace(b"\r\n", b"\n").split(b"\n\n"):
        data = b"\n".join(re.findall(rb"(?m)^data:(.*)", event))
        if not data.strip():
            continue
        message = parse(data)
        if isinstance(message, dict) and message.get("id") == request_id and "method" not in message:
            return of_rpc(message)
    raise errors.Garbled("gbrain's event stream ended without a reply.")


def of_tool(result: dict[str, Any], sent: dict[str, Any]) -> Any:
    """The value of an MCP tool call. Blocks after the first are prose."""
    try:
        text = str(result["content"][0]["text"])
    except (LookupError, TypeError) as error:
        raise errors.Garbled("gbrain's reply has no content.") from error
    if result.get("isError"):
        raise failure(text, sent)
    return parse(text)


def of_command(status: int, stdout: str, stderr: str, sent: dict[str, Any]) -> str:
    """The output of a CLI call that worked. The body outranks the exit status."""
    if "write_error" in _envelope(stdout) or (status and "error" in _envelope(stdout)):
        raise failure(stdout, sent)
    if status < 0 or status in (124, 130, 137, 143):
        raise errors.Garbled(f"gbrain was stopped (status {status}) before it answered.")
    if status:
        raise failure(stderr or stdout or f"exit status {status}", sent)
    return stdout


def failure(text: str, sent: dict[str, Any]) -> errors.BrainError:
    """Classifies by code, then by known texts, and only then by throttle words."""
    body = _envelope(text)
    if body.get("write_error") == "write_pending":
        return Pending({**body, **(body.get("write_request") or {})})
    message = str(body.get("message") or body.get("error") or text)
    if "already open through" in message or body.get("reason") in ("live_serve", "lock_held"):
        return errors.Locked(_LOCKED)
    said = f"gbrain says: {_tidy(message)}"
    if (
        body.get("submission_status") == "unknown"
        or (body.get("write_request") or {}).get("state") == "committed"
    ):
        return errors.Garbled(said)
    if "but this client writes to source" in message:  # Sent as `permission_denied`
        return NotFound(said)
    for code in (
        body.get("write_error"),
        body.get("code"),
        body.get("error"),
        *re.findall(r"Error \[(\w+)\]", text),
    ):
        if str(code) in _BY_CODE:
            kind, advice = _BY_CODE[str(code)]
            return kind(f"{said} {advice}".strip())
    for pattern, kind in _BY_TEXT:
        if re.search(pattern, message, re.M):
            return kind(said)
    if body.get("class") in ("caller", "consent", "host_only"):
        return errors.Rejected(said)
    return errors.Throttled(said) if _THROTTLE.search(_unechoed(message, sent)) else errors.Unavailable(said)


def _envelope(text: str) -> dict[str, Any]:
    try:
        body = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return dict(body) if "error" in body or "reason" in body else {}


def _unechoed(message: str, sent: dict[str, Any]) -> str:
    """Without paths, slugs and lines that we sent, any of which may hold a throttle word."""
    for value in sent.values():
        for line in filter(_THROTTLE.search, str(value).splitlines()):
            message = message.replace(line.removeprefix("title: ").strip('" '), "", 1)
    return " ".join(word for word in message.split() if "/" not in word)


def _tidy(message: str) -> str:
    lines = [line for line in message.splitlines() if not line.startswith("[")] or [message]
    line = one_line(re.sub(r"://\S*@", "://", " ".join(lines)[:2000]))
    return line[:300].rstrip(". ") + "."
