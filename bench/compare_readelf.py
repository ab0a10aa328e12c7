#!/usr/bin/env python3
"""Compare every export and import in an index with GNU readelf's, package by package.

Each package is unpacked with Python's own readers. Exits 1 if anything differs.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO, Any

import readelf

EXTENSIONS = (".whl", ".conda", ".tar.bz2")
Member = tuple[str, IO[bytes] | str]  # A path, and its content or the path that it is linked to.


def packages_in(paths: list[Path]) -> list[Path]:
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sorted(file for file in files if file.name.endswith(EXTENSIONS))


def tar_members(tar: tarfile.TarFile) -> Iterator[Member]:
    for entry in tar:
        name = entry.name.removeprefix("./")
        if entry.islnk():
            yield name, entry.linkname.removeprefix("./")
        elif entry.isfile() and not name.startswith("info/"):
            content = tar.extractfile(entry)
            assert content is not None
            yield name, content


def members(package: Path, scratch: Path) -> Iterator[Member]:
    if package.name.endswith(".tar.bz2"):
        with tarfile.open(package) as tar:
            yield from tar_members(tar)
        return
    with zipfile.ZipFile(package) as archive:
        for name in archive.namelist():
            if package.suffix == ".whl":
                yield name, archive.open(name)
            elif name.startswith("pkg-"):
                command = ["zstd", "-dcq", "--long=31", archive.extract(name, scratch)]
                with (
                    subprocess.Popen(command, stdout=subprocess.PIPE) as zstd,
                    tarfile.open(fileobj=zstd.stdout, mode="r|", bufsize=1 << 16) as tar,
                ):
                    yield from tar_members(tar)


def by_readelf(package: Path) -> dict[str, readelf.Binary]:
    binaries: dict[str, readelf.Binary] = {}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "member"
        for name, content in members(package, Path(scratch)):
            if isinstance(content, str):
                if content in binaries:
                    binaries[name] = binaries[content]
            elif (magic := content.read(4)) in (b"\x7fELF", b"!<ar"):
                with copy.open("wb") as out:
                    out.write(magic)
                    shutil.copyfileobj(content, out)
                if binary := readelf.read(copy):
                    binaries[name] = binary
    return binaries


def by_symdb(symdb: list[str], package: Path) -> dict[str, readelf.Binary]:
    with package.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()

    def ask(*command: str) -> Any:
        options = [sha256, "--json", "--limit", "0"]
        return json.loads(subprocess.run([*symdb, *command, *options], capture_output=True).stdout)

    def of_linux(rows: list[Any]) -> list[Any]:
        """A wheel for Linux may also hold a library for macOS, which readelf cannot read."""
        return [row for row in rows if row["os"] == "linux"]

    binaries = {}
    (artifact,) = ask("show")["artifacts"]
    for row in of_linux(artifact["binaries"]):
        names = {tag: [row[tag]] for tag in ("soname", "rpath", "runpath") if row[tag] is not None}
        names |= {"needed": row["needed"]} if row["needed"] else {}
        binaries[row["path"]] = readelf.Binary(row["arch"], set(), set(), names, row["build_id"])
    fields = ("name", "symbol_version", "default_version", "binding", "type", "member", "use")
    for row in of_linux(ask("symbols")["matches"]):
        binaries[row["path"]].exports.add(readelf.Symbol(*map(row.get, fields)))
    for row in of_linux(ask("symbols", "--imports")["matches"]):
        binaries[row["path"]].imports.add(readelf.Symbol(*map(row.get, fields)))
    return binaries


def compare(symdb: list[str], package: Path) -> tuple[Counter[str], list[str]]:
    """Counts of what readelf listed, and the differences."""
    expected, actual = by_readelf(package), by_symdb(symdb, package)
    counts = Counter(packages=1, binaries=len(expected))
    differences = [f"{path}: only readelf reads it" for path in expected.keys() - actual.keys()]
    differences += [f"{path}: only symdb reads it" for path in actual.keys() - expected.keys()]
    for path in expected.keys() & actual.keys():
        counts.update(exports=len(expected[path].exports), imports=len(expected[path].imports))
        for part, theirs in vars(expected[path]).items():
            ours = getattr(actual[path], part)
            if ours != theirs and isinstance(ours, set):
                ours, theirs = list(ours - theirs)[:3], list(theirs - ours)[:3]
            if ours != theirs:
                differences.append(f"{path}: {part}: symdb {ours}, readelf {theirs}")
    return counts, [f"{package.name}: {line}" for line in differences]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symdb", default=str(Path(__file__).parents[1] / "build/symdb"))
    parser.add_argument("--db", required=True, help="an index that has the packages")
    parser.add_argument("-j", "--jobs", type=int)
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help="packages or folders")
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    check = partial(compare, [arguments.symdb, "--db", arguments.db])
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for counts, differences in pool.map(check, packages_in(arguments.paths)):
            totals.update(counts, differences=len(differences))
            for line in differences:
                print(line, flush=True)
    print(", ".join(f"{count:,} {name}" for name, count in totals.items()))
    return 1 if totals["differences"] or not totals["packages"] else 0


if __name__ == "__main__":
    sys.exit(main())
