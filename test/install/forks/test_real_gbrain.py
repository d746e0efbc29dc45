"""Against gbrain's own history. GBRAIN_CHECKOUT names a clone of it."""

import re
import shlex
from pathlib import Path

import pytest

from benchmarks import merges
from gstack.install.forks import wording
from gstack.install.forks.history import open_history
from gstack.install.forks.repository import open_repository
from test.conftest import USER_ENVIRONMENT, git
from test.install.forks.conftest import write

pytestmark = pytest.mark.periodic

# Where gbrain's guide says to paste a block: the block's first words, and the heading that is to follow it.
GUIDE = {
    "brain-ops": ("### Phase 2.5", "### Phase 3"),
    "meeting-ingestion": ("**Note (v0.12.0):** Once", "### Phase 4"),
    "signal-detector": ("**Auto-link", "### Phase 3"),
    "enrich": ("**Note (v0.12.0):** Links", "## Bulk"),
}


@pytest.fixture
def history():
    checkout = USER_ENVIRONMENT.get("GBRAIN_CHECKOUT")
    if not checkout:
        pytest.skip("GBRAIN_CHECKOUT does not name a clone of gbrain")
    with open_repository(checkout) as repository:
        yield open_history(repository, None)[0]


def test_versions_resolve_to_their_commits(history):
    commits = {"0.10.0": "e5a9f0126", "0.12.0": "81b3f7afa", "0.12.2": "c0b621923", "0.16.0": "0e9f8814a"}
    assert {version: history.commits[history.require(version)][:9] for version in commits} == commits


def test_four_edited_forks_keep_every_edit_and_gain_every_upstream_line(history):
    assert merges.upgrade_four(history)[1] == []


def test_no_clean_merge_of_seeded_forks_loses_anything(history):
    assert merges.measure(history, len(history.commits) - 1, merges.THREE, 2)[1] == []


def test_unedited_skills_without_banners_become_the_newest_with_one_answer(history, gstack):
    olds, news = (merges.skills_at(history, m) for m in (history.require("0.10.0"), len(history.commits) - 1))
    write(Path(), {f"{name}/SKILL.md": text for name, text in olds.items()})
    report = gstack("upgrade", ".", "--upstream", history.repository.folder, "--write", "--json").json
    (answer,) = report["answers"]
    assert gstack(*shlex.split(answer)[1:]).status == 0
    for name, old in olds.items():
        text = Path(name, "SKILL.md").read_text()
        assert re.sub(r"# Based on gbrain v.*\n", "", text) == news.get(name, old)


@pytest.mark.parametrize("banner", ["", "# Based on gbrain v0.10.0\n", "# Based on gbrain v0.12.0\n"])
def test_forks_upgraded_from_the_guide_double_nothing_and_miss_nothing_unreported(history, gstack, banner):
    guide = git("show", "HEAD:docs/UPGRADING_DOWNSTREAM_AGENTS.md", cwd=history.repository.folder)
    olds, news = (merges.skills_at(history, history.require(version)) for version in ("0.10.0", "0.12.0"))
    blocks = {
        name: guide[guide.index(f"\n{start}") + 1 :].split("```")[0] for name, (start, _) in GUIDE.items()
    }
    for name, (_, heading) in GUIDE.items():
        write(Path(name), {"SKILL.md": banner + olds[name].replace(heading, f"{blocks[name]}\n{heading}", 1)})
    result = gstack(
        "upgrade", ".", "--upstream", history.repository.folder, "--to", "0.12.0", "--write", "--json"
    )
    assert len(result.json["forks"]) == 4
    for fork in result.json["forks"]:
        text = Path(fork["path"]).read_text()
        assert fork["status"] != "conflict"
        assert text.count(blocks[fork["name"]].splitlines()[2]) == 1
        # The guide's blocks reword some of the released lines, and those are not reported as lacking.
        absent = set(news[fork["name"]].splitlines()) - set(text.splitlines())
        assert set(fork["missing_lines"]) <= absent
        for line in absent - set(fork["missing_lines"]):
            assert wording.share_kept(blocks[fork["name"]], line) > 0
