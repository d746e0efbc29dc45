"""The stand-in `gbrain serve --http`, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from test.fakes.model import RELEASES, Model, as_result, state_in, take_fault, tools

TOKEN = "stand-in-token-4471"
SECRET = "stand-in-secret-9083"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body, kind="application/json", headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in ({"content-type": kind, "content-length": len(data)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def refuse(self, fault):
        """Answer with a planted status, and with its recorded body and headers if it has them."""
        self.reply(fault["http"], fault.get("body", {"error": "planted"}), headers=fault.get("headers"))

    def do_GET(self):
        with state_in(self.server.file) as state:
            fault = take_fault(state, "discovery", {}, exact=True)
        if fault:
            return self.refuse(fault)
        return self.reply(200, {"token_endpoint": "http://localhost:3131/token"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/token":
            return self.token(parse_qs(body))
        if self.headers.get("Authorization", "").removeprefix("Bearer ") not in self.server.tokens:
            return self.reply(401, {"error": "invalid_token"})
        if "text/event-stream" not in self.headers["Accept"]:
            return self.reply(406, {"jsonrpc": "2.0", "error": {"code": -32000}, "id": None})
        sent = json.loads(body)
        self.server.requests += 1
        is_batch = isinstance(sent, list)
        if is_batch and self.server.refusal_of_batches:
            return self.refuse(self.server.refusal_of_batches)
        messages = []
        for request in sent if is_batch else [sent]:
            result, fault = self.run(request)
            if result is None:
                return self.refuse(fault)
            if fault.get("hang_up") or self.server.stopping.wait(fault.get("sleep", 0)):
                self.close_connection = True
                return None
            messages.insert(
                0, {"result": result, "jsonrpc": "2.0", "id": request["id"]}
            )  # Any order may come
        if self.server.plain_json:
            return self.reply(200, json.dumps(messages if is_batch else messages[0], ensure_ascii=False))
        events = [f"event: message\ndata: {json.dumps(each, ensure_ascii=False)}\n\n" for each in messages]
        return self.reply(200, "".join(events), "text/event-stream")

    def run(self, request):
        """Return a request's result, or None if a status is planted for it, and the fault that it met."""
        operation = request["params"].get("name", request["method"])
        arguments = request["params"].get("arguments", {})
        with state_in(self.server.file) as state:
            state["calls"].append({"op": operation, "arguments": arguments, "route": "http"})
            fault = take_fault(state, operation, arguments)
            result = None if "http" in fault else self.result(state, operation, arguments, fault)
        return result, fault

    def result(self, state, operation, arguments, fault):
        if operation == "initialize":
            return {"serverInfo": {"name": "gbrain", "version": RELEASES[state["generation"]]}}
        if operation == "tools/list":
            return {"tools": tools(state)}
        return as_result(Model(state, self.server.source, remote=True, fault=fault), operation, arguments)

    def token(self, form):
        with state_in(self.server.file) as state:
            fault = take_fault(state, "token", {})
        if fault:
            return self.refuse(fault)
        if form["client_secret"] != [SECRET]:
            return self.reply(400, {"error": "invalid_grant", "error_description": "Invalid client secret"})
        self.server.minted += 1
        self.server.tokens.add(f"minted-{self.server.minted}")
        return self.reply(200, {"access_token": f"minted-{self.server.minted}", "expires_in": 3600})


class Server(ThreadingHTTPServer):
    def __init__(self, file):
        super().__init__(("127.0.0.1", 0), Handler)
        self.file, self.source, self.tokens, self.minted, self.plain_json = file, "default", {TOKEN}, 0, False
        self.requests = 0  # A batch of calls counts as one
        self.refusal_of_batches = None  # A fault, such as {"http": 400}
        self.tls = None  # An SSL context, to speak https
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def get_request(self):
        connection, client = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True)
        return connection, client

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()
