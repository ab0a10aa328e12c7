#!/usr/bin/env python3
"""Grow a synthetic index to 10^9 symbol occurrences, and compare it with the corpus's index."""

import argparse
import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Command, Table, medians, once, warm
from ratios import BUILD, HIT, MISS

QUESTIONS = (
    ("who-exports", HIT),
    ("who-imports", "malloc"),
    ("who-exports", MISS),
    ("search", "parseSchema"),
)
SHAPES = {
    "a name that each of 20,000 builds has": ["builds_common"],
    "one that half of them have": ["builds_new"],
    "a name that 20,000 packages have": ["copied_open"],
    "`--arch` that none of those matches": ["copied_open", "--arch", "aarch64"],
    "`--python` that none of them matches": ["copied_open", "--python", "3.7"],
    "`--os` that only every package between them matches": ["copied_open", "--os", "macos"],
}
STAGES = ((10**7, 0), (10**8, 0), (10**9, 20 * 10**6))


def grow(*arguments: object) -> tuple[int, float, float]:
    """The next unit, the store's seconds, and the peak memory in MB."""
    command = [str(word) for word in (BUILD / "symdb-grow", *arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        unit, seconds = process.stdout.read().split()
        return int(unit), float(seconds), os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / 1e6


def compare_queries(table: Table, small: Command, large: Command) -> None:
    for words in QUESTIONS:
        ours, theirs = medians([*large, *words], [*small, *words], rounds=3, runs=20)
        table.ratio(f"`{' '.join(words)}`, to the corpus's", ours, theirs, 2, "ms")


def compare_additions(table: Table, large: Command, corpus: Path, empties: Path) -> None:
    """Takes 100 real packages out of the large index, and puts them back one command at a time."""
    packages = random.Random(1).sample(sorted(corpus.glob("conda/*/*.*")), 100)
    once([*large, "remove", *(hashlib.sha256(file.read_bytes()).hexdigest() for file in packages)])
    warm(packages)
    onto = empty = 0.0
    for number, file in enumerate(packages):
        onto += once([*large, "index", "-q", file]).seconds
        fresh = empties / f"real-{number}"
        empty += once([BUILD / "symdb", "--db", fresh, "index", "-q", file]).seconds
    name = "`index` of one real package, mean of 100, to an empty index's"
    table.ratio(name, onto * 10, empty * 10, 3, "ms")


def compare_shapes(table: Table, small: Path, shaped: Path) -> None:
    """On the corpus's index with a registry's many builds and many copies added."""
    shutil.rmtree(shaped, ignore_errors=True)
    shutil.copytree(small, shaped)
    once([BUILD / "symdb-shapes", shaped, "20000"])
    ask: Command = [BUILD / "symdb", "--db", shaped, "who-exports"]
    hit, *times = medians(
        [*ask, HIT], *([*ask, *words] for words in SHAPES.values()), rounds=3, runs=20
    )
    for name, time in zip(SHAPES, times, strict=True):
        table.ratio(f"{name}, to an ordinary hit", time, hit, 3, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the DEST of fetch_corpus.py")
    parser.add_argument("index", type=Path, help="of the conda corpus")
    parser.add_argument("--work", type=Path, default=BUILD / "bench-work")
    parser.add_argument("--shapes", action="store_true", help="only many builds and many copies")
    arguments = parser.parse_args()
    snapshot, index, empties = (
        arguments.work / name for name in ("corpus.symdb", "grown", "empties")
    )
    for folder in (index, empties):
        shutil.rmtree(folder, ignore_errors=True)
    small: Command = [BUILD / "symdb", "--db", arguments.index]
    large: Command = [BUILD / "symdb", "--db", index]
    table = Table()
    compare_shapes(table, arguments.index, arguments.work / "shaped")
    if arguments.shapes:
        return 1 if table.missed else 0
    subprocess.run([*small, "export", snapshot], check=True, stdout=sys.stderr)
    unit, seconds, first_rate = 0, 0.0, 0.0
    for occurrences, names in STAGES:
        unit, spent, peak = grow(snapshot, index, unit, occurrences, names)
        seconds += spent
        stats = json.loads(subprocess.check_output([*large, "stats", "--json"]))
        count = stats["exports"] + stats["imports"]
        size = (
            f"{stats['names']:,} names, {stats['bytes'] / 1e6:,.0f} MB, {stats['sorted_runs']} runs"
        )
        table.row(f"**{count:,} occurrences** (synthetic)", size, "", True)
        rate = seconds / count * 1e9
        first_rate = first_rate or rate
        table.ratio("time per occurrence, to the first stage's", rate, first_rate, 1.5, "ns")
        table.at_most("peak memory, with the generator's", peak, 2000, "MB")
        compare_queries(table, small, large)
    onto, empty = (
        grow(snapshot, folder, unit + 1000, 100, 0, how)[1]
        for folder, how in ((index, "onto"), (empties, "empty"))
    )
    table.ratio(
        "storing one synthetic package, mean of 100, to an empty index's",
        onto * 10,
        empty * 10,
        3,
        "ms",
    )
    compare_additions(table, large, arguments.corpus, empties)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
