"""Nothing is lost, torn or doubled. Seeded and quick here; PROOF=long runs it at length, as scripts/bench does."""

import contextlib
import itertools
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from gstack import files, frontmatter
from gstack.delivery import sections, stamp
from gstack.page import Page
from gstack.store import db
from test.conftest import USER_ENVIRONMENT, run_gstack
from test.fakes import model
from test.fakes.brains import Builtin
from test.fakes.fixtures import NAMES, PLAN, VERIFIED, state_of

LONG = USER_ENVIRONMENT.get("PROOF") == "long"


@pytest.mark.parametrize("generation", ["old", "new"])
def test_every_accepted_plan_is_in_the_brain_or_the_outbox(fake, save, gstack, project, generation):
    brain = fake("http", generation)
    faults = [
        {"on": "*", "http": 503},
        {"on": "put_page", "http": 429},
        {"on": "put_page", "receipt": {}},
        {"on": "put_page", "hang_up": True},
        {"on": "put_page", "mangle": ["plan", "plot"]},
        {"on": "get_page", "http": 503, "after": 1},
    ]

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            db.path().unlink(missing_ok=True)
            brain.set(**model.fresh_state(generation))
            self.latest, self.edits, self.count = {}, {}, 0

        def texts(self):
            with brain.state() as state:
                return {page["slug"]: page["compiled_truth"] for page in state["pages"].values()}

        def confirm(self, result):
            if result["status"] == "verified":
                key = (result["project"].rpartition("/")[2], result["title"].removeprefix("Eng Review: "))
                assert self.texts()[result["slug"]] == self.latest[key][0]

        @rule(name=st.sampled_from(["shop", "blog"]), feature=st.sampled_from(["auth", "billing"]))
        def save(self, name, feature):
            project(name)
            self.count += 1
            result = save(text := f"<plan {self.count}>", feature=feature)
            self.latest[name, feature] = (text, result["entry"])
            self.confirm(result)

        @rule(fault=st.sampled_from(faults), times=st.integers(1, 3))
        def fail(self, fault, times):
            brain.fault(times=times, **fault)

        @rule(pick=st.integers(0, 9))
        def edit(self, pick):
            if slugs := sorted(self.texts()):
                slug, self.count = slugs[pick % len(slugs)], self.count + 1
                brain.edit(slug, ">", f"> edit {self.count}.")
                self.edits[slug] = f"edit {self.count}."

        @rule(mended=st.booleans())
        def flush(self, mended):
            held = {
                e["entry"]
                for e in gstack("outbox", "list", "--all-projects", "--json").json
                if e["status"] == "held"
            }
            if mended:
                brain.mend()
            for result in gstack("outbox", "flush", "--all-projects", "--json").json:
                self.confirm(result)
                assert result["status"] == "held" or result["entry"] not in held
                assert result["status"] in ("held", "verified") or not mended

        @rule()
        def approve(self):
            for entry in [
                e for e in gstack("outbox", "list", "--all-projects", "--json").json if e["status"] == "held"
            ][:1]:
                self.edits.pop(entry["slug"], None)
                self.confirm(gstack("outbox", "approve", entry["entry"], "--all-projects", "--json").json)

        @invariant()
        def nothing_is_lost(self):
            waiting, texts = (
                {e["entry"] for e in gstack("outbox", "list", "--all-projects", "--json").json},
                self.texts(),
            )
            for text, entry in self.latest.values():
                assert entry in waiting or sum(text in stored for stored in texts.values()) == 1
            assert all(edit in texts[slug] for slug, edit in self.edits.items())
            assert len(texts) <= len(self.latest)

    chosen = settings(
        max_examples=150 if LONG else 6, stateful_step_count=25, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Machine, settings=chosen)


