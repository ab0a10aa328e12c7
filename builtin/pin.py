#!/usr/bin/env python3
"""Write pins.tsv: the files that pip and micromamba list today for what wanted.toml asks for."""

import csv
import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from packaging.utils import parse_wheel_filename

HERE = Path(__file__).parent
PYTHON_MINOR = 11
SUBDIRS = ["linux-64", "linux-aarch64"]
RELEASE = re.compile(r"\d+(\.\d+)*(\.post\d+|[a-z])?")  # OpenSSL's patches were letters.


@dataclass
class Wish:
    names: list[str]
    since: str = "0"
    before: str = "99999999"
    parts: int = 2
    build: str = "*"
    platforms: list[str] = field(
        default_factory=lambda: ["manylinux*_x86_64", "manylinux*_aarch64"]
    )


@dataclass(order=True)
class Candidate:
    """Of two in one series, the greater is taken."""

    numbers: list[int]
    version: str
    merit: tuple[Any, ...]
    file: str


def numbers_of(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


@cache
def wheel_names(name: str) -> list[str]:
    """Only pip's verbose log names the files that are for other platforms."""
    command = [sys.executable, "-m", "pip", "index", "versions", "-vv", name]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = [line for line in log.splitlines() if "yanked" not in line]
    return re.findall(r"/([^/\s]+\.whl)", "\n".join(lines))


def wheels(wish: Wish, name: str, platform: str) -> Iterator[Candidate]:
    for file in wheel_names(name):
        _, version, build, tags = parse_wheel_filename(file)
        for tag in tags:
            if not fnmatch(tag.platform, platform) or tag.abi.endswith("t"):
                continue
            if tag.interpreter == "py3" or tag.abi == "abi3":
                minor = PYTHON_MINOR
            elif tag.interpreter.startswith("cp3"):
                minor = int(tag.interpreter[3:])
            else:
                continue
            merit = (-abs(minor - PYTHON_MINOR), minor, build)
            yield Candidate(numbers_of(str(version)), str(version), merit, file)


def conda_packages(wish: Wish, name: str, subdir: str) -> Iterator[Candidate]:
    command = ["micromamba", "search", "--json", "-c", "conda-forge", "--platform", subdir, name]
    listing = json.loads(subprocess.run(command, capture_output=True).stdout)
    for record in listing["result"]["pkgs"]:
        if record["subdir"] == subdir and fnmatch(record["build"], wish.build):
            ordinary = not record.get("track_features") and "_mpi" not in f"_{record['build']}"
            merit = (ordinary, "pypy" not in record["build"], record["build_number"])
            yield Candidate(numbers_of(record["version"]), record["version"], merit, record["fn"])


def choose(wish: Wish, candidates: Iterator[Candidate]) -> list[Candidate]:
    by_series = {}
    for one in sorted(candidates):
        within = numbers_of(wish.since) <= one.numbers < numbers_of(wish.before)
        if within and RELEASE.fullmatch(one.version):
            by_series[tuple(one.numbers[: wish.parts or None])] = one
    return list(by_series.values())


def main() -> None:
    wanted = tomllib.loads((HERE / "wanted.toml").read_text())
    listers: dict[str, Callable[[Wish, str, str], Iterator[Candidate]]]
    listers = {"wheel": wheels, "conda": conda_packages}
    rows = []
    for ecosystem, lister in listers.items():
        for wish in (Wish(**table) for table in wanted[ecosystem]):
            for name in wish.names:
                for place in SUBDIRS if ecosystem == "conda" else wish.platforms:
                    subdir = place if ecosystem == "conda" else ""
                    chosen = choose(wish, lister(wish, name, place))
                    rows += [(ecosystem, name, subdir, one.file) for one in chosen]
    with (HERE / "pins.tsv").open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("ecosystem", "name", "subdir", "file"), *rows])
    print(f"Pinned {len(rows)} files")


if __name__ == "__main__":
    main()
