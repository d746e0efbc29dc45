"""Brains for tests, each with a hand of its own: `put`, `page` and `call` act as somebody other than gstack."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from gstack import config, frontmatter
from gstack.page import Page
from gstack.store import db
from gstack.store.pages import Pages
from gstack.text import digest
from test.fakes import model, server

TRANSCRIPTS = Path(__file__).with_name("transcripts")


def transcript(name):
    return json.loads((TRANSCRIPTS / f"{name}.json").read_text())


def use_url(url, token, monkeypatch):
    config.put("brain_url", url)
    config.put(f"brain_trust_policy@{digest(url, 8)}", "personal")
    monkeypatch.setenv("GSTACK_BRAIN_TOKEN", token)


def use_oauth(home, origin, client="planner", secret=server.SECRET):
    """Configure gbrain as a thin client of the server at this origin."""
    config.put("brain_url", "")
    remote = {"issuer_url": origin, "mcp_url": f"{origin}/mcp", "oauth_client_id": client}
    settings = {"engine": "postgres", "remote_mcp": remote | {"oauth_client_secret": secret}}
    (home / ".gbrain" / "config.json").write_text(json.dumps(settings))


def use_postgres(home, url):
    (home / ".gbrain").mkdir(exist_ok=True)
    (home / ".gbrain" / "config.json").write_text(json.dumps({"engine": "postgres", "database_url": url}))
    trust_postgres(url)


def trust_postgres(url):
    config.put(f"brain_trust_policy@{digest('postgresql://' + url.rpartition('@')[2], 8)}", "personal")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Builtin:
    name, route = "builtin", "builtin"

    def put(self, slug, text):
        header, body = frontmatter.split(text)
        fields = frontmatter.load(header or "{}", slug)
        page = Page(
            slug, fields.pop("title", slug), tuple(fields.pop("tags", [])), body.strip(), fields, "default"
        )
        with db.opened() as store:
            Pages(store, "builtin").put(page)

    def page(self, slug):
        with db.opened() as store:
            page = Pages(store, "builtin").get(slug)
        return page and {
            "title": page.title,
            "tags": list(page.tags),
            "text": page.text,
            "frontmatter": page.header,
        }

    def backlinks(self, slug):
        with db.opened() as store:
            return Pages(store, "builtin").backlinks(slug)

    def events(self, slug):
        with db.opened() as store:
            return [event["summary"] for event in Pages(store, "builtin").events(slug)]

    def edit(self, slug, old, new):
        """Changes the text and keeps the frontmatter, as a careful editor would."""
        page = self.page(slug)
        assert old in page["text"]
        header = {"title": page["title"], "tags": page["tags"], **page["frontmatter"]}
        self.put(slug, frontmatter.join(header, page["text"].replace(old, new)))

    def close(self):
        pass


class Gbrain(Builtin):
    name = "gbrain"

    def page(self, slug, **scope):
        page = self.call("get_page", slug=slug, **scope)
        parts = page and filter(None, [page["compiled_truth"], page["timeline"]])
        return page and page | {"text": "\n\n<!-- timeline -->\n\n".join(parts)}

    def backlinks(self, slug):
        return sorted({edge["from_slug"] for edge in self.call("get_backlinks", slug=slug)})

    def events(self, slug):
        return [event["summary"] for event in self.call("get_timeline", slug=slug)]


class Fake(Gbrain):
    """`route` is stdio (a free PGLite brain), cli (Postgres) or http."""

    def __init__(self, home, monkeypatch, route="stdio", generation="old"):
        self.route, self.server = route, None
        self.data = home / ".gbrain" / "brain.pglite"
        self.data.mkdir(parents=True)
        self.file = home / ".gbrain" / "fake.json"
        self.file.write_text(json.dumps(model.fresh_state(generation)))
        if route == "http":
            self.server = server.Server(self.file)
            use_url(self.server.url, server.TOKEN, monkeypatch)
            return
        program = home / "bin" / "gbrain"
        root, script = Path(__file__).parents[2], Path(__file__).with_name("program.py")
        program.write_text(f'#!/bin/sh\nPYTHONPATH="{root}" exec "{sys.executable}" "{script}" "$@"\n')
        program.chmod(0o755)
        settings = {"engine": "pglite", "database_path": str(self.data)}
        (home / ".gbrain" / "config.json").write_text(json.dumps(settings))
        if route == "cli":
            use_postgres(home, "postgresql://brain:hunter2x9@127.0.0.1:1/brain")

    def state(self):
        return model.state_in(self.file)

    def set(self, **values):
        with self.state() as state:
            state.update(values)
        if values.get("repo"):  # As a row in the file of PGLite's table of settings
            value = values["repo"].encode()
            table = self.data / "base" / "5" / "17040"
            table.parent.mkdir(parents=True, exist_ok=True)
            table.write_bytes(b"\x1fsync.repo_path\0" + (4 * len(value) + 16).to_bytes(4, "little") + value)

    def rename(self, slug, new_slug):
        with self.state() as state:
            model.Model(state, "default", remote=False).rename(slug, new_slug)

    def fault(self, on, times=-1, **what):
        with self.state() as state:
            state["faults"].append({"on": on, "times": times, **what})

    def mend(self):
        self.set(faults=[])

    def unplayed_faults(self):
        with self.state() as state:
            return state["faults"]

    def calls(self, operation=None):
        with self.state() as state:
            return [call for call in state["calls"] if operation in (None, call["op"])]

    def uncommitted(self):
        with self.state() as state:
            return state["uncommitted"]

    def slugs(self):
        with self.state() as state:
            return sorted(state["pages"])

    def call(self, operation, source="default", **arguments):
        with self.state() as state:
            try:
                return model.Model(state, source, remote=False).call(operation, arguments)
            except model.ToolError:
                return None

    def put(self, slug, text, source="default"):
        with self.state() as state:
            model.Model(state, source, remote=False).store(slug, text)

    def hold_lock(self, pid=None, age=0):
        """As a live `gbrain serve` does. This test's process stands for it."""
        lock, moment = self.data / ".gbrain-lock" / "lock", (time.time() - age) * 1000
        lock.parent.mkdir(exist_ok=True)
        fields = {
            "pid": pid or os.getpid(),
            "acquired_at": moment,
            "refreshed_at": moment,
            "subcommand": "serve",
        }
        lock.write_text(json.dumps(fields))
        return lock

    def close(self):
        if self.server:
            self.server.stop()


