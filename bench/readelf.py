"""What GNU readelf says of a binary: the oracle for symdb's ELF reader."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MACHINES = {"Advanced Micro Devices X86-64": "x86_64", "AArch64": "aarch64"}
SYMBOL = re.compile(
    r" *\d+: (\w+) +(\w+) (\w+|<OS specific>: 10) +(\w+|<OS specific>: 10) +(\w+)"
    r"(?: \[.*?\])? +(\w+) (\S+)(?: \(\d+\))?$"
)
RELOCATION = re.compile(r"(\w{16}) +\w{16} R_(?:X86_64|AARCH64)_(\w+) +\S+ +(\S+) [+-] ")
LINK_NAME = re.compile(r"\((NEEDED|SONAME|RPATH|RUNPATH)\) .*?: \[(.*)\]$", re.MULTILINE)


class Symbol(NamedTuple):
    name: str
    version: str | None
    default: bool
    binding: str
    type: str
    member: str | None = None
    use: str | None = None


@dataclass
class Binary:
    arch: str
    exports: set[Symbol] = field(default_factory=set)
    imports: set[Symbol] = field(default_factory=set)
    link_names: dict[str, list[str]] = field(default_factory=dict)
    build_id: str | None = None


def run(path: Path, *options: str) -> str:
    # In a UTF-8 locale it prints only the first byte of a letter such as ψ.
    variables = os.environ | {"LC_ALL": "C"}
    command = ["readelf", "-W", *options, str(path)]
    result = subprocess.run(command, capture_output=True, env=variables)
    return result.stdout.decode(errors="backslashreplace")


def architecture(header: str) -> str | None:
    machine = re.search(r"Machine: +(.*)", header)
    return MACHINES.get(machine[1]) if machine and "ELF64" in header else None


def symbol_from(row: re.Match[str]) -> Symbol:
    name, at, version = row[7].partition("@")
    binding = "unique" if row[4].startswith("<") else row[4].lower()
    kind = "ifunc" if row[3].startswith("<") else row[3].lower()
    return Symbol(name, version.lstrip("@") or None, not at or version[0] == "@", binding, kind)


def read_archive(path: Path) -> Binary | None:
    """An archive's global and weak definitions, each with its member."""
    arch = architecture(run(path, "--file-header"))
    if arch is None:
        return None
    binary = Binary(arch)
    member = None
    for line in run(path, "--syms").splitlines():
        if line.startswith("File: "):
            member = line[len(f"File: {path}(") : -1]
        elif (row := SYMBOL.match(line)) and row[4] != "LOCAL" and row[6] != "UND":
            binary.exports.add(symbol_from(row)._replace(member=member))
    return binary


def read_relocations(path: Path, options: list[str]) -> tuple[dict[str, str], set[int]]:
    """When each symbol is bound, and the addresses that copy relocations fill."""
    uses: dict[str, str] = {}
    copies = set()
    for line in run(path, "--relocs", *options).splitlines():
        if "_RELATIVE " not in line and (row := RELOCATION.match(line)):
            lazy = row[2] == "JUMP_SLOT" and uses.get(row[3]) != "eager"
            uses[row[3]] = "lazy" if lazy else "eager"
            if row[2] == "COPY":
                copies.add(int(row[1], 16))
    return uses, copies


def read_loadable(path: Path) -> Binary | None:
    header = run(path, "--file-header", "--dynamic", "--notes", "--section-headers")
    arch = architecture(header)
    debug_file = re.search(r"\.dynamic +NOBITS", header)
    if arch is None or debug_file or not re.search(r"Type: +(DYN|EXEC)", header):
        return None
    binary = Binary(arch)
    for tag, name in LINK_NAME.findall(header):
        binary.link_names.setdefault(tag.lower(), []).append(name)
    if build_id := re.search(r"Build ID: (\w+)", header):
        binary.build_id = build_id[1]

    sections = " DYNSYM " in header
    uses, copies = read_relocations(path, [] if sections else ["--use-dynamic"])
    versions = set(re.findall(r"Index: \d+ +Cnt: \d+ +Name: (\S+)", run(path, "--version-info")))
    table = run(path, "--dyn-syms") if sections else run(path, "--syms", "--use-dynamic")
    for line in table.splitlines():
        row = SYMBOL.match(line)
        if not row or row[4] == "LOCAL":
            continue
        symbol = symbol_from(row)
        if row[6] == "UND" or (int(row[1], 16) in copies and row[2] != "0"):
            use = "eager" if "VARIANT_PCS" in line and row[7] in uses else uses.get(row[7], "never")
            binary.imports.add(symbol._replace(use=use))
        elif row[5] in ("DEFAULT", "PROTECTED"):
            # readelf leaves the version off the marker that is named after it.
            marker = row[6] == "ABS" and symbol.name in versions and symbol.version is None
            binary.exports.add(symbol._replace(version=symbol.name) if marker else symbol)
    return binary


def read(path: Path) -> Binary | None:
    """None for a file that is no x86_64 or aarch64 library, program or archive."""
    with path.open("rb") as content:
        magic = content.read(8)
    if magic == b"!<arch>\n":
        return read_archive(path)
    return read_loadable(path) if magic.startswith(b"\x7fELF") else None
