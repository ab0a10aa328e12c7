#!/usr/bin/env python3
"""The slowest questions: seeded ones of every kind on the built-in index, as people put them.

Each figure is CPU time from process start to exit, and is set against that of one plain hit.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import sqlite_peer
from measure import Table

SYMDB = [str(Path(__file__).parents[1] / "build/symdb"), "--db", "@builtin"]
HIT = ["who-exports", "iJIT_NotifyEvent"]
X86 = ["--os", "linux", "--arch", "x86_64"]
SERVERS_LIMIT_MS = 2000
IMPORTERS = ["torchvision", "torchaudio", "xformers", "pyqt6", "pyarrow", "libgdal-core", "h5py"]
BROKEN_AND_HEALTHY = [
    ("torch==2.4.0 torchtext==0.18.0", "torch==2.3.1 torchtext==0.18.0"),
    ("torch==2.5.1 torchaudio==2.6.0", "torch==2.6.0 torchaudio==2.6.0"),
    ("numpy==2.0.2 pandas==1.5.3", "numpy==1.26.4 pandas==1.5.3"),
    ("pyqt6==6.4.2 pyqt6-qt6==6.8.2", "pyqt6==6.4.2 pyqt6-qt6==6.4.3"),
]
# A plug-in, and the releases of its host with which it fails and loads.
BROKEN_ENVIRONMENTS = [
    ("torchaudio==2.6.0", "torch", "2.5.1", "2.6.0"),
    ("tensorflow-text==2.18.1", "tensorflow-cpu", "2.19.0", "2.18.1"),
]


class Usage(NamedTuple):
    cpu_ms: float
    wall_ms: float


def usage_of(words: list[str], program: list[str] = SYMDB) -> Usage:
    start = os.times().elapsed
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*program, *words], stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if not os.WIFEXITED(status):
        raise RuntimeError(f"{words} was killed")
    wall_ms = (os.times().elapsed - start) * 1000
    return Usage((usage.ru_utime + usage.ru_stime) * 1000, wall_ms)


def peak_mb(words: list[str]) -> float:
    """Through `time`, since a child of this process would start with this one's peak."""
    timed = subprocess.run(["time", "-f", "%M", *SYMDB, *words], capture_output=True, text=True)
    return int(timed.stderr.split()[-1]) / 1000


def cpu_ms(words: list[str], runs: int = 3) -> float:
    return statistics.median(usage_of(words).cpu_ms for _ in range(runs))


def ask(*words: str) -> Any:
    return json.loads(subprocess.run([*SYMDB, *words, "--json"], capture_output=True).stdout)


def real_imports(rng: random.Random) -> list[Any]:
    matches = []
    for package in IMPORTERS:
        for artifact in rng.sample(ask("list", package, *X86)["artifacts"], 3):
            matches += ask("symbols", artifact["sha256"], "--imports", "--limit", "0")["matches"]
    return sorted({one["name"]: one for one in matches}.values(), key=lambda one: one["name"])


