"""A fork without a banner gets the result that --from gives, or the user is asked."""

import shlex

import pytest

from benchmarks import bases
from gstack.install.forks.history import open_history
from gstack.install.forks.repository import open_repository
from test.install.forks.conftest import BREW, BREW_2, WASH, bannered, mine, snapshot, write

STORE = "## Store\n\nKeep the leaves in a tin, away from the light.\n\n"
STEEP = "## Steep\n\nWarm the pot first, and use one spoon for each cup.\n\n"
WITH_STORE = BREW.replace("## Serve", f"{STORE}## Serve")
NEWEST = WITH_STORE.replace("offer milk", "offer lemon")
WASH_2 = WASH.replace("Rinse every cup in hot water", "Soak all the mugs in soapy water")


def without_store(text):
    return text.replace(STORE, "")


def run_command(gstack, command):
    return gstack(*shlex.split(command)[1:])


@pytest.fixture
def section_added(upstream):
    """0.11.0 adds a section to one skill and rewrites the other. 0.12.0 changes another line."""
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE, "skills/wash/SKILL.md": WASH_2}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": NEWEST}, "0.12.0")


@pytest.mark.parametrize(
    "text", [BREW, mine(BREW), BREW.replace("\n", "\r\n")], ids=["bare", "edited", "CRLF"]
)
def test_an_old_copy_and_a_newer_one_less_its_new_section_look_alike_so_it_asks(forks, section_added, text):
    forks.put(text)
    before = snapshot(forks.path)
    result = forks.run("--write")
    assert result.status == 1
    assert "1 waiting for --from" in result.err
    assert "| ## Store" in result.out
    assert snapshot(forks.path) == before
    assert forks.run("--check").status == 1


@pytest.mark.parametrize(("version", "expected"), [("0.10.0", NEWEST), ("0.11.0", without_store(NEWEST))])
def test_each_offered_command_answers_for_good_and_for_that_fork_alone(
    forks, section_added, gstack, version, expected
):
    forks.put(BREW)
    # Siblings that disagree with each other cannot date it.
    forks.put(WASH, "rinse/SKILL.md")
    forks.put(WASH_2, "soak/SKILL.md")
    commands = {choice["from"]: choice["command"] for choice in forks.one()["choices"]}
    assert list(commands) == ["0.10.0", "0.11.0"]
    assert run_command(gstack, commands[version]).status == 0
    assert forks.text() == bannered(expected, "v0.12.0")
    assert forks.text("rinse/SKILL.md") == WASH
    assert forks.one()["status"] == "current"


def test_a_choice_names_the_releases_that_share_its_text(forks, upstream):
    upstream.commit({}, "0.10.5")
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE}, "0.11.0")
    forks.put(BREW)
    shown = forks.run().out
    assert "As a copy of 0.10.0 to 0.10.5," in shown
    assert "As a copy of 0.11.0," in shown


def test_a_section_that_upstream_dropped_later_does_not_hide_what_came_with_that(forks, upstream):
    moved = BREW.replace(STEEP, "").replace("offer milk.\n", "offer milk.\n\nOne spoon makes one cup.\n")
    upstream.commit({"skills/brew/SKILL.md": moved}, "0.11.0")
    forks.put(BREW.replace(STEEP, ""))
    assert forks.one("--write")["status"] == "unsure"


@pytest.mark.parametrize(
    ("sibling", "order"), [(WASH, ["0.10.0", "0.11.0"]), (WASH_2, ["0.11.0", "0.10.0"])], ids=["old", "new"]
)
def test_the_skills_beside_it_only_suggest_the_answer(forks, section_added, sibling, order):
    forks.put(BREW)
    forks.put(sibling, "wash/SKILL.md")
    assert f"As a copy of {order[0]} (likely, going by the skills beside it)" in forks.run().out
    fork = forks.one("--write")
    assert snapshot(forks.path / "brew") == {"SKILL.md": BREW.encode()}
    assert [choice["from"] for choice in fork["choices"]] == order
    assert [choice["likely"] for choice in fork["choices"]] == [True, False]


@pytest.mark.parametrize("sibling", [bannered(WASH, "v0.10.0"), bannered(WASH_2, "v0.11.0")])
def test_a_siblings_banner_has_no_say_as_it_may_have_been_raised(forks, section_added, sibling):
    forks.put(BREW)
    forks.put(sibling, "wash/SKILL.md")
    assert [choice["likely"] for choice in forks.one()["choices"]] == [False, False]


