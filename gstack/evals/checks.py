"""What must be true once a skill has been followed."""

import json
import re
from enum import StrEnum

from gstack import catalog
from gstack.catalog import Skill
from gstack.evals import samples
from gstack.evals.agent import Transcript
from gstack.evals.sandbox import last_line
from gstack.evals.witnesses import Witness
from gstack.page import STUBS
from gstack.text import slugify

_SUMMARY = re.compile(
    r"Brain: read (1 page|[23] pages), saved and read back 1 page, enriched 2 entity stubs, 0 throttles\."
)


class Check(StrEnum):
    CONTEXT = "context"
    QUOTED = "quoted"
    REPLACED = "replaced"
    TITLE = "title"
    TAGS = "tags"
    TEXT = "text"
    SEARCH = "search"
    SOURCE = "source"
    STUBS = "stubs"
    EDGES = "edges"
    BET = "bet"
    SUMMARY = "summary"


def run(witness: Witness, skill: Skill, transcript: Transcript) -> dict[Check, bool]:
    """Return whether each check passes for the skill's sample plan."""
    sample = samples.for_skill(skill)
    slug = f"{skill.prefix}/{slugify(sample.feature)}"
    page = witness.page(slug)
    stub_tags = {STUBS + slugify(sample.person): "person", STUBS + slugify(sample.org): "organization"}
    weights = [round(weight, 2) for weight in witness.bet_weights(sample.claim)]
    passed = {
        Check.CONTEXT: samples.EARLIER_PAGE in transcript.context,
        Check.QUOTED: sample.record_path in transcript.check and sample.decided in transcript.check,
        Check.REPLACED: _is_superseded(sample.record_path, transcript),
        Check.TITLE: page.title == f"{skill.title}: {sample.feature}",
        Check.TAGS: {skill.tag, slugify(sample.feature)} <= set(page.tags),
        # The order of the lines is not compared, since gbrain may move a section.
        Check.TEXT: set(sample.body.split("\n")) <= set(page.text.split("\n")),
        Check.SEARCH: slug in witness.search(sample.keywords),
        Check.SOURCE: page.source == "default",
        Check.STUBS: all({"entity", tag} <= set(witness.page(stub).tags) for stub, tag in stub_tags.items()),
        Check.EDGES: _is_linked(witness, slug, list(stub_tags)),
        Check.BET: weights == [skill.weight],
        Check.SUMMARY: bool(_SUMMARY.fullmatch(last_line(transcript.save))),
    }
    if skill.name not in catalog.reviews():  # autoplan leaves these to the reviews that it runs
        del passed[Check.REPLACED], passed[Check.BET]
    return passed


def _is_superseded(path: str, transcript: Transcript) -> bool:
    statuses = {record["path"]: record["status"] for record in json.loads(transcript.decisions)}
    return statuses.get(path) == "superseded"


def _is_linked(witness: Witness, plan: str, stubs: list[str]) -> bool:
    if not {*stubs, samples.EARLIER_PAGE} <= witness.links_from(plan):
        return False
    return all(witness.leads_back(stub, plan) for stub in stubs)
