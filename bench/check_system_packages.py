#!/usr/bin/env python3
"""Check the names in judge/data/system_packages.txt against the real packages.

Each apt, conda and pip package that has no mark is downloaded, and must hold its library. The apt
names need Debian 12. Exits 1 if one does not.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from field_cases import Workshop

DATA = Path(__file__).resolve().parents[1] / "judge/data/system_packages.txt"


def with_libraries(package: str) -> list[str]:
    """A program such as ffmpeg brings its libraries as packages of their own."""
    if package.startswith("lib"):
        return [package]
    listing = subprocess.check_output(["apt-cache", "depends", package], text=True)
    return [package, *re.findall(r"Depends: (lib\S+)", listing)]


def apt_files(package: str, folder: Path) -> list[str]:
    files = []
    for name in with_libraries(package):
        listing = subprocess.check_output(["dpkg", "-c", *folder.glob(f"{name}_*.deb")], text=True)
        files += [line.split()[5] for line in listing.splitlines()]
    return files


def conda_files(package: str, folder: Path) -> list[str]:
    files = []
    for record in (folder / "conda").rglob(f"{package}-*/info/index.json"):
        if json.loads(record.read_text())["name"] == package:
            files += [str(path) for path in record.parents[1].rglob("*.so*")]
    return files


def pip_files(package: str, folder: Path) -> list[str]:
    return zipfile.ZipFile(Workshop(folder).package_file(package, conda=False)).namelist()


def download_together(installer: str, packages: list[str], folder: Path) -> None:
    """These two take long to start. pip's packages are fetched one by one."""
    if installer == "apt":
        names = {name for package in packages for name in with_libraries(package)}
        subprocess.run(["apt-get", "download", "-qq", *names], cwd=folder, check=True)
    elif installer == "conda":
        create = ["micromamba", "create", "-yq", "--download-only", "-c", "conda-forge"]
        Workshop(folder).run(*create, "-p", folder / "unused", *packages)


LISTERS = {"apt": apt_files, "conda": conda_files, "pip": pip_files}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(LISTERS), default=list(LISTERS))
    installers = parser.parse_args().only
    libraries = defaultdict(list)
    for line in DATA.read_text().splitlines():
        for word in line.split()[1:] if not line.startswith("#") else []:
            installer, package = word.split(":")
            if installer in installers and not package.endswith("?"):
                libraries[installer, package].append(line.split()[0])
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        for installer in installers:
            download_together(installer, [p for i, p in libraries if i == installer], Path(folder))
        for (installer, package), wanted in libraries.items():
            try:
                names = {Path(path).name for path in LISTERS[installer](package, Path(folder))}
            except (subprocess.CalledProcessError, RuntimeError):
                names = set()
            if lacking := [library for library in wanted if library not in names]:
                wrong += 1
                print(f"{installer}:{package} lacks {lacking}, or cannot be had", flush=True)
    print(f"{len(libraries) - wrong} of {len(libraries)} packages hold their libraries")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
