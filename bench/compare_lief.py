#!/usr/bin/env python3
"""Compare what an index holds of macOS and Windows wheels with what LIEF reads in them."""

import argparse
import json
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lief

from measure import Command

SYMDB = Path(__file__).resolve().parents[1] / "build" / "symdb"
# By path, architecture and side: each name with its library, or where it is forwarded to.
Tables = dict[tuple[str, str, str], set[tuple[str, str]]]


def mach_o(binary: Any) -> Iterator[tuple[str, str, str]]:
    trie = binary.dyld_exports_trie if binary.has_dyld_exports_trie else binary.dyld_info
    exports = {one.symbol.name: one.alias_library for one in trie.exports}
    for name, library in exports.items():
        yield "export", name, library.name if library else ""
    for one in (binary.dyld_chained_fixups or binary.dyld_info).bindings:
        coalesced = "WEAK" in str(getattr(one, "binding_class", ""))
        ordinal = one.library_ordinal
        if not coalesced and (ordinal > 0 or (ordinal < 0 and one.symbol.name not in exports)):
            yield "import", one.symbol.name, one.library.name if ordinal > 0 else ""


def pe(binary: Any) -> Iterator[tuple[str, str, str]]:
    for one in binary.get_export().entries if binary.has_exports else []:
        target = one.forward_information
        forward = f"{target.library}.{target.function}" if one.is_forwarded else ""
        if one.name or one.function_rva:
            yield "export", one.name or f"#{one.ordinal}", forward
    for library in [*binary.imports, *binary.delay_imports]:
        for one in library.entries:
            yield "import", f"#{one.ordinal}" if one.is_ordinal else one.name, library.name


def by_lief(package: Path) -> Tables:
    tables: Tables = defaultdict(set)
    lief.logging.disable()
    with zipfile.ZipFile(package) as archive, tempfile.TemporaryDirectory() as folder:
        for member in archive.namelist():
            with archive.open(member) as content:
                magic = content.read(4)
            found: list[tuple[str, Any]] = []
            if magic in (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"):
                slices: Any = lief.MachO.parse(archive.extract(member, folder))
                found = [(str(one.header.cpu_type), mach_o(one)) for one in slices or []]
            elif magic[:2] == b"MZ" and (one := lief.PE.parse(archive.extract(member, folder))):
                found = [(str(one.header.machine), pe(one))]
            for cpu, rows in found:
                arch = "aarch64" if "ARM64" in cpu else "x86_64"
                for side, name, library in rows if cpu.endswith("64") else []:
                    tables[member, arch, side].add((name, library))
    return tables


def by_symdb(symdb: Command, package: Path) -> Tables:
    tables: Tables = defaultdict(set)
    for side, flags in (("export", []), ("import", ["--imports"])):
        command = [*symdb, "symbols", package.name, "--json", "--limit", "0", *flags]
        for one in json.loads(subprocess.run(command, capture_output=True).stdout)["matches"]:
            library = one.get("library") or one.get("forwarded_to", "").split(" ")[0]
            tables[one["path"], one["arch"], side].add((one["name"], library))
    return tables


def compare(symdb: Command, package: Path) -> tuple[int, list[str]]:
    """How many symbols LIEF finds, and the differences."""
    ours, theirs = by_symdb(symdb, package), by_lief(package)
    count = sum(map(len, theirs.values()))
    keys = sorted({*ours, *theirs})
    return count, [
        f"{key} {one} only in {'symdb' if one in ours[key] else 'LIEF'}"
        for key in keys
        for one in ours[key] ^ theirs[key]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("wheels", type=Path, nargs="+")
    arguments = parser.parse_args()
    wrong = 0
    for package in arguments.wheels:
        count, differences = compare([SYMDB, "--db", arguments.index], package)
        print(
            f"{package.name}: {count:,} symbols, {len(differences)} differences",
            *differences[:3],
            sep="\n  ",
        )
        wrong += len(differences)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
