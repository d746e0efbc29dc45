"""Checking an installation. Nothing here writes, but to the cache of records."""

from collections.abc import Callable, Iterable, Iterator

from gstack.api.doctor import brain, folders, plans, records
from gstack.brain import detect
from gstack.clock import Deadline
from gstack.diagnostic import Diagnostic
from gstack.errors import GstackError
from gstack.install import health as install_health
from gstack.store import health as store_health
from gstack.workspace.workspace import Options, open_workspace


def doctor(options: Options) -> list[Diagnostic]:
    """Return what is right and what is wrong, each fault with the command that mends it."""
    deadline = Deadline(options.timeout)

    def check_workspace() -> Iterator[Diagnostic]:
        with open_workspace("read", options) as workspace:
            yield from brain.check(workspace)
            yield from plans.check(workspace)

    def check_records() -> Iterator[Diagnostic]:
        with open_workspace("read", options, store_optional=True) as workspace:
            yield from records.check(workspace)

    def check_skills() -> Iterable[Diagnostic]:
        return install_health.check(detect.blocks_on(min(deadline.left, detect.PATIENCE)))

    checks: dict[str, Callable[[], Iterable[Diagnostic]]] = {
        "State": check_workspace,
        "Records": check_records,
        "Settings": folders.check_settings,
        "Data": folders.check_data,
        "Store": store_health.check,
        "Skills": check_skills,
    }
    diagnostics: list[Diagnostic] = []
    for subject, check in checks.items():
        for diagnostic in _guarded(subject, check):
            # One fault, such as a relative GSTACK_HOME, may stop several checks.
            if diagnostic.ok or all(diagnostic.detail != earlier.detail for earlier in diagnostics):
                diagnostics.append(diagnostic)
    return diagnostics


def _guarded(subject: str, check: Callable[[], Iterable[Diagnostic]]) -> Iterator[Diagnostic]:
    """Yield a check's diagnostics, and its failure as one more, so that it hides no other check."""
    try:
        yield from check()
    except GstackError as error:
        yield Diagnostic(subject, False, str(error))
    except Exception as error:  # Damaged data can fail in any way
        yield Diagnostic(subject, False, f"The check could not finish: {type(error).__name__}: {error}")
