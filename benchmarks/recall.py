"""How often a context load finds an earlier document that a new one went on to cite.

    scripts/bench recall CORPUS_FOLDER QUERIES_JSONL [--gbrain]

Each line of QUERIES_JSONL has `before` (the stem of the document being planned), `keywords` and `request`
(together the query) and `relevant` (the stems that it cites). The brain holds only the documents that sort
before it. hit@k is the share of queries with a relevant document among the first k pages.
"""

import argparse
import contextlib
import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from gstack import config, files
from gstack.api import context, importing
from gstack.delivery import gathering
from gstack.delivery.dispatcher import Dispatcher
from gstack.page import Page
from gstack.recall import finding
from gstack.text import slugify
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Query(NamedTuple):
    before: str
    text: str
    relevant: frozenset[str]


class Method(NamedTuple):
    add: Callable[[list[Path]], None]
    ask: Callable[[str], list[str]]  # Stems or slugs, best first


def read_queries(file: Path) -> list[Query]:
    rows = [json.loads(line) for line in files.read_text(file).split("\n") if line.strip()]
    return sorted(
        Query(row["before"], f"{row['keywords']} {row['request']}", frozenset(map(slugify, row["relevant"])))
        for row in rows
    )


@contextlib.contextmanager
def plain() -> Iterator[Method]:
    """The baseline: FTS5's own BM25, any word, with the file's name weighted 10."""
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE docs USING fts5(name, body, tokenize='porter unicode61')")

        def add(documents: list[Path]) -> None:
            db.executemany(
                "INSERT INTO docs VALUES (?, ?)", [(d.stem, files.read_text(d)) for d in documents]
            )

        def ask(text: str) -> list[str]:
            match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text))
            rows = db.execute("SELECT name FROM docs(?) ORDER BY bm25(docs, 10, 1) LIMIT 10", (match,))
            return [name for (name,) in rows]

        yield Method(add, ask)


@contextlib.contextmanager
def _throw_away(brain: str) -> Iterator[Workspace]:
    """A home with none of the user's settings, so that no brain of theirs is touched."""
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
        environment = {"HOME": home, "PATH": os.environ["PATH"], "GBRAIN_SKIP_STARTUP_HOOKS": "1"}
        with mock.patch.dict(os.environ, environment, clear=True):
            config.put("brain", brain)
            if brain == "gbrain":
                command = ["gbrain", "init", "--pglite", "--no-embedding", "--non-interactive"]
                subprocess.run(command, check=True, capture_output=True)
            with open_workspace("write", Options(timeout=86_400)) as workspace:
                yield workspace


@contextlib.contextmanager
def product(brain: str, *, imported: bool = True) -> Iterator[Method]:
    """What `gstack import` and `gstack context` call, in one workspace, which spares gbrain's starts."""
    with _throw_away(brain) as workspace, Dispatcher(workspace) as dispatcher:

        def take_in(documents: list[Path]) -> None:
            assert workspace.address
            wanted = gathering.gather(documents, "docs").files
            for item in importing.take_in(workspace, dispatcher, workspace.address, wanted, globally=False):
                if item.status != "verified":
                    print(f"{item.file.name} is {item.status}: {item.detail}", file=sys.stderr)

        def put(documents: list[Path]) -> None:
            for file in documents:
                title = file.stem.replace("-", " ")
                workspace.brain.put(
                    Page(f"docs/{slugify(file.stem)}", title, body=files.read_text(file)), None
                )

        def ask(text: str) -> list[str]:
            found = finding.find(workspace, text, limit=context.PAGES + context.MORE, needed=context.PAGES)
            if found.error:
                raise found.error
            return [result.page.slug.removeprefix("docs/") for result in found.results]

        yield Method(take_in if imported else put, ask)


def measure(method: Method, documents: list[Path], queries: list[Query]) -> dict[str, float]:
    waiting = sorted(documents, key=lambda file: file.stem)
    ranks, seconds = [], []
    for query in queries:
        if earlier := [file for file in waiting if file.stem < query.before]:
            method.add(earlier)
            del waiting[: len(earlier)]
        start = time.perf_counter()
        names = method.ask(query.text)
        seconds.append(time.perf_counter() - start)
        ranks.append(next((n for n, name in enumerate(names, 1) if slugify(name) in query.relevant), 0))
    hits = {f"hit@{k}": statistics.fmean(0 < rank <= k for rank in ranks) for k in (1, 3, 10)}
    return hits | {"median seconds": statistics.median(seconds)}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench recall", description=__doc__.split("\n")[0])
    parser.add_argument("corpus", type=Path, help="a folder of Markdown documents")
    parser.add_argument("queries", type=Path, help="one JSON object a line")
    parser.add_argument("--gbrain", action="store_true", help="also the gbrain on PATH; takes minutes")
    arguments = parser.parse_args(argv)
    documents = list(arguments.corpus.resolve().glob("*.md"))
    queries = read_queries(arguments.queries) if arguments.queries.is_file() else []
    if not documents or not queries:
        parser.error(f"{arguments.queries if documents else arguments.corpus} is missing or empty")
    methods = {"plain FTS5": plain(), "built-in brain": product("builtin")}
    if arguments.gbrain:
        methods["gbrain, pages imported"] = product("gbrain")
        methods["gbrain, pages never seen"] = product("gbrain", imported=False)
    print(f"{len(queries)} queries, {len(documents)} documents")
    for name, opened in methods.items():
        with opened as method:
            figures = measure(method, documents, queries)
        print(f"{name:26}", *(f"{key} {value:.3f}" for key, value in figures.items()), sep="  ", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
