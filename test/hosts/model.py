"""A scripted model on loopback, which speaks the Messages API to Claude Code and the Responses API to Codex.

It is also the hosts' proxy, and refuses to connect them to anything, so that no test reaches the network.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

NOTHING_SCRIPTED = "Nothing more."


class Call(NamedTuple):
    """A reply that calls a tool."""

    tool: str
    arguments: dict


class Model:
    """Answers each request of the conversation with the next reply: a text, a Call, or a function that makes one."""

    def __init__(self):
        self.replies = []
        self.requests = []  # The conversation's, as JSON text
        self._numbers = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def events(self, path, request):
        reply = NOTHING_SCRIPTED
        if _is_conversation(request):
            self.requests.append(json.dumps(request, ensure_ascii=False))
            if self.replies:
                reply = self.replies.pop(0)
        if callable(reply):
            reply = reply()
        stream = _responses_events if path.endswith("/responses") else _messages_events
        return stream(reply, f"{next(self._numbers):04}")


def _is_conversation(request):
    """Tell a turn of the conversation from what a host asks on the side, such as a title."""
    return bool(request.get("tools")) and "format" not in (request.get("text") or {})


def _messages_events(reply, number):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        stop_reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        stop_reason = "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses_events(reply, number):
    events = [{"type": "response.created", "response": {"id": f"resp_{number}"}}]
    if isinstance(reply, Call):
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply.tool}
        item["arguments"] = json.dumps(reply.arguments)
    else:
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        events.append({"type": "response.output_item.added", "item": item | {"content": []}})
        events.append({"type": "response.output_text.delta", "delta": reply})
        item["content"] = [{"type": "output_text", "text": reply}]
    events.append({"type": "response.output_item.done", "item": item})
    return [*events, {"type": "response.completed", "response": {"id": f"resp_{number}"}}]


class _Handler(BaseHTTPRequestHandler):
    """Any method but POST, CONNECT among them, gets the base class's refusal."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if path not in ("/v1/messages", "/v1/responses"):
            self.send_error(404)
            return
        events = self.server.model.events(path, json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
