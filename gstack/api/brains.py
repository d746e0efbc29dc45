"""Naming the current brain, and looking for gbrain again."""

from pathlib import Path
from typing import NamedTuple

from gstack.brain import destination, detect
from gstack.brain.address import Address
from gstack.install import installer
from gstack.install.report import Row


class Refreshed(NamedTuple):
    gbrain_state: str
    blocks: bool  # Whether the skills now load and save plans
    installed: list[Row]  # A row for each folder, then one for each problem
    failures: list[str]


def current() -> Address:
    """Return the brain that the settings lead to. With the brain off, that is the built-in one."""
    return destination.choose(Path.cwd()) or destination.builtin()


def refresh(timeout: float) -> Refreshed:
    """Detect gbrain again, and render the installed skills for what was found."""
    state = detect.refresh(min(timeout, detect.PATIENCE))
    blocks = detect.blocks_on()
    report = installer.refresh(blocks)
    return Refreshed(state, blocks, report.rows() + report.problem_rows(), report.failures())
