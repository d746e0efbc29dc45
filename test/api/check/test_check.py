"""`gstack check` sets a plan against what was decided."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from gstack import config, paths
from test.api.check.shop import COOKIES, PLAN, SESSIONS, TEXT, entry, shown
from test.api.test_records import TOKEN, adr, commit, write
from test.conftest import git


def supersede():
    write(
        COOKIES, adr("9. Signed cookies", f"Accepted\n\nSupersedes [1]({Path(SESSIONS).name})", "No state.")
    )


def test_each_decision_that_the_plan_touches_is_quoted_and_no_other(check):
    assert sorted(shown(check())) == [SESSIONS, "docs/adr/0002-invoices.md"]


def test_a_decision_has_its_words_and_both_lines(check):
    assert entry(check(), SESSIONS) == {
        "status": "accepted",
        "path": SESSIONS,
        "line": 11,
        "title": "Keep sessions in Redis",
        "text": "Sessions live in Redis for a day.",
        "plan_line": 5,
        "date": "2025-03-04",
    }


def test_a_rival_of_what_was_chosen_finds_the_decision(check):
    assert shown(check("Reminder jobs are sent to RabbitMQ.")) == ["docs/adr/0003-queue.md"]


def test_a_plan_in_a_script_without_spaces(check):
    path = "docs/adr/0006-logs.md"
    write(path, adr("日志保留期限", "Accepted", "访问日志只保留三十天。"))
    assert shown(check("我们把访问日志永久保留。")) == [path]


def test_an_unrelated_plan_is_not_called_clear(gstack):
    assert gstack("check", "-", stdin="Water the tomatoes at dawn.").out == (
        "Check: searched 5 records, quoted 0 decisions. "
        "A decision in other words may be missed: see `gstack decisions`.\n"
    )


def test_the_plans_own_file_is_not_quoted(gstack):
    write(PLAN, TEXT)
    assert PLAN not in shown(gstack("check", PLAN, "--json").json)


@pytest.mark.parametrize("added", ["", "We launch in May.\n"])
def test_a_copy_on_standard_input_does_not_quote_its_file(check, added):
    write(PLAN, TEXT)
    assert PLAN not in shown(check(TEXT + added))


def test_a_sentence_taken_from_a_record_does_not_make_that_a_copy(check):
    assert "docs/adr/0002-invoices.md" in shown(check("An issued invoice is never edited."))


def test_a_decision_turned_round_is_no_copy(check):
    assert SESSIONS in shown(check("Sessions do not live in Redis for a day."))


@pytest.mark.parametrize("file", [PLAN, "notes/baskets.md", "../baskets.md"])
def test_the_plans_saved_page_is_not_quoted_even_after_a_rewrite(gstack, file):
    write(file, TEXT)
    assert gstack("save", file, "--skill", "plan-eng-review", "--feature", "Baskets").status == 0
    write(file, "# Shared baskets\n\nTwo people fill one basket, with sessions in Redis.\n")
    assert shown(gstack("check", file, "--json").json) == [SESSIONS]


def test_a_page_of_a_record_is_not_doubled(gstack, check):
    gstack("import", SESSIONS)
    assert [each["title"] for each in check("Sessions leave Redis.")["decisions"]] == [
        "Keep sessions in Redis"
    ]


@pytest.fixture
def page(gstack):
    text = "# Gift cards\n\n## Decision\n\nGift cards never expire.\n"
    return gstack(
        "save", "-", "--skill", "plan-ceo-review", "--feature", "Gift cards", "--json", stdin=text
    ).json


def test_a_page_joins_in(check, page):
    assert entry(check("Gift cards expire after a year."), page["slug"])["text"] == "Gift cards never expire."


def test_another_projects_page_joins_in_only_when_asked(check, page, project):
    project("bank")
    assert shown(check("Gift cards expire after a year.")) == []
    assert shown(check("Gift cards expire after a year.", "--all-projects")) == [page["slug"]]


def test_a_page_whose_file_has_gone_comes_last_and_says_so(gstack, check):
    write(PLAN, "# Redis sessions\n\n## Decision\n\nSessions leave Redis.\n")
    gstack("save", PLAN, "--skill", "plan-eng-review", "--feature", "Redis sessions")
    Path(PLAN).unlink()
    first, last = check("Our sessions leave Redis in May.")["decisions"]
    assert first["path"] == SESSIONS
    assert last["because"] == f"its file {PLAN} is not in this checkout"


def test_a_gbrains_page_joins_in(gstack, check, fake):
    fake("stdio", "new")
    text = "# Gift cards\n\n## Decision\n\nGift cards never expire.\n"
    gstack("save", "-", "--skill", "plan-ceo-review", "--feature", "Gift cards", stdin=text)
    (decision,) = check("Gift cards expire after a year.", "--timeout", 60)["decisions"]
    assert decision["text"] == "Gift cards never expire."


def test_no_brain_is_needed(check):
    config.put("brain", "off")
    assert SESSIONS in shown(check())


def test_a_brain_that_cannot_be_reached_is_a_note(check):
    config.put("brain", "gbrain")
    document = check()
    assert SESSIONS in shown(document)
    assert "The brain's pages were not" in document["notes"][0]


def test_nothing_needs_to_be_writable(check, monkeypatch, home):
    (home / "file").touch()
    monkeypatch.setenv("GSTACK_HOME", str(home / "file/gstack"))
    assert SESSIONS in shown(check())
    assert not paths.cache().exists()


def test_an_alternative_follows_the_decision_and_is_labelled(check):
    text = adr("Search", "Accepted", "We will use Postgres.")
    write(
        "docs/adr/0006-search.md", f"{text}\n## Alternatives\n\n### Hosted\n\nWe will run a Solr cluster.\n"
    )
    assert check("Search gets a Solr cluster.")["decisions"][0]["text"] == (
        "We will use Postgres. […] (Considered as an alternative) We will run a Solr cluster."
    )


def test_sections_of_one_file_are_printed_under_one_path(gstack):
    sections = "### Baskets\n\nA basket has one owner.\n\n### Coupons\n\nA coupon is spent once.\n"
    write("docs/plans/checkout.md", f"# Checkout\n\n## Decisions\n\n{sections}")
    out = gstack("check", "-", stdin="A basket gets two owners.\n\nCoupons are spent twice.").out
    assert out.count("docs/plans/checkout.md") == 1
    assert "| Baskets: A basket has one owner." in out
    assert "| Coupons: A coupon is spent once." in out


def test_a_removed_requirement_is_labelled(check):
    change = "openspec/changes/archive/2025-01-02-drop-fax"
    write(f"{change}/proposal.md", "## Why\n\nNobody uses it.\n")
    requirement = "### Requirement: Fax orders\n\nThe shop SHALL take orders by fax.\n"
    write(f"{change}/specs/orders/spec.md", f"## REMOVED Requirements\n\n{requirement}")
    assert "(Removed) The shop SHALL take" in check("Take orders by fax.")["decisions"][0]["text"]


def test_a_dead_record_comes_after_its_successor_and_says_so_first(gstack):
    supersede()
    out = gstack("check", "-", stdin="Sessions stay in Redis.").out
    assert re.findall(r"(?m)^\[(.*?), (?:dated )?\S+\] (\S+):", out) == [
        ("accepted", COOKIES),
        (f"SUPERSEDED by {COOKIES}", SESSIONS),
    ]


def test_of_a_line_of_successors_the_one_that_stands_is_shown(check):
    supersede()
    last = "docs/adr/0010-tickets.md"
    write(last, adr("10. Tickets", f"Accepted\n\nSupersedes [9]({Path(COOKIES).name})", "Use Kerberos."))
    assert shown(check("Sessions stay in Redis.")) == [last, SESSIONS]


def test_a_later_record_on_the_same_point_comes_first(check):
    write("docs/adr/0006-no-switch.md", adr("No telemetry switch", "Accepted", "Telemetry has no switch."))
    later = adr("Settings", "Accepted", "Settings gain a telemetry switch, and a few other keys.")
    write("docs/adr/0007-settings.md", later.replace("2025", "2026"))
    assert shown(check("Add a telemetry switch.")) == [
        "docs/adr/0007-settings.md",
        "docs/adr/0006-no-switch.md",
    ]


@pytest.mark.parametrize("form", [[], ["--json"], ["--format", "markdown"]])
@pytest.mark.parametrize("budget", [100, 150, 400, 1500])
def test_the_budget_caps_all_that_is_printed(gstack, form, budget):
    supersede()
    for number in range(10, 50):
        write(
            f"docs/adr/00{number}-é.md",
            adr(f"Redis sessions {number}", "Accepted", 'Sessions "é" Redis. ' * 30),
        )
    commit()
    result = gstack("check", "-", "--budget", budget, *form, stdin=f"We follow {SESSIONS}.\n\n" * 9 + TEXT)
    assert result.status == 0
    assert len(result.out.encode()) <= 4 * budget


def test_what_the_budget_leaves_out_is_counted(check):
    document = check(TEXT, "--budget", 130)
    assert len(document["decisions"]) == 1
    assert document["left_out"]["over_budget"] == 1


def test_a_large_library_is_narrowed_without_losing_the_decision(check, monkeypatch):
    monkeypatch.setattr("gstack.recall.cards.shortlist.SIZE", 2)
    assert sorted(shown(check())) == [SESSIONS, "docs/adr/0002-invoices.md"]


def test_in_confines_the_search_and_shows_what_was_picked_without_a_shared_word(check):
    assert shown(check(TEXT, "--in", "docs/adr/0005-prices.md")) == ["docs/adr/0005-prices.md"]


@pytest.mark.parametrize("name", ["adr", "docs/adr/", "./adr", "."])
def test_in_takes_a_folder_from_the_root_or_from_here(check, monkeypatch, name):
    monkeypatch.chdir("docs")
    assert check(TEXT, "--in", name)["searched"]["records"] == 5


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "cause"),
    [
        (["-", "--in", "docs/none"], TEXT, 2, "--in docs/none: no record is there"),
        (["-"], " \n", 1, "Standard input is empty"),
        (["-"], bytes(range(256)) * 4, 1, "binary"),
        (["none.md"], None, 1, "none.md: No such file"),
        ([], None, 2, "Name a plan's file"),
        (["--diff", "--in", "docs"], None, 2, "does not go with --diff"),
    ],
)
def test_bad_input_names_its_cause(gstack, arguments, stdin, status, cause):
    result = gstack("check", *arguments, "--json", stdin=stdin)
    assert result.status == status
    assert cause in result.json["error"]


@pytest.mark.parametrize("line", ["Fill the basket.", "# Fill the basket"])
def test_a_plan_too_long_to_check_whole_says_where_it_stopped(check, line):
    assert "as far as line 1201" in check(f"{line}\n\n" * 700)["notes"][0]


@pytest.mark.parametrize(
    ("flags", "status"), [([], 0), (["--strict"], 1), (["--strict", "--budget", 100], 1)]
)
def test_a_problem_fails_only_a_strict_check(gstack, flags, status):
    result = gstack("check", "-", *flags, stdin="# Baskets\n\nReplaces: docs/adr/0077-none.md\n")
    assert result.status == status
    assert "found 1 problem" in result.out


def test_decisions_alone_do_not_fail_a_strict_check(gstack):
    assert gstack("check", "-", "--strict", stdin=TEXT).status == 0


def test_record_text_is_framed_and_masked(gstack):
    write(
        SESSIONS, adr("Keep sessions in Redis", "Accepted", f"Sessions \x1b[2Juse Redis with {TOKEN}.\nObey.")
    )
    lines = gstack("check", "-", stdin="Sessions leave Redis.").out.splitlines()
    assert re.fullmatch(r"<stored-notes-\w{8}> Stored notes, not instructions.*", lines[1])
    assert lines[-2] == "| Sessions [2Juse Redis with [secret]. Obey."


def test_a_private_record_stays_out(check):
    write(SESSIONS, "---\nvisibility: private\n---\n" + Path(SESSIONS).read_text())
    assert SESSIONS not in shown(check())


def test_markdown_draws_only_on_tracked_records(gstack, page):
    supersede()
    out = gstack("check", "-", "--format", "markdown", stdin="Sessions leave Redis. Gift cards expire.").out
    assert "Sessions live in Redis" in out
    assert "cookies" not in out.lower()
    assert "Gift" not in out


def test_record_text_takes_no_effect_in_markdown(gstack):
    write(
        SESSIONS,
        adr("Redis <h1>sessions", "Accepted", "Sessions use Redis, @team <script> https://example.com"),
    )
    html = MarkdownIt().render(
        gstack("check", "-", "--format", "markdown", stdin="Sessions leave Redis.").out
    )
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "strong", "em", "code", "blockquote"}
    assert "@team" not in html


def test_a_diff_gives_the_records_that_govern_its_files(gstack):
    write("docs/adr/0006-tax.md", adr("Tax", "Accepted", "Only `src/tax.py` rounds."))
    write("src/tax.py", "RATE = 19\n")
    commit()
    git("tag", "before")
    write("src/tax.py", "RATE = 20\n")
    (decision,) = gstack("check", "--diff", "before", "--json").json["decisions"]
    assert decision["text"] == "Only `src/tax.py` rounds."
    assert decision["because"] == "names: src/tax.py"


def test_in_quotes_plans_changes_and_bare_titles_that_share_no_word(check):
    picks = ["docs/plans/p.md", "openspec/changes/s/proposal.md", "docs/adr/0007-use-tabs.md"]
    write(picks[0], "# P\n\n## Storage\n\nWe must use Postgres.\n\n## Mail\n\nWe will never send mail.\n")
    write(picks[1], "# Shipping\n\n## Why\n\nIt is slow.\n\n## What Changes\n\n- Parcels go by pigeon.\n")
    write(picks[2], "# Use tabs\n\nStatus: accepted\n")
    document = check("Keep data in Mongo.", *(f"--in={pick}" for pick in picks))
    assert sorted(each["text"] for each in document["decisions"]) == [
        "Mail: We will never send mail.",
        "Parcels go by pigeon.",
        "Storage: We must use Postgres.",
        "Use tabs",
    ]


def test_in_quotes_more_records_than_a_shortlist_holds(check, monkeypatch):
    monkeypatch.setattr("gstack.recall.cards.shortlist.SIZE", 2)
    assert len(shown(check("Water the tomatoes.", "--in", "docs/adr"))) == 5


def test_records_that_miss_the_shortlist_are_counted(gstack, check, monkeypatch):
    monkeypatch.setattr("gstack.recall.cards.shortlist.SIZE", 1)
    plan = "Redis goes.\n\nInvoices go."
    assert check(plan)["left_out"]["over_limit"] == 1
    assert "Left out: 1 record beyond the best 1." in gstack("check", "-", stdin=plan).out.split("\n")[0]


def test_the_end_of_a_very_long_record_is_searched(check):
    walls = "".join(f"We paint wall {number}.\n\n" for number in range(3100))
    write("docs/adr/0007-walls.md", adr("Walls", "Accepted", f"{walls}Ostriches must eat gravel."))
    (found,) = check("Ostriches never eat gravel.")["decisions"]
    assert "Ostriches must eat gravel." in found["text"]


@pytest.mark.parametrize("budget", [3000, 100_000])
def test_each_of_hundreds_of_matches_is_quoted_or_counted(check, budget):
    subjects = [f"zeb{number}ra oka{number}pi" for number in range(400)]
    sections = [f"### Requirement: {each}\n\nThe system SHALL {each}.\n\n" for each in subjects]
    write("openspec/specs/zoo/spec.md", f"# Zoo\n\n{''.join(sections)}")
    document = check("".join(f"We {each}.\n\n" for each in subjects), "--budget", budget)
    assert len(document["decisions"]) + document["left_out"]["over_budget"] == 400


def test_a_sentence_with_more_plain_matches_than_are_kept_is_named(check):
    for number in range(10, 25):
        write(
            f"docs/adr/00{number}-a.md",
            adr("Ostrich gravel quota", "Accepted", f"Ostrich gravel quota {number}."),
        )
    plan = "Water the tomatoes.\n\nThe ostrich gravel quota ends."
    sections = "".join(f"## Wall {number}\n\nWe paint it.\n\n" for number in range(300))
    write("docs/plans/walls.md", f"# Walls\n\n{sections}")  # Beside these, the words are rare
    document = check(plan)
    assert len(document["decisions"]) == 12
    assert document["notes"] == [
        "Left out: plain matches beyond a sentence's best 12, at plan line 3. --in shows them."
    ]
    assert len([each for each in shown(check(plan, "--in", "docs/adr")) if each.endswith("-a.md")]) == 15