@pytest.mark.parametrize(
    ("sibling", "expected"), [(WASH, NEWEST), (WASH_2, without_store(NEWEST))], ids=["old", "new"]
)
def test_one_command_answers_for_the_folder_after_the_siblings_have_moved_on(
    forks, section_added, gstack, sibling, expected
):
    names = [f"brew-{number}/SKILL.md" for number in range(3)]
    write(forks.path, dict.fromkeys(names, BREW) | {"wash/SKILL.md": sibling})
    forks.put(bannered(BREW, "v0.10.0"), "dated/SKILL.md")
    (command,) = forks.run("--json").json["answers"]
    assert f"each of the 3 forks that wait for --from:\n  {command}\n" in forks.run("--write").out
    assert run_command(gstack, command).status == 0
    assert [forks.text(name) for name in names] == [bannered(expected, "v0.12.0")] * 3
    assert forks.text("dated/SKILL.md") == bannered(NEWEST, "v0.12.0")
    assert forks.run("--check").status == 0


def test_forks_that_share_no_moment_get_a_command_each(forks, upstream, section_added, gstack):
    upstream.commit({"skills/wash/SKILL.md": f"{WASH_2}\n{STORE}"}, "0.13.0")
    write(forks.path, {"brew/SKILL.md": BREW, "wash/SKILL.md": WASH_2, "rinse/SKILL.md": WASH})
    first, second = forks.run("--write", "--json").json["answers"]
    assert first.endswith("--only brew --from v0.10.0 --write")
    assert second.endswith("--only wash --from v0.11.0 --write")


def test_a_clash_after_an_answer_for_the_folder_is_finished_for_that_fork_alone(
    forks, upstream, section_added, gstack
):
    upstream.commit({"skills/brew/SKILL.md": NEWEST.replace("fresh", "cold")}, "0.13.0")
    write(forks.path, {"brew/SKILL.md": BREW.replace("fresh", "rain"), "cuppa/SKILL.md": BREW})
    (command,) = forks.run("--json").json["answers"]
    finish = run_command(gstack, f"{command} --json").json["forks"][0]["finish"]
    edited_since = without_store(forks.text("cuppa/SKILL.md"))
    settled = bannered(NEWEST.replace("fresh", "cold rain"), "v0.13.0")
    write(forks.path, {"brew/SKILL.md.merge": settled, "cuppa/SKILL.md": edited_since})
    assert run_command(gstack, finish).status == 0
    assert forks.text() == settled
    assert forks.text("cuppa/SKILL.md") == edited_since


def test_an_answer_that_led_to_a_clash_is_not_asked_for_again(forks, upstream, section_added):
    upstream.commit({"skills/brew/SKILL.md": NEWEST.replace("fresh", "cold")}, "0.13.0")
    forks.put(BREW.replace("fresh", "rain"))
    assert forks.one("--from", "0.11.0", "--write")["status"] == "conflict"
    settled = bannered(without_store(NEWEST).replace("fresh", "cold rain"), "v0.13.0")
    forks.put(settled, "brew/SKILL.md.merge")
    assert forks.run("--write").status == 0
    assert forks.text() == settled


