#!/usr/bin/env python3
"""Check the names in diagnose/environment/system_packages.txt against the real packages.

Each apt, conda and pip package that has no mark is downloaded, and must hold its library. The apt
names need Debian 12. Exits 1 if one does not.
"""

import argparse
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from field_cases import Workshop

DATA = Path(__file__).resolve().parents[1] / "diagnose/environment/system_packages.txt"


def apt_files(package: str, folder: Path) -> list[str]:
    subprocess.run(
        ["apt-get", "download", "-qq", package], cwd=folder, capture_output=True, check=True
    )
    listing = subprocess.check_output(["dpkg", "-c", next(folder.glob("*.deb"))], text=True)
    return [line.split()[5] for line in listing.splitlines()]


def conda_files(package: str, folder: Path) -> list[str]:
    workshop = Workshop(folder)
    newest = max(workshop.listing(package), key=lambda record: record["timestamp"])
    workshop.package_file(f"{package}={newest['version']}", conda=True)
    return [str(path) for path in (folder / "conda").rglob("*.so*")]


def pip_files(package: str, folder: Path) -> list[str]:
    return zipfile.ZipFile(Workshop(folder).package_file(package, conda=False)).namelist()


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
    for (installer, package), wanted in libraries.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                names = {Path(path).name for path in LISTERS[installer](package, Path(folder))}
            except (subprocess.CalledProcessError, RuntimeError, ValueError):
                names = set()
        if lacking := [library for library in wanted if library not in names]:
            wrong += 1
            print(f"{installer}:{package} lacks {lacking}, or cannot be had", flush=True)
    print(f"{len(libraries) - wrong} of {len(libraries)} packages hold their libraries")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
