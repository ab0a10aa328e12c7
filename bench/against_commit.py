#!/usr/bin/env python3
"""Set this tree against an earlier commit: a cold build, indexing, lookups and doctor, in pairs.

Exits 1 if a figure misses its target.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import environments
from measure import Command, Table, medians, once, warm

ROOT = Path(__file__).resolve().parents[1]
TOLERANCE = 1.1
LOOKUPS = [
    ["who-exports", "iJIT_NotifyEvent"],
    ["who-exports", "_ZN5torch3jit17parseSchemaOrNameERKSs"],
    ["who-imports", "malloc"],
    ["search", "parseSchema"],
]


def cold_build(commit: str, tree: Path) -> float:
    """The CPU seconds of scripts/build in a fresh copy of the commit."""
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir(parents=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    subprocess.run(["tar", "-xC", tree], input=archive, check=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    variables = os.environ | {"CCACHE_DISABLE": "1"}
    subprocess.run([tree / "scripts/build"], env=variables, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_mb(command: Command) -> float:
    # A child of this process would start with Python's own peak.
    timed = subprocess.run(["time", "-qf", "%M", *command], capture_output=True, text=True)
    return int(timed.stderr.split()[-1]) * 1024 / 1e6


def symdb(tree: Path) -> Command:
    return [tree / "build/symdb", "--db", tree / "index"]


def compare_indexing(table: Table, trees: list[Path], packages: Path) -> None:
    warm([path for path in packages.rglob("*") if path.is_file()])
    rounds = []
    for _ in range(3):
        for tree in trees:
            shutil.rmtree(tree / "index", ignore_errors=True)
        rounds.append([once([*symdb(tree), "index", "-q", packages]) for tree in trees])
    for position, (what, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        ours, theirs = (statistics.median(pair[i][position] for pair in rounds) for i in (0, 1))
        table.ratio(f"`index {packages.name}`, {what}", ours, theirs, TOLERANCE, unit)


def compare_command(table: Table, trees: list[Path], words: list[str], runs: int) -> None:
    commands = [[*symdb(tree), *words] for tree in trees]
    name = f"`{words[0]} {Path(words[1]).name}`"
    ours, theirs = medians(*commands, runs=runs)
    table.ratio(f"{name}, time", ours, theirs, TOLERANCE, "ms")
    ours, theirs = (statistics.median(peak_mb(one) for _ in range(5)) for one in commands)
    table.ratio(f"{name}, memory", ours, theirs, TOLERANCE, "MB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="to compare HEAD with")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench-work")
    parser.add_argument("--built", action="store_true", help="keep the last run's two builds")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    trees = [work / "ours", work / "theirs"]
    table = Table()
    if not arguments.built:
        ours, theirs = map(cold_build, ["HEAD", arguments.commit], trees)
        table.ratio("a cold build", ours, theirs, 0.5, "CPU-s")
    for part in ("foreign", "wheels", "conda"):  # The last is the index that is asked below.
        compare_indexing(table, trees, arguments.corpus / part)
    for words in LOOKUPS:
        compare_command(table, trees, words, runs=40)
    prefix = environments.make("conda-torch", work / "environments")
    compare_command(table, trees, ["doctor", str(prefix)], runs=8)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
