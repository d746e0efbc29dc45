"""Setting up: find the brain, install the skills for it, and store the user's choice of brain."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from gstack import config
from gstack.brain import detect
from gstack.brain.address import Trust
from gstack.brain.gbrain import locate
from gstack.errors import GstackError, UsageError
from gstack.install import installer, sites, writable
from gstack.install.placement import NoHostError, Request
from gstack.install.report import Report, left_alone


class Questions(Protocol):
    """What setup asks when somebody is there to answer."""

    def wants_builtin_brain(self) -> bool: ...

    def who_reads(self, brain_label: str) -> str:
        """Return "personal" or "shared"."""


class BrainKind(StrEnum):
    OFF = "off"
    BUILTIN = "builtin"
    NONE_FOUND = "none found"
    UNUSABLE_GBRAIN = "unusable gbrain"
    GBRAIN = "gbrain"


@dataclass(frozen=True)
class BrainSummary:
    kind: BrainKind
    setting: str
    gbrain_state: str | None  # None if the setting rules gbrain out
    blocks: bool  # Whether the skills load and save plans
    label: str = ""  # Of a usable gbrain
    unset_trust_key: str = ""  # The setting that would say who reads that gbrain, while it is unset


@dataclass(frozen=True)
class SetupResult:
    report: Report
    brain: BrainSummary
    diff: list[str]  # Empty unless this was a dry run

    def every_name_is_taken(self) -> bool:
        return not any(site.skills or site.declined for site, _ in self.report.sites)


def setup(
    request: Request, *, brain: str | None = None, dry_run: bool = False, questions: Questions | None = None
) -> SetupResult:
    """Install the skills. `brain` is stored as the setting, unless the request is refused."""
    if brain is None and questions and _is_first_setup_without_gbrain() and questions.wants_builtin_brain():
        brain = "builtin"
    setting = brain or config.get("brain")
    gbrain_state = _detect_gbrain(setting, dry_run)
    blocks = setting == "builtin" or gbrain_state in detect.DETECTED
    report = _install(request, blocks, brain, dry_run)

    kind = _kind_of_brain(setting, gbrain_state, blocks)
    label, unset_trust_key = "", ""
    if kind is BrainKind.GBRAIN:
        address = locate.address(Path.cwd())
        if questions and address.trust() is Trust.UNSET:
            config.put(address.trust_key, questions.who_reads(address.label))
        label = address.label
        unset_trust_key = address.trust_key if address.trust() is Trust.UNSET else ""
    summary = BrainSummary(kind, setting, gbrain_state, blocks, label, unset_trust_key)
    return SetupResult(report, summary, report.diff() if dry_run else [])


def _install(request: Request, blocks: bool, brain: str | None, dry_run: bool) -> Report:
    """Install the skills and store the choice of brain. If the first is refused, say what became of the second."""
    if brain is None or dry_run:
        return installer.setup(request, blocks, dry_run=dry_run)
    try:
        report = installer.setup(request, blocks)
    except NoHostError as error:  # The commands use the brain without any agent
        outcome = _store_brain(brain) or f"The setting brain is now {brain}."
        raise GstackError(f"{error} {outcome}") from error
    except GstackError as error:
        refusal = UsageError if isinstance(error, UsageError) else GstackError
        raise refusal(f"{error} The setting brain was not changed.") from error
    if failure := _store_brain(brain):
        report.other_failures.append(failure)
    return report


def _is_first_setup_without_gbrain() -> bool:
    """Tell whether to offer the built-in brain. It is offered only once, so that a no stands."""
    return config.get("brain") == "auto" and not sites.load().sites and not locate.has_trace(Path.cwd())


def _detect_gbrain(setting: str, dry_run: bool) -> str | None:
    if setting in ("builtin", "off"):
        return None
    return detect.probe() if dry_run else detect.refresh()


def _kind_of_brain(setting: str, gbrain_state: str | None, blocks: bool) -> BrainKind:
    if gbrain_state is None:
        return BrainKind.BUILTIN if blocks else BrainKind.OFF
    if setting == "auto" and not locate.has_trace(Path.cwd()):
        return BrainKind.NONE_FOUND
    return BrainKind.GBRAIN if blocks else BrainKind.UNUSABLE_GBRAIN


def _store_brain(brain: str) -> str:
    """Store the setting. Return nothing, or the sentences that say why the file cannot take it."""
    if config.stored().get("brain") == brain:
        return ""
    cause = "it is read-only"
    if not writable.is_read_only(config.path()):
        try:
            config.put("brain", brain)
            return ""
        except OSError as error:
            cause = writable.cause_of(error)
    return f"{left_alone(config.path(), cause)} Add the line `brain: {brain}` by hand."
