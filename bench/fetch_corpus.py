#!/usr/bin/env python3
"""Download the pinned corpus into DEST, with pip and micromamba.

DEST/wheels and DEST/conda are for Linux; DEST/foreign has wheels for macOS and Windows.
DEST/later has Linux wheels that were pinned after the skimming reader was written.
Both tools take their addresses from their own settings. Files that are there are kept.
"""

import argparse
import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

LISTS = Path(__file__).parent / "corpus"
Pin = dict[str, str]


def pins(ecosystem: str, patterns: Iterable[str]) -> list[Pin]:
    with (LISTS / f"{ecosystem}.tsv").open(newline="") as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    return [row for row in rows if any(fnmatch(row["file"], pattern) for pattern in patterns)]


def download_wheel(pin: Pin, scratch: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    command += ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
    command += ["--python-version", pin["python"], "--platform", pin["platform"]]
    subprocess.run([*command, "-d", str(scratch), pin["requirement"]], check=True)


@cache
def conda_urls(subdir: str, name: str) -> dict[str, str]:
    command = ["micromamba", "search", "--json", "-c", "conda-forge", "--platform", subdir, name]
    listing = json.loads(subprocess.check_output(command))
    return {record["fn"]: record["url"] for record in listing["result"]["pkgs"]}


def download_conda(pin: Pin, scratch: Path) -> None:
    url = conda_urls(pin["subdir"], pin["name"]).get(pin["file"])
    if url is None:
        raise FileNotFoundError(f"conda-forge does not list {pin['file']}")
    command = ["micromamba", "create", "-y", "-q", "--download-only", "--platform", pin["subdir"]]
    environment = {**os.environ, "CONDA_PKGS_DIRS": str(scratch / "cache")}
    # Given as an argument, a package would come with its dependencies.
    (scratch / "explicit.txt").write_text(f"@EXPLICIT\n{url}\n")
    command += ["-p", str(scratch / "unused"), "-f", str(scratch / "explicit.txt")]
    subprocess.run(command, env=environment, check=True)


def fetch(ecosystem: str, pin: Pin, destination: Path) -> Path:
    """Return the pinned file's path, downloading and checking it first if need be."""
    target = destination / ecosystem / pin.get("subdir", "") / pin["file"]
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination) as scratch:
        (download_conda if ecosystem == "conda" else download_wheel)(pin, Path(scratch))
        found = next(Path(scratch).rglob(pin["file"]), None)
        if found is None:
            raise FileNotFoundError(f"the download did not give {pin['file']}")
        with found.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != pin["sha256"]:
                raise ValueError(f"{pin['file']} does not have its pinned SHA-256")
        shutil.move(found, target)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("destination", metavar="DEST", type=Path)
    parser.add_argument("patterns", metavar="GLOB", nargs="*", default=["*"], help="file names")
    arguments = parser.parse_args()
    for ecosystem in ("wheels", "conda", "foreign", "later"):
        for pin in pins(ecosystem, arguments.patterns):
            print(fetch(ecosystem, pin, arguments.destination), flush=True)


if __name__ == "__main__":
    main()