def damaged(name: str, rng: random.Random) -> str:
    at = rng.randrange(len(name) // 2, len(name))
    return rng.choice([name.lstrip("_"), name[:at], f"{name[:at]} {name[at:]}", f"'{name}'."])


def name_questions(rng: random.Random, count: int) -> Iterator[tuple[str, list[str]]]:
    imports = real_imports(rng)
    scoped = [one for one in imports if re.match(r"\w+(::\w+)+\(", one["demangled"])]
    for _ in range(count):
        name, cxx = rng.choice(imports)["name"], rng.choice(scoped)["demangled"]
        path = cxx.split("(")[0].split("::")
        texts = {
            "a real import": name,
            "a damaged name": damaged(name, rng),
            "a demangled name": cxx,
            "a name without parameters": "::".join(path),
            "a bare word": path[-1],
            "a namespace or class": "::".join(path[:-1]),
        }
        for kind, text in texts.items():
            yield f"`who-exports`, {kind}", ["who-exports", "--", text]
        yield "`history`", ["history", "--", rng.choice(list(texts.values()))]
        yield "`search`, a bare word", ["search", "--", path[-1]]
        yield "`search`, a name", ["search", "--", "::".join(path[-2:])]
        yield "`search`, a namespace or class", ["search", "--", "::".join(path[:-1])]


def package_questions(rng: random.Random, count: int) -> Iterator[tuple[str, list[str]]]:
    artifacts = ask("list", "--limit", "0", *X86)["artifacts"]
    neighbours = [
        (old, new)
        for old, new in pairwise(artifacts)
        if old["package"] == new["package"] and old["ecosystem"] == new["ecosystem"]
    ]
    for old, new in rng.sample(neighbours, count):
        yield "`diff` of neighbours", ["diff", old["artifact"], new["artifact"]]
        yield "`impact`", ["impact", new["artifact"]]
    for consumer in ("torchvision", "torchaudio", "torchcodec", "xformers", "torchtext"):
        yield "`compat`", ["compat", consumer, "torch", *X86]
        yield "`pick`", ["pick", consumer, "torch", "--no-resolver", "--python", "3.11"]
    for consumer in ("pandas", "scipy", "pyarrow"):
        yield "`compat`", ["compat", consumer, "numpy", *X86]


def report_tails(questions: Iterator[tuple[str, list[str]]], hit: float, table: Table) -> None:
    by_kind: dict[str, list[tuple[float, list[str]]]] = {}
    in_time = []
    for kind, words in questions:
        usage = usage_of(words)
        by_kind.setdefault(kind, []).append((usage.cpu_ms / hit, words))
        in_time.append(usage.wall_ms < SERVERS_LIMIT_MS)
        if not in_time[-1]:
            print(f"{usage.wall_ms:.0f} ms: {' '.join(words)}", file=sys.stderr)
    for kind, ratios in by_kind.items():
        ratios.sort()
        median, high = (ratios[int(share * (len(ratios) - 1))][0] for share in (0.5, 0.99))
        worst, words = ratios[-1]
        figure = f"median {median:.1f} x, 99th percentile {high:.1f} x, worst {worst:.1f} x"
        has_target = words[0] in ("who-exports", "search", "history")
        name = f"{kind} ({len(ratios)}; worst: {' '.join(word[:40] for word in words[1:])})"
        table.row(name, figure, "5 x" if has_target else "", worst <= 5 or not has_target)
    table.share("within the server's limit", in_time, 1)


def report_fixed_questions(hit: float, table: Table) -> None:
    for old, new, limit in (
        ("torch==2.3.1", "torch==2.4.0", 100),
        ("tensorflow-cpu==2.18.1", "tensorflow-cpu==2.19.1", 400),
    ):
        table.ratio(f"`diff {old} {new}`", cpu_ms(["diff", old, new], runs=1), hit, limit, "ms")
    with tempfile.TemporaryDirectory() as folder:
        for pins in BROKEN_AND_HEALTHY:
            times = []
            for text in pins:
                Path(folder, "pins.txt").write_text(text.replace(" ", "\n"))
                times.append(cpu_ms(["check", f"{folder}/pins.txt", "--python", "3.11"]))
            table.ratio(f"`check` of {pins[0]}, to a healthy one", times[0], times[1], 3, "ms")


def environment(path: Path, packages: str, *without_dependencies: str) -> list[str]:
    install = ["uv", "pip", "install", "-q", "--python", str(path)]
    subprocess.run(["uv", "venv", "-q", "--clear", "--python", "3.11", path], check=True)
    subprocess.run([*install, *packages.split()], check=True)
    if without_dependencies:
        subprocess.run([*install, "--no-deps", *without_dependencies], check=True)
    return ["doctor", str(path)]


def report_doctor(folder: Path, table: Table) -> None:
    def report_memory(name: str, words: list[str]) -> None:
        peak = peak_mb(words)
        table.row(f"peak memory of `doctor` on {name}", f"{peak:.0f} MB", "400 MB", peak <= 400)

    for plugin, host, wrong, right in BROKEN_ENVIRONMENTS:
        broken = environment(folder / "broken", f"{host}=={wrong}", plugin)
        healthy = environment(folder / "healthy", f"{host}=={right}", plugin)
        name = f"{plugin} with {host} {wrong}"
        table.ratio(f"`doctor` on {name}", cpu_ms(broken), cpu_ms(healthy), 3, "ms")
        report_memory(name, broken)
    many = environment(folder / "broken", "scipy")
    site = folder / "broken/lib/python3.11/site-packages"
    for copy in range(4000 // len(list(site.glob("scipy/**/*.so")))):
        shutil.copytree(site / "scipy", site / f"scipy{copy}")
    report_memory("4,000 modules, copies of SciPy's", many)
    shutil.rmtree(folder / "broken")
    shutil.rmtree(folder / "healthy")


def report_peer(table: Table) -> None:
    """Both hold only the package that has the hit."""
    snapshot = Path(__file__).parents[1] / "builtin/snapshots/conda-mkl.symdb"
    with tempfile.TemporaryDirectory() as folder:
        symdb = [SYMDB[0], "--db", f"{folder}/index"]
        subprocess.run([*symdb, "merge", snapshot], check=True, capture_output=True)
        sqlite_peer.build(symdb, Path(folder, "peer"))
        query = [f"{folder}/peer", sqlite_peer.query(HIT[1])]
        pairs = [(usage_of(HIT, symdb), usage_of(query, ["sqlite3"])) for _ in range(201)]
    ours, theirs = (
        statistics.median(one.cpu_ms for one in side) for side in zip(*pairs, strict=True)
    )
    table.ratio("the hit, to the `sqlite3` command", ours, theirs, 1, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--names", type=int, default=300, help="each gives ten questions")
    parser.add_argument("--releases", type=int, default=60)
    parser.add_argument("--environments", type=Path, help="a folder to install 10 GB in, with uv")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    hit = cpu_ms(HIT, runs=101)
    table = Table()
    table.row("the hit", f"{hit:.2f} ms", "", True)
    report_peer(table)
    if options.names:
        report_tails(name_questions(rng, options.names), hit, table)
    if options.releases:
        report_tails(package_questions(rng, options.releases), hit, table)
        report_fixed_questions(hit, table)
    if options.environments:
        report_doctor(options.environments, table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