class Real(Gbrain):
    """The real gbrain, on a copy of a fresh PGLite brain or on a new Postgres database."""

    def __init__(self, home, fresh=None, database_url=None):
        self.route, self.process = "cli" if database_url else "stdio", None
        self.data = home / ".gbrain" / "brain.pglite"
        if database_url:
            self.run("init", "--url", database_url, "--no-embedding", "--non-interactive")
            trust_postgres(database_url)
        else:
            shutil.copytree(fresh, home / ".gbrain")
            settings = json.loads((home / ".gbrain" / "config.json").read_text())
            (home / ".gbrain" / "config.json").write_text(
                json.dumps(settings | {"database_path": str(self.data)})
            )

    @staticmethod
    def environment():
        return os.environ | {"GBRAIN_SKIP_STARTUP_HOOKS": "1", "GBRAIN_SWEEP": "0"}

    def run(self, *arguments, stdin="", check=True):
        """Beside an HTTP server on PGLite the CLI cannot run, so the server pauses."""
        serving = self.process is not None
        self.close()
        done = subprocess.run(
            ["gbrain", *arguments],
            input=stdin,
            env=self.environment(),
            capture_output=True,
            text=True,
            cwd=Path.home(),
        )
        assert not (check and done.returncode), done.stderr
        if serving:
            self.listen()
        return done.stdout

    def call(self, operation, source="default", **arguments):
        return json.loads(
            self.run("call", "--source", source, operation, json.dumps(arguments), check=False) or "null"
        )

    def put(self, slug, text, source="default"):
        self.run("put", slug, "--source", source, stdin=text)

    def serve_http(self, monkeypatch, scopes="read,write", surface="full"):
        created = self.run("auth", "create", "test", "--scopes", scopes)
        self.route, self.port, self.surface = "http", free_port(), surface
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        use_url(self.url, next(word for word in created.split() if word.startswith("gbrain_")), monkeypatch)
        self.listen()

    def listen(self):
        command = ["gbrain", "serve", "--http", "--port", str(self.port), "--bind", "127.0.0.1"]
        command += ["--surface", self.surface]
        self.process = subprocess.Popen(command, env=self.environment(), stderr=subprocess.DEVNULL)
        for _ in range(600):
            try:
                httpx.get(f"http://127.0.0.1:{self.port}/health")
                return
            except httpx.TransportError:
                time.sleep(0.1)
        raise TimeoutError("gbrain serve --http did not start")

    def close(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None
