"""The stand-in `gbrain` program: its CLI, and `serve` over stdio."""

import itertools
import json
import os
import sys
import time
from pathlib import Path

from test.fakes.model import Model, ToolError, as_result, state_in, take_fault, tools

HOME = Path(os.environ.get("GBRAIN_HOME") or Path.home()) / ".gbrain"
LOCK = HOME / "brain.pglite" / ".gbrain-lock" / "lock"
FORWARDED = ("get_page", "put_page", "remove_tag", "add_timeline_entry", "takes_add", "takes_resolve")
LIVE_SERVE = "GBrain's local database is already open through `gbrain serve` (MCP, PID 1)."


def fail(stderr, stdout="", status=1):
    print(stdout, end="")
    print(stderr, file=sys.stderr)
    sys.exit(status)


def begin(operation, arguments, route):
    """Records the call, and plays the faults that lie outside an operation."""
    seen = {name: os.environ.get(name) for name in ("DATABASE_URL", "GBRAIN_BRAIN_ID", "GBRAIN_SWEEP")}
    with state_in(HOME / "fake.json") as state:
        call = {
            "op": operation,
            "arguments": arguments,
            "route": route,
            "cwd": str(Path.cwd()),
            "pid": os.getpid(),
        }
        state["calls"].append(call | seen)
        fault = take_fault(state, operation, arguments)
    time.sleep(fault.get("sleep", 0))
    while fault.get("flood"):
        sys.stdout.write("x" * 1_000_000)
    if "stderr" in fault:
        fail(fault["stderr"], fault.get("stdout", ""), fault.get("status", 1))
    return state, fault


def served():
    """Like gbrain, takes over a lock whose PID it cannot signal."""
    try:
        os.kill(json.loads(LOCK.read_text())["pid"], 0)
    except FileNotFoundError:
        return False
    except ProcessLookupError:
        LOCK.unlink()
        return False
    return True


def source_of(state):
    inside = [name for name, path in state["sources"].items() if path and Path.cwd().is_relative_to(path)]
    dotfiles = [folder / ".gbrain-source" for folder in (Path.cwd(), *Path.cwd().parents)]
    pinned = [file.read_text().strip() for file in dotfiles if file.exists() and not file.stat().st_mode & 2]
    return os.environ.get("GBRAIN_SOURCE") or next(iter(pinned + inside), state["default_source"])


def serve():
    LOCK.parent.mkdir(parents=True, exist_ok=True)
    now = time.time() * 1000
    LOCK.write_text(
        json.dumps({"pid": os.getpid(), "acquired_at": now, "refreshed_at": now, "subcommand": "serve"})
    )
    for line in sys.stdin:
        request = json.loads(line)
        params, result = request.get("params", {}), {}
        if request["method"] == "tools/call":
            _, fault = begin(params["name"], params["arguments"], "stdio")
        with state_in(HOME / "fake.json") as state:
            if request["method"] == "tools/list":
                result = {"tools": tools(state)}
            elif request["method"] == "initialize":
                result = take_fault(state, "initialize", {}, exact=True).get("result", {})
            elif request["method"] == "tools/call":
                model = Model(state, source_of(state), remote=True, fault=fault)
                result = as_result(model, params["name"], params["arguments"])
        if "id" in request:
            print(json.dumps({"result": result, "jsonrpc": "2.0", "id": request["id"]}), flush=True)
    LOCK.unlink()


def operation_of(argv):
    if argv[0] == "call":
        return argv[1], json.loads(argv[2])
    if argv[0] == "put":
        flags = {flag[2:].replace("-", "_"): value for flag, value in itertools.pairwise(argv[2:])}
        known = {key: flags[key] for key in ("expected_revision", "request_id") if key in flags}
        return "put_page", {"slug": argv[1], "content": sys.stdin.read()} | known
    return "_".join(argv[:2]) if argv[0] in ("sources", "config") else argv[0], {}


def answer(state, operation, arguments, fault):
    source = source_of(state)
    if source not in state["sources"]:
        fail(f'Source "{source}" not found or is archived.')
    if operation == "sources_current":
        return json.dumps({"source_id": source})
    if operation == "config_get":
        return state["repo"] or fail("Config key not found: sync.repo_path")
    if state["generation"] != "new" and arguments.keys() & {"expected_revision", "request_id"}:
        fail("Unknown flag")
    try:
        return json.dumps(
            Model(state, source, remote=False, fault=fault).call(operation, arguments), indent=2
        )
    except ToolError as error:
        envelope = json.dumps(error.body) if state["generation"] == "new" else ""
        fail(error.body["message"], envelope, 10 if error.body["error"] == "write_pending" else 1)


def main(argv):
    operation, arguments = operation_of(argv)
    state, fault = begin(operation, arguments, "cli")
    if operation == "--tools-json":
        return print(json.dumps(tools(state, "schema")))
    if not (HOME / "config.json").exists():
        fail("No brain configured. Run: gbrain init")
    if served() and state["generation"] != "new":
        fail(LIVE_SERVE)
    if served() and operation not in FORWARDED:
        fail("", json.dumps({"error": "pglite_busy", "reason": "live_serve", "message": LIVE_SERVE}))
    if operation == "serve":
        return serve()
    with state_in(HOME / "fake.json") as state:
        return print(answer(state, operation, arguments, fault)[: fault.get("cut")])


main(sys.argv[1:])
