#!/usr/bin/env python3
"""Write pins.tsv: the files that pip, uv and micromamba list today for what wanted.toml asks."""

import csv
import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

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
    last: int = 0
    required_by: str = ""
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


class Row(NamedTuple):
    ecosystem: str
    name: str
    subdir: str
    file: str


def numbers_of(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


@cache
def wheel_names(name: str) -> list[str]:
    """Only pip's verbose log names the files that are for other platforms."""
    command = [sys.executable, "-m", "pip", "index", "versions", "-vv", name]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = [line for line in log.splitlines() if "yanked" not in line]
    return [unquote(file) for file in re.findall(r"/([^/\s]+\.whl)", "\n".join(lines))]


def wheels(name: str, platform: str) -> Iterator[Candidate]:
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
    return list(by_series.values())[-wish.last :]


@cache
def resolve(requirement: str, arch: str) -> list[list[str]]:
    """The name and version of each package that installing the requirement brings today."""
    command = ["uv", "pip", "compile", "-q", "--no-header", "--no-annotate", "-"]
    command += ["--python-version", f"3.{PYTHON_MINOR}"]
    command += ["--python-platform", f"{arch}-manylinux_2_39"]
    result = subprocess.run(command, input=requirement, capture_output=True, text=True)
    return [line.split("==") for line in result.stdout.splitlines()]


def required_wheels(wish: Wish, rows: list[Row]) -> Iterator[Row]:
    """The wheels that the pinned releases of another package bring."""
    parents = [row.file for row in rows if row.name == wish.required_by]
    for parent in parents:
        arch = re.search(r"manylinux.*_(x86_64|aarch64)\.whl", parent)
        if not arch:
            continue
        requirement = f"{wish.required_by}=={parse_wheel_filename(parent)[1]}"
        for name, version in resolve(requirement, arch[1]):
            if not any(fnmatch(name, pattern) for pattern in wish.names):
                continue
            offered = [*wheels(name, f"manylinux*_{arch[1]}"), *wheels(name, "any")]
            if matching := [one for one in offered if one.version == version]:
                yield Row("wheel", name, "", max(matching).file)


def wished_wheels(wish: Wish) -> Iterator[Row]:
    for name in wish.names:
        for platform in wish.platforms:
            for one in choose(wish, wheels(name, platform)):
                yield Row("wheel", name, "", one.file)


def wished_conda_packages(wish: Wish) -> Iterator[Row]:
    for name in wish.names:
        for subdir in SUBDIRS:
            for one in choose(wish, conda_packages(wish, name, subdir)):
                yield Row("conda", name, subdir, one.file)


def main() -> None:
    wanted = tomllib.loads((HERE / "wanted.toml").read_text())
    rows: list[Row] = []
    for wish in (Wish(**table) for table in wanted["wheel"]):
        rows += list(required_wheels(wish, rows) if wish.required_by else wished_wheels(wish))
    for wish in (Wish(**table) for table in wanted["conda"]):
        rows += wished_conda_packages(wish)
    rows = list(dict.fromkeys(rows))
    with (HERE / "pins.tsv").open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([Row._fields, *rows])
    print(f"Pinned {len(rows)} files")


if __name__ == "__main__":
    main()
