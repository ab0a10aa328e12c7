#!/usr/bin/env python3
"""Bring builtin/snapshots in line with pins.tsv.

Each file that no snapshot holds is downloaded with pip or micromamba, indexed and deleted. A
package's snapshot is written only if it changes. An interrupted run goes on where it stopped.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from packaging.utils import parse_wheel_filename

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Pin:
    ecosystem: str
    name: str
    subdir: str
    file: str


def read_pins(path: Path) -> dict[str, list[Pin]]:
    """By the name of their snapshot."""
    pins = defaultdict(list)
    with path.open(newline="") as file:
        for pin in (Pin(**row) for row in csv.DictReader(file, delimiter="\t")):
            pins[f"{pin.ecosystem}-{pin.name}.symdb"].append(pin)
    return pins


def download_wheel(pin: Pin, folder: Path) -> None:
    name, version, _, tags = parse_wheel_filename(pin.file)
    tag = max(tags, key=str)
    python = tag.interpreter[2:] if tag.interpreter.startswith("cp") else "311"
    command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-cache-dir"]
    command += ["--only-binary", ":all:", "--ignore-requires-python", "--python-version", python]
    command += ["--abi", tag.abi, "--platform", tag.platform, "-d", str(folder)]
    subprocess.run([*command, f"{name}=={version}"], check=True, stdout=subprocess.DEVNULL)


@cache
def conda_addresses(name: str, subdir: str) -> dict[str, str]:
    command = ["micromamba", "search", "--json", "-c", "conda-forge", "--platform", subdir, name]
    records = json.loads(subprocess.check_output(command))["result"]["pkgs"]
    return {record["fn"]: record["url"] for record in records}


def download_conda_package(pin: Pin, folder: Path) -> None:
    # Given as an argument, a package would come with its dependencies.
    listing = folder / "explicit.txt"
    listing.write_text(f"@EXPLICIT\n{conda_addresses(pin.name, pin.subdir)[pin.file]}\n")
    command = ["micromamba", "create", "-y", "-q", "--download-only", "--platform", pin.subdir]
    command += ["-p", str(folder / "unused"), "-f", str(listing)]
    subprocess.run(command, env=os.environ | {"CONDA_PKGS_DIRS": str(folder)}, check=True)


class WorkIndex:
    """Holds one package while its snapshot is made."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder

    def run(self, *words: str | Path) -> Any:
        command = [self.program, "--db", self.folder, "--json", *words]
        result = subprocess.run(command, stdout=subprocess.PIPE)
        if result.returncode > 1:
            raise subprocess.CalledProcessError(result.returncode, command)
        return json.loads(result.stdout)

    def hashes(self) -> dict[tuple[str, str], str]:
        """By subdir and file name."""
        if not self.folder.exists():
            return {}
        artifacts = self.run("list", "--limit", "0")["artifacts"]
        return {(one.get("subdir") or "", one["artifact"]): one["sha256"] for one in artifacts}

    def add(self, pin: Pin) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder.parent) as scratch:
            download = download_conda_package if pin.ecosystem == "conda" else download_wheel
            download(pin, Path(scratch))
            files = list(Path(scratch).rglob(pin.file))
            if not files:
                raise FileNotFoundError("the download gave another file")
            self.run("index", "-q", files[0])


def refresh(snapshot: Path, pins: list[Pin], index: WorkIndex, again: str) -> bool:
    """Returns whether the snapshot now holds every pin. Files that match `again` are read anew."""
    interrupted = index.folder.exists()
    if snapshot.exists():
        index.run("merge", snapshot)
    before = index.hashes()
    pinned = {(pin.subdir, pin.file): pin for pin in pins}
    if surplus := [before[key] for key in before.keys() - pinned.keys()]:
        index.run("remove", *surplus)
    to_read = [pin for key, pin in pinned.items() if key not in before or fnmatch(pin.file, again)]
    for pin in to_read:
        print(pin.subdir, pin.file, flush=True)
        try:
            index.add(pin)
        except (subprocess.CalledProcessError, FileNotFoundError, KeyError) as problem:
            print(f"  FAILED: {problem}", flush=True)
    after = index.hashes()
    if after and (interrupted or after != before or to_read):
        index.run("export", snapshot)
    if after != before:
        (snapshot.parent / "date").write_text(f"{datetime.now(UTC):%Y-%m-%d}\n")
    shutil.rmtree(index.folder, ignore_errors=True)
    return after.keys() == pinned.keys()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these packages")
    parser.add_argument(
        "--again", default="", metavar="GLOB", help="read these files anew, for newer facts"
    )
    parser.add_argument("--symdb", type=Path, default=HERE.parent / "build/symdb")
    parser.add_argument("--pins", type=Path, default=HERE / "pins.tsv")
    parser.add_argument("--snapshots", type=Path, default=HERE / "snapshots")
    parser.add_argument("--work", type=Path, default=HERE.parent / "build/builtin-work")
    arguments = parser.parse_args()
    arguments.snapshots.mkdir(exist_ok=True)
    arguments.work.mkdir(parents=True, exist_ok=True)
    by_snapshot = read_pins(arguments.pins)
    for snapshot in arguments.snapshots.glob("*.symdb"):
        if snapshot.name not in by_snapshot:
            snapshot.unlink()
    incomplete = []
    for name, pins in by_snapshot.items():
        index = WorkIndex(arguments.symdb, arguments.work / name)
        chosen = not arguments.names or pins[0].name in arguments.names
        if chosen and not refresh(arguments.snapshots / name, pins, index, arguments.again):
            incomplete.append(name)
    if incomplete:
        print(f"Some files are missing from {', '.join(incomplete)}", file=sys.stderr)
    return 1 if incomplete else 0


if __name__ == "__main__":
    sys.exit(main())
