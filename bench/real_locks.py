#!/usr/bin/env python3
"""Compare the packages that `check` judges with those that a real project's tool would install.

Give it lock files within checkouts of public projects. uv, poetry, pdm and pixi must be on PATH.
Each tool only makes a dry run, for this Python. Exits 1 if any set differs.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON = Path(sys.executable).resolve()
VERSION = "{}.{}.{}".format(*sys.version_info)
# By lock: the dry run, and the pattern of a name and a version in what it prints.
DRY_RUNS = {
    "uv.lock": (
        "uv sync --frozen --dry-run --active --no-install-workspace",
        r"^ \+ ([\w.-]+)(?:==(\S+)| @)",
    ),
    "poetry.lock": (
        "poetry install --dry-run --no-root",
        r"Installing ([\w.-]+) \(([^ )]+)[^:\n]*$",
    ),
    "pdm.lock": ("pdm sync --dry-run --no-self", r"^  - ([\w.-]+)\S* (\S+)"),
    "pixi.lock": ("pixi list --frozen --no-install --fields name,version", r"^([\w.-]+) +(\d\S*)"),
}


def normalised(name: str, version: str | None) -> tuple[str, str]:
    return re.sub(r"[-_.]+", "-", name.lower()), version or ""


def by_tool(lock: Path) -> set[tuple[str, str]]:
    command, pattern = DRY_RUNS[lock.name]
    with tempfile.TemporaryDirectory() as venv:
        subprocess.run([PYTHON, "-m", "venv", "--without-pip", venv], check=True)
        variables = os.environ | {"VIRTUAL_ENV": venv, "UV_PYTHON": str(PYTHON), "NO_COLOR": "1"}
        result = subprocess.run(
            command.split(), cwd=lock.parent, env=variables, capture_output=True, text=True
        )
    if result.returncode != 0:
        sys.exit(f"{lock}: {result.stdout}{result.stderr}")
    found = re.findall(pattern, result.stdout + result.stderr, re.MULTILINE)
    return {normalised(name, version) for name, version in found}


def by_symdb(symdb: Path, lock: Path) -> set[tuple[str, str]]:
    python = [] if lock.name == "pixi.lock" else ["--python", VERSION]
    result = subprocess.run([symdb, "check", lock, "--json", *python], capture_output=True)
    reply = json.loads(result.stdout)
    if "locked" not in reply:
        sys.exit(f"{lock}: {reply['error']['message']}")
    return {normalised(one["package"], one["version"]) for one in reply["locked"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locks", type=Path, nargs="+")
    parser.add_argument("--symdb", type=Path, default=Path("build/symdb"))
    arguments = parser.parse_args()
    differing = 0
    for lock in arguments.locks:
        installed, judged = by_tool(lock), by_symdb(arguments.symdb, lock)
        # uv gives no version for a package from a repository.
        judged = {(name, "" if (name, "") in installed else version) for name, version in judged}
        differing += installed != judged
        print(f"{lock}: {len(installed & judged)} agree", end="")
        print(
            f"; only the tool's: {installed - judged}; only symdb's: {judged - installed}"
            if installed != judged
            else ""
        )
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
