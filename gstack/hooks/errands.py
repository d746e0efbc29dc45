"""The detached process: it delivers approved plans, and reads records ahead of need."""

import sys
from pathlib import Path

from gstack.api import approved_plans, plan_mode
from gstack.hooks import governed


def run(root: Path) -> None:
    try:
        approved_plans.deliver(root)
    finally:
        governed.prepare(root)
        plan_mode.prepare(root)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