@pytest.mark.parametrize("text", [BREW, f"{BREW}\nSee tips.md.\n"], ids=["unnamed", "named in a new line"])
@pytest.mark.parametrize(("answer", "gets_it"), [(0, True), (1, False)])
def test_it_asks_whether_a_file_was_deleted_or_never_copied(forks, upstream, gstack, text, answer, gets_it):
    upstream.commit({"skills/brew/SKILL.md": text, "skills/brew/tips.md": "Tips\n"}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": text.replace("fresh", "cold")}, "0.12.0")
    forks.put(BREW)
    choices = forks.one("--write")["choices"]
    assert snapshot(forks.path / "brew") == {"SKILL.md": BREW.encode()}
    assert ["(the file tips.md)" in choice["differs"] for choice in choices] == [True, False]
    assert run_command(gstack, choices[answer]["command"]).status == 0
    assert (forks.path / "brew/tips.md").exists() == gets_it
    assert forks.run("--check").status == 0


def test_a_question_offers_the_unlikely_bases_too(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": f"{WITH_STORE}\nSip it slowly.\n"}, "0.12.0")
    forks.put(BREW)
    assert [choice["from"] for choice in forks.one()["choices"]] == ["0.10.0", "0.11.0", "0.12.0"]


def test_a_file_that_came_with_a_change_that_the_fork_lacks_is_added_unasked(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2, "skills/brew/tips.md": "Tips\n"}, "0.11.0")
    forks.put(mine(BREW))
    assert forks.run("--write").status == 0
    assert forks.text("brew/tips.md") == "Tips\n"


def test_it_asks_rather_than_pass_over_an_older_base(forks, upstream):
    shorter = BREW.replace("1. Fill the kettle with fresh water\n", "").replace(STEEP, "## Steep\n\n")
    upstream.commit({"skills/brew/SKILL.md": f"{shorter}\nBiscuits go well with it.\n"}, "0.11.0")
    forks.put(shorter)
    assert forks.one("--write")["status"] == "unsure"


def test_its_own_other_files_rule_out_a_newer_base(forks, upstream):
    upstream.commit({"skills/brew/tin.png": b"\0tin"}, "0.10.5")
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE, "skills/brew/tin.png": b"\0jar"}, "0.11.0")
    write(forks.path / "brew", {"SKILL.md": BREW, "tin.png": b"\0tin"})
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(WITH_STORE, "v0.11.0")


def test_a_newer_file_may_have_been_fetched_alone_so_it_only_suggests_the_answer(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE, "skills/brew/tin.png": b"\0tin"}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": NEWEST}, "0.12.0")
    write(forks.path / "brew", {"SKILL.md": BREW, "tin.png": b"\0tin"})
    assert [choice["from"] for choice in forks.one("--write")["choices"]] == ["0.11.0", "0.10.0"]


def test_it_does_not_ask_where_the_bases_agree(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    forks.put(mine(BREW))
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(mine(BREW_2), "v0.12.0")


def test_a_few_added_lines_are_brought_in_with_a_note_unless_siblings_say_they_were_deleted(forks, upstream):
    longer = f"{BREW}\nBiscuits go well with it.\n"
    upstream.commit({"skills/brew/SKILL.md": longer, "skills/wash/SKILL.md": WASH_2}, "0.11.0")
    forks.put(BREW)
    fork = forks.one()
    assert fork["status"] == "behind"
    assert "--from v0.11.0" in fork["notes"][0]
    forks.put(WASH_2, "wash/SKILL.md")
    assert forks.one()["status"] == "unsure"


LONG_RUN = [line for number in range(6) for line in (f"## Cup {number}", f"Fill cup {number}.")]
ADDITIONS = {
    "a run of sections": (BREW + "".join(f"\n{line}\n" for line in LONG_RUN), LONG_RUN),
    "lines in three places": (
        BREW.replace("make tea\n", "make tea\n  - thirsty\n").replace("## Serve", "Wait.\n\n## Serve")
        + "\nSip.\n",
        ["  - thirsty", "Wait.", "Sip."],
    ),
}


@pytest.mark.parametrize("name", ADDITIONS)
def test_the_report_shows_every_line_that_the_user_may_have_deleted(forks, upstream, gstack, name):
    longer, added = ADDITIONS[name]
    upstream.commit({"skills/brew/SKILL.md": longer}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": longer.replace("fresh", "cold")}, "0.12.0")
    forks.put(mine(BREW))
    assert forks.one()["brought_in"] == added
    shown = forks.run("--write").out
    assert "".join(f"    | {line.strip()}\n" for line in added) in shown
    assert forks.text() == bannered(mine(longer).replace("fresh", "cold"), "v0.12.0")
    gstack("upgrade", forks.path, "--undo")
    assert run_command(gstack, shown.split("undo this upgrade, and run: ")[1].split("\n")[0]).status == 0
    assert forks.text() == bannered(mine(BREW).replace("fresh", "cold"), "v0.12.0")


def test_lines_deleted_from_another_file_are_shown_under_a_banner_and_stay_out_under_a_record(
    forks, upstream
):
    longer, added = ADDITIONS["lines in three places"]
    upstream.commit({"skills/brew/tips.md": BREW}, "0.11.0")
    upstream.commit({"skills/brew/tips.md": longer}, "0.12.0")
    write(forks.path / "brew", {"SKILL.md": bannered(BREW, "v0.12.0"), "tips.md": BREW})
    assert forks.one("--write")["brought_in"] == added
    forks.put(BREW, "brew/tips.md")
    assert forks.one()["status"] == "current"


def test_subsections_and_comments_in_code_belong_to_their_section(forks, upstream):
    parts = "### Tins\n\n```sh\n# Open\n# Shut\n```\n\n### Jars\n\nGlass lets the light in.\n\n"
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE.replace(STORE, STORE + parts)}, "0.11.0")
    forks.put(BREW)
    assert forks.one()["status"] == "unsure"


