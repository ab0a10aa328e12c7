#!/usr/bin/env python3
"""Measure symdb against its peers on the corpus, on two cores, and print a Markdown table.

Exits 1 if a target is missed. Later parts use the indexes that earlier ones leave in --work.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import environments
import round_trip
import sqlite_peer
from measure import CORES, Command, Table, for_each_file, medians, once, warm

BUILD = Path(__file__).resolve().parents[1] / "build"
HIT = "iJIT_NotifyEvent"
MISS = "_ZN5torch3jit17parseSchemaOrNameERKSs"


@dataclass
class Bench:
    corpus: Path
    work: Path
    table: Table

    def files(self, *patterns: str) -> list[Path]:
        return sorted(f for pattern in patterns for f in self.corpus.glob(pattern))

    def symdb(self, index: str, fresh: bool = False) -> Command:
        if fresh:
            shutil.rmtree(self.work / index, ignore_errors=True)
        return [BUILD / "symdb", "--db", self.work / index]


def zstd_payloads(bench: Bench, packages: list[Path]) -> list[Path]:
    payloads = []
    for package in packages:
        with zipfile.ZipFile(package) as archive:
            (name,) = (name for name in archive.namelist() if name.startswith("pkg-"))
            payloads.append(bench.work / "payloads" / package.parent.name / name)
            if not payloads[-1].exists():
                archive.extract(name, payloads[-1].parent)
    return payloads


def indexing(bench: Bench) -> None:
    for folder, extension, peer, limit in (
        ("conda/*", "conda", ["zstd", "-tq"], 1.0),
        ("conda/*", "tar.bz2", ["bzip2", "-t"], 0.7),
        ("wheels", "whl", ["unzip", "-tq"], 0.4),
        ("foreign", "whl", ["unzip", "-tq"], 0.33),
    ):
        packages = bench.files(f"{folder}/*.{extension}")
        peer_files = zstd_payloads(bench, packages) if extension == "conda" else packages
        warm(packages + peer_files)
        os.sync()
        rounds = []
        for _ in range(3):  # They take turns, and the round with the median ratio counts.
            command = [*bench.symdb(f"only.{extension}", fresh=True), "index", "-q", *packages]
            rounds.append((once(command), once(command), for_each_file(peer, peer_files)))
        first, again, peer_seconds = sorted(rounds, key=lambda one: one[0].seconds / one[2])[1]
        name = f"index the {len(packages)} `{folder}/*.{extension}`"
        bench.table.ratio(f"{name}, to `{' '.join(peer)}`", first.seconds, peer_seconds, limit, "s")
        bench.table.at_most("its peak memory", first.peak_mb, 1000, "MB")
        bench.table.ratio(
            "the same again, to the first run", again.seconds, first.seconds, 0.02, "s"
        )


def build_indexes(bench: Bench) -> None:
    packages = bench.files("conda/*/*.conda", "conda/*/*.tar.bz2")
    once([*bench.symdb("at-once", fresh=True), "index", "-q", *packages])
    random.Random(1).shuffle(packages)
    symdb = bench.symdb("one-by-one", fresh=True)
    for package in packages:
        once([*symdb, "index", "-q", package])


def lookups(bench: Bench) -> None:
    peer = bench.work / "peer.sqlite"
    if not peer.exists():
        sqlite_peer.build(bench.symdb("at-once"), peer)
    for index in ("at-once", "one-by-one"):
        size = sum(file.stat().st_size for file in (bench.work / index).rglob("*"))
        bench.table.at_most(f"size of the conda index, built {index}", size / 1e6, 16, "MB")
        ours, theirs = medians(
            [*bench.symdb(index), "who-exports", HIT], ["sqlite3", peer, sqlite_peer.query(HIT)]
        )
        bench.table.ratio("`who-exports` on it, to `sqlite3`", ours, theirs, 1.2, "ms")
        micro: Command = [BUILD / "symdb-bench", "--benchmark_format=json", bench.work / index]
        results = json.loads(subprocess.check_output([*micro, "--benchmark_filter=Uniform"]))
        exact, related = (result["p99_us"] for result in results["benchmarks"])
        bench.table.at_most("a lookup with it open, 99th percentile", exact, 300, "us")
        bench.table.row("the same with the relatives of a hit", f"{related:.0f} us", "", True)


def queries(bench: Bench) -> None:
    symdb = bench.symdb("at-once")
    others = [("who-exports", MISS), ("history", HIT), ("history", MISS), ("who-imports", "malloc")]
    hit, *times = medians([*symdb, "who-exports", HIT], *([*symdb, *words] for words in others))
    for words, time in zip(others, times, strict=True):
        bench.table.ratio(f"`{' '.join(words)}`, to an exact hit", time, hit, 2, "ms")

    symbols = round_trip.all_names(symdb)
    listing = bench.work / "names.txt"
    listing.write_text("".join(f"{t}\n" for s in symbols for t in dict.fromkeys(s.values())))
    for pattern in ("parseSchema", "TensorImpl::size", "EVP_KDF*"):
        regex = f"^{pattern[:-1]}" if pattern.endswith("*") else pattern
        ours, theirs = medians([*symdb, "search", pattern], ["rg", regex, listing], runs=10)
        bench.table.ratio(f"`search {pattern}`, to ripgrep", ours, theirs, 1, "ms")

    names = [symbol["name"] for symbol in symbols]
    random.Random(1).shuffle(names)
    listing.write_text("\n".join(names))
    peer = statistics.median(
        sqlite_peer.batch_seconds(bench.work / "peer.sqlite", names) for _ in range(3)
    )
    for flags in ("", " --json"):
        batch = f'"$@" who-exports -{flags} <"$0" 2>/dev/null || [ $? = 1 ]'
        seconds = statistics.median(
            once(["sh", "-c", batch, listing, *symdb]).seconds for _ in range(3)
        )
        name = f"names a second of `who-exports -{flags}`, to a prepared SQLite query"
        figure = f"{peer / seconds:.2f} x ({len(names) / seconds:,.0f} / {len(names) / peer:,.0f})"
        bench.table.row(
            name, figure, "" if flags else "0.7 x", bool(flags) or peer / seconds >= 0.7
        )


def compat(bench: Bench) -> None:
    symdb = bench.symdb("at-once")
    matrix = [*symdb, "compat", "pytorch_scatter", "libtorch"]
    hit, grid = medians([*symdb, "who-exports", HIT], matrix, runs=10)
    bench.table.ratio("`compat pytorch_scatter libtorch`, to an exact hit", grid, hit, 10, "ms")


def doctor(bench: Bench) -> None:
    prefix = environments.make("conda-torch", bench.work / "environments")
    libraries = [f for f in prefix.rglob("*.so*") if f.is_file() and not f.is_symlink()]
    warm(libraries)
    peer: Command = ["sh", "-c", 'for f; do ldd -r "$f"; done 2>&1; :', "sh", *libraries]
    ours, theirs = (
        statistics.median(once(command).seconds for _ in range(3))
        for command in ([*bench.symdb("at-once"), "doctor", prefix], peer)
    )
    name = f"`doctor`, to `ldd -r` over {len(libraries)} libraries"
    bench.table.ratio(name, ours, theirs, 0.04, "s")


def peers(bench: Bench) -> None:
    """Who exports a symbol among one environment's libraries, by tools that have no index of it."""
    prefix = environments.make("conda-torch", bench.work / "environments")
    tools = bench.work / "sqlelf"
    if not tools.exists():
        subprocess.run([sys.executable, "-m", "venv", tools], check=True)
        subprocess.run([tools / "bin/pip", "install", "-q", "sqlelf"], check=True)
    libraries = [f for f in (prefix / "lib").glob("libmkl_core.so*") if not f.is_symlink()]
    sql = f"SELECT path FROM elf_symbols WHERE name = '{HIT}' AND exported"
    commands: dict[str, Command] = {
        "`scanelf -s` over the environment's `lib`": [
            "scanelf",
            "-qgs",
            f"^{HIT}$",
            prefix / "lib",
        ],
        "sqlelf over the one library that has it": [tools / "bin/sqlelf", *libraries, "--sql", sql],
    }
    (ours,) = medians([*bench.symdb("at-once"), "who-exports", HIT])
    for name, command in commands.items():
        theirs = min(once(command).seconds for _ in range(2)) * 1000
        bench.table.ratio(f"`who-exports` over the corpus, to {name}", ours, theirs, 1, "ms")


PARTS = {
    "indexing": indexing,
    "build-indexes": build_indexes,
    "lookups": lookups,
    "queries": queries,
    "compat": compat,
    "doctor": doctor,
    "peers": peers,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the DEST of fetch_corpus.py")
    parser.add_argument("--work", type=Path, default=BUILD / "bench-work")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.corpus, arguments.work, Table())
    for part in arguments.only:
        PARTS[part](bench)
    return 1 if bench.table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