def save_in_a_fork(text, feature, delay):
    """Forked from a warm process, so that kills land in the save and not in Python's start-up."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        with contextlib.suppress(BaseException):
            result = run_gstack("save", "-", "--skill", "retro", "--feature", feature, *NAMES, stdin=text)
            os.write(writer, str(result.status).encode())
        os._exit(0)
    os.close(writer)
    if delay is not None:
        time.sleep(delay)
        os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    with os.fdopen(reader) as stream:
        return stream.read()


def assert_sound():
    with contextlib.closing(sqlite3.connect(db.path())) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert (
            raw.execute("SELECT count(*) FROM entries").fetchone()
            == raw.execute("SELECT count(*) FROM texts").fetchone()
        )
        return [slug for (slug,) in raw.execute("SELECT slug FROM pages ORDER BY slug")]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_saves_killed_at_random_moments(gstack):
    def text(number):
        return f"{PLAN}\n" + f"Line of version {number}.\n" * 300 + f"End {number}."

    gstack("save", "-", "--skill", "retro", "--feature", "0", *NAMES, stdin=text(0))
    start = time.perf_counter()
    assert save_in_a_fork(text(0), "0", None) == "0"
    span, chance, acknowledged, tally = time.perf_counter() - start, random.Random(4), {}, Counter()
    for number in range(1, 1001 if LONG else 41):
        feature = str(number % 7)
        status = save_in_a_fork(text(number), feature, chance.uniform(0, 1.2 * span))
        assert status in ("", "0")
        acknowledged |= {feature: number} if status else {}
        tally["acknowledged" if status else "killed before that"] += 1
        if page := Builtin().page(f"retros/{feature}"):
            stored = int(page["text"].partition("End ")[2].partition(".")[0])
            assert page["text"].startswith(text(stored))
            assert stored >= acknowledged.get(feature, 0)
        else:
            assert feature not in acknowledged
    assert gstack("outbox", "flush").status == 0
    assert set(assert_sound()) <= {
        "entities/acme-freight",
        "entities/renee-example",
        *(f"retros/{n}" for n in range(7)),
    }
    print(dict(tally))


def save_until_statement(text, last):
    """Save in a fork that is killed as its `last` SQL statement begins. Return whether that came to pass."""
    if not (pid := os.fork()):
        statements, connect = itertools.count(1), sqlite3.connect

        def traced(*arguments, **keywords):
            connection = connect(*arguments, **keywords)
            connection.set_trace_callback(
                lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL)
            )
            return connection

        sqlite3.connect = traced
        with contextlib.suppress(BaseException):
            run_gstack("save", "-", "--skill", "retro", "--feature", "a", *NAMES, stdin=text)
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(pid, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_saves_killed_at_every_stage(gstack):
    """A timed kill may miss the save altogether. These are shown to land before and inside its delivery."""
    gstack("save", "-", "--skill", "retro", "--feature", "a", stdin="Version 0.")
    stages = set()
    for last in itertools.count(1, 1 if LONG else 5):
        before, text = Builtin().page("retros/a")["text"], f"{PLAN}Version {last}."
        was_killed = save_until_statement(text, last)
        waits = bool(gstack("outbox", "list", "--json").json)
        after = Builtin().page("retros/a")["text"]
        assert after == before or after.startswith(text), f"torn by a kill at statement {last}"
        assert gstack("outbox", "flush").status == 0
        if waits or not was_killed:
            assert Builtin().page("retros/a")["text"].startswith(text), f"lost by a kill at statement {last}"
        if not was_killed:
            break
        stages.add("accepted" if waits else "not accepted")
    assert stages == {"not accepted", "accepted"}
    assert_sound()


@pytest.mark.parametrize("backend", ["builtin", "http"])
def test_sixteen_writers_at_once(gstack, fake, backend):
    brain = fake("http") if backend == "http" else Builtin()
    for turn in range(10 if LONG else 1):
        writers = []
        for number in range(16):
            file = Path(f"../{number}.md")  # Outside the project, where two files may share a page
            file.write_text(f"{PLAN}\nWriter {number}. Round {turn}.")
            feature = "shared" if number % 2 else f"own {number}"
            command = ["gstack", "save", file, "--skill", "retro", "--feature", feature, *NAMES]
            writers.append(subprocess.Popen([*command, "--json", "--timeout", "300"], stdout=subprocess.PIPE))
        assert [json.loads(writer.communicate()[0])["status"] for writer in writers] == ["verified"] * 16
    assert all(
        f"Writer {number}." in brain.page(f"retros/own-{number}")["text"] for number in range(0, 16, 2)
    )
    history = gstack("get", "retros/shared", "--history", "--json").json["history"]
    assert len(history) == (80 if LONG else 8)
    assert brain.page("retros/shared")["text"].startswith(history[0]["body"])
    assert len([slug for slug in assert_sound() if slug.startswith("retros/")]) == 9
    assert len(brain.backlinks("entities/acme-freight")) == 9
    if brain.name == "builtin":  # gbrain gets one line for the whole day
        assert len(brain.events("entities/acme-freight")) == 9


# Lines that mean something to gbrain, YAML or JavaScript.
TRICKY = [
    *(
        "---",
        " --- ",
        "...",
        "",
        "",
        "## Timeline",
        "## History",
        "##  history of it",
        "## Next",
        "```",
        "~~~",
    ),
    *(
        "<!-- timeline -->",
        "<!--timeline-->",
        "--- Timeline ---",
        "- 2026-01-02: A",
        "- **2025-03-04** | B",
        "  more",
    ),
    *(
        "title: x",
        "Access denied",
        "\ufeff",
        "\x85",
        "\xa0",
        "\u2028",
        "    code",
        "[[a/b]]",
        "Related: [[a/b]]",
        "## Takes",
    ),
    "<!--- gbrain:takes:begin -->\n| 1 | x |\n<!--- gbrain:takes:end -->",
]
PRINTABLE = st.characters(exclude_categories=["Cs", "Cc"])
TEXTS = st.lists(st.sampled_from(TRICKY) | st.text(PRINTABLE, max_size=12), max_size=12).map("\n".join)
MANY = settings(max_examples=5000 if LONG else 150)


@MANY
@given(TEXTS, st.text(), st.lists(st.text(), max_size=3), st.dictionaries(st.text(), st.text(), max_size=3))
def test_any_page_survives_its_format(body, title, tags, own):
    page = Page("a/b", title, tuple(tags), body, {"own": own})
    header, rest = frontmatter.split(page.markdown())
    assert frontmatter.load(header, "page", typed=True) == {"title": title, "tags": tags, "own": own}
    assert rest == f"\n{body}\n"


@MANY
@given(TEXTS)
def test_any_text_is_read_back_from_utf8_and_is_not_taken_for_an_edit(text):
    assert files.decode(f"A plan.\n{text}".encode(), "plan") == f"A plan.\n{text}"
    page = stamp.stamped(Page("a/b", "T", body=text))
    main, timeline = sections.split(text)
    assert stamp.untouched(page)
    assert stamp.untouched(Page("a/b", "T", body=main, header=page.header, timeline=timeline))


@pytest.mark.periodic
def test_a_real_gbrain_gives_no_false_unverified(real, save):
    real("http")
    features = iter(range(10**6))

    @settings(max_examples=500 if LONG else 100, suppress_health_check=list(HealthCheck))
    @given(TEXTS, TEXTS, st.text(PRINTABLE, max_size=20))
    def check(first, second, name):
        feature = f"{name} {next(features)}"
        # The second save would be held if the first were taken for an edit. It may not blank the text above a marker.
        for text in (f"{first}\nx\n{second}", f"y\n{second}\n{first}"):
            result = save(text, feature=feature)
            is_refused_input = re.search("is empty|the frontmatter cannot be read", result["stderr"])
            assert state_of(result) == VERIFIED or is_refused_input, result["stderr"]

    check()