def test_a_line_without_words_tells_revisions_apart(forks, upstream):
    for version, fence in (("0.11.0", "```"), ("0.12.0", "````")):
        upstream.commit({"skills/brew/SKILL.md": f"{BREW}\n{fence}\ntimer\n{fence}\n"}, version)
    forks.put(f"{BREW}\ntimer\n````\n")
    assert forks.one()["from"] == "0.12.0"


def test_a_shared_file_is_asked_about_too(forks, upstream, gstack):
    upstream.commit({"skills/rules.md": BREW}, "0.11.0")
    upstream.commit({"skills/rules.md": WITH_STORE}, "0.12.0")
    write(forks.path, {"wash/SKILL.md": WASH, "rules.md": BREW})
    _, deleted_by_user = forks.one(name="rules.md")["choices"]
    assert run_command(gstack, deleted_by_user["command"]).status == 0
    assert forks.text("rules.md") == BREW
    assert forks.run("--check").status == 0


@pytest.fixture
def section_added_to_tips(forks, upstream):
    upstream.commit({"skills/brew/tips.md": BREW}, "0.11.0")
    upstream.commit({"skills/brew/tips.md": WITH_STORE}, "0.12.0")
    upstream.commit({"skills/brew/tips.md": NEWEST}, "0.13.0")
    write(forks.path / "brew", {"SKILL.md": BREW, "tips.md": BREW})


def test_a_skills_other_file_is_asked_about_too(forks, section_added_to_tips):
    assert forks.one()["status"] == "unsure"
    forks.run("--from", "0.12.0", "--write")
    assert forks.text("brew/tips.md") == without_store(NEWEST)


def test_a_section_deleted_from_another_file_after_an_upgrade_stays_deleted(forks, section_added_to_tips):
    forks.run("--from", "0.11.0", "--to", "0.12.0", "--write")
    assert forks.text("brew/tips.md") == WITH_STORE
    forks.put(BREW, "brew/tips.md")
    forks.run("--write")
    assert forks.text("brew/tips.md") == without_store(NEWEST)


def test_a_banner_means_the_released_text_if_that_fits(forks, upstream):
    moved = BREW.replace(STEEP, "").replace("offer milk.\n", "offer milk.\n\nOne spoon makes one cup.\n")
    upstream.commit({"skills/brew/SKILL.md": moved})
    forks.put(bannered(BREW.replace(STEEP, ""), "v0.10.0"))
    forks.run("--write")
    assert forks.text() == bannered(moved, "v0.10.0")


def test_only_names_a_fork_that_is_there(forks):
    forks.put(BREW)
    result = forks.run("--only", "brwe")
    assert result.status == 2
    assert "Did you mean 'brew'?" in result.err


@pytest.mark.parametrize("edit", bases.EDITS)
def test_no_kind_of_edit_silently_gives_another_result_than_from(upstream, section_added, edit):
    upstream.commit({"skills/brew/tips.md": "Tips\n"}, "0.12.5")
    reworded = NEWEST.replace("in a tin", "in a jar")
    upstream.commit({"skills/brew/SKILL.md": reworded}, "0.13.0")
    upstream.commit({"skills/brew/SKILL.md": reworded.replace(STEEP, "") + "\nSip it slowly.\n"}, "0.14.0")
    with open_repository(str(upstream.path)) as repository:
        counts = bases.measure(open_history(repository, None)[0], [edit], releases=5, sample=0)
    for verdicts in counts.values():
        assert verdicts[bases.Verdict.WRONG] == 0
    assert counts[f"{edit}, alone"][bases.Verdict.SAME] > 0
