"""What the plugin's launcher and the hook cost together, on the silent events of `benchmarks.hook`.

Run it as `python -m benchmarks.plugin`. It fails if any event takes more than five times an empty Python.
"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from benchmarks import common, hook

ROOT = Path(__file__).parent.parent


def times_python(home: common.Home, event: dict[str, Any]) -> float:
    """Return how many empty Pythons the command in hooks.json takes for an event, as a ratio of medians."""
    (group,) = json.loads((ROOT / "plugin/hooks.json").read_bytes())["hooks"][event["hook_event_name"]]
    command = ("sh", "-c", group["hooks"][0]["command"])
    hook.run_hook(home, command, event)  # The first may have something to say
    costs, empty = [], []
    for _ in range(hook.ROUNDS):
        costs.append(hook.run_hook(home, command, event).seconds)
        empty.append(home.run(sys.executable, "-c", "pass").seconds)
    return statistics.median(costs) / statistics.median(empty)


def main() -> None:
    with common.home() as home:
        hook.fill(home)
        home.env["CLAUDE_PLUGIN_ROOT"] = str(ROOT)
        home.env["CLAUDE_PLUGIN_DATA"] = str(home.cache / "data")
        home.env["PATH"] = f"{Path(common.GSTACK).parent}:{home.env['PATH']}"
        ratios = {name: times_python(home, event) for name, event in hook.events(home).items()}
        if (home.cache / "data/program").read_text().strip() != common.GSTACK:
            raise SystemExit("The launcher did not run this gstack.")
    for name, ratio in ratios.items():
        print(f"{ratio:.1f}  {name}")
    if max(ratios.values()) > hook.LIMIT:
        raise SystemExit(f"An event took more than {hook.LIMIT} times as long as an empty Python.")


if __name__ == "__main__":
    main()
