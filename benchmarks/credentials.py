"""Count the Markdown files of a folder that would be held for a credential.

    python -m benchmarks.credentials DIR

In a folder without credentials, each hold is a false one. The places are listed, never the values.
"""

import argparse
import statistics
import time
from pathlib import Path

from gstack import secrets


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the Markdown files that would be held.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    files = sorted(file for file in folder.rglob("*.md") if file.is_file())
    if not files:
        parser.error(f"{folder} has no Markdown files")
    held = 0
    seconds = []
    for file in files:
        text = file.read_text("utf-8", errors="replace")
        start = time.process_time()
        findings = secrets.scan(text)
        seconds.append(time.process_time() - start)
        held += bool(findings)
        for finding in findings:
            print(f"{file.relative_to(folder)}:{finding.line}: {finding.kind}")
    median = statistics.median(seconds) * 1000
    print(f"Held {held} of {len(files)} files. The median scan took {median:.1f} ms of CPU time.")


if __name__ == "__main__":
    main()
