"""Timing whole processes, and printing figures beside their targets."""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]
CORES = 2


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def once(command: Command) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return Usage(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def for_each_file(command: Command, files: list[Path]) -> float:
    """Seconds to run a command on each file, CORES at a time and the largest first."""
    files = sorted(files, key=lambda file: -file.stat().st_size)
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda file: once([*command, file]), files))
    return time.perf_counter() - start


def medians(*commands: Command, rounds: int = 5, runs: int = 40, prepare: str = "") -> list[float]:
    """Each command's median milliseconds. They take turns, so that drift affects all alike."""
    times: list[list[float]] = [[] for _ in commands]
    texts = [shlex.join(map(str, command)) for command in commands]
    with tempfile.NamedTemporaryFile() as export:
        hyperfine = ["hyperfine", "-N", "-i", "-w", "2", "-r", str(runs), "--output", "pipe"]
        hyperfine += ["--prepare", prepare] if prepare else []
        hyperfine += ["--export-json", export.name, *texts]
        for _ in range(rounds):
            subprocess.run(hyperfine, capture_output=True, check=True)
            results = json.loads(Path(export.name).read_text())["results"]
            for own, result in zip(times, results, strict=True):
                if max(result["exit_codes"]) > 1:
                    raise RuntimeError(f"{result['command']} could not run")
                own.extend(result["times"])
    return [statistics.median(own) * 1000 for own in times]


def warm(files: list[Path]) -> None:
    for file in files:
        with file.open("rb", buffering=0) as content:
            while content.read(1 << 22):
                pass


class Table:
    def __init__(self) -> None:
        self.missed = 0
        print("| measure | figure | target | |\n|---|---|---|---|", flush=True)

    def row(self, name: str, figure: str, target: str, met: bool) -> None:
        self.missed += not met
        print(f"| {name} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)

    def share(self, name: str, results: list[bool], target: float) -> None:
        figure = f"{sum(results)} of {len(results)}"
        self.row(name, figure, f"{target:.0%}", sum(results) >= target * len(results))

    def at_most(self, name: str, value: float, limit: float, unit: str) -> None:
        self.row(name, f"{value:.1f} {unit}", f"{limit:g} {unit}", value <= limit)

    def ratio(self, name: str, ours: float, peer: float, limit: float, unit: str) -> None:
        figure = f"{ours / peer:.3g} x ({ours:.3g} / {peer:.3g} {unit})"
        self.row(name, figure, f"{limit:g} x", ours / peer <= limit)
