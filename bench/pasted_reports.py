#!/usr/bin/env python3
"""Scores `explain` on a folder of pasted errors, by whether its first cause is the labelled one.

The folder has a labels.tsv whose lines start with a file's name, its system and its cause.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from measure import Table

SYMDB = Path(__file__).parents[1] / "build/symdb"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    scores = defaultdict(list)
    for line in (folder / "labels.tsv").read_text().splitlines():
        name, system, cause, *_ = line.split("\t")
        command: list[str | Path] = [SYMDB, "--db", "@builtin", "explain", folder / name, "--json"]
        findings = json.loads(subprocess.run(command, capture_output=True).stdout)["findings"]
        said = [f"{one['cause']} ({one['confidence']})" for one in findings]
        is_first = bool(findings) and findings[0]["cause"] == cause
        if not is_first:
            print(f"{name} is {cause}, and explain says {said}", file=sys.stderr)
        scores[system].append(is_first)
        scores["all"].append(is_first)
    table = Table()
    for title, rights in sorted(scores.items()):
        table.share(f"{title}: the right cause is first", rights, 0.75)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
