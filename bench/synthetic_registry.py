"""A synthetic registry of wheels, as static files: the Simple API in JSON, with serials.

Each project is modelled on one library of a real wheel in the built-in index. It has that
library's imports as they are, and its exports under a word of its own. Each version changes a
fiftieth of them. As in real wheels, most such libraries are small and a few are very large.
"""

import hashlib
import io
import json
import random
import re
import struct
import subprocess
import zipfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MOST_EXPORTS = 20_000  # Of a model.
MODELS_OF_PACKAGE = 12
LARGE_SHARE = 0.0005  # Of the projects. Their wheels are large enough to be read by ranges.
PYTHONS = ["cp310", "cp311", "cp312", "cp313"]
MACHINES = {"x86_64": 62, "aarch64": 183}
FIRST_WORD = re.compile(r"(_Z(?:T[VIS]|GV)?Z?N?K?)(\d+)")


@dataclass
class Model:
    exports: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)


@dataclass
class Project:
    """Its wheels follow from these fields alone."""

    name: str
    model: int
    versions: int
    tags: list[str]
    noise_bytes: int = 0
    files: list[dict[str, Any]] = field(default_factory=list)  # As its page lists them.
    exports: int = 0  # In all of them.

    def marker(self, version: int) -> str:
        """A name that only this version exports."""
        return f"{self.name}_release_{version}"


def read_models(symdb: Path) -> list[Model]:
    def ask(*words: str) -> Any:
        command = [str(symdb), "--db", "@builtin", "--json", *words, "--limit", "0"]
        return json.loads(subprocess.run(command, capture_output=True).stdout)

    listed = ask("list", "--ecosystem", "wheel", "--os", "linux", "--arch", "x86_64")["artifacts"]
    models = []
    for sha256 in {one["package"]: one["sha256"] for one in listed}.values():
        binaries = ask("show", sha256)["artifacts"][0]["binaries"]
        if sum(binary["exports"] for binary in binaries) > 10 * MOST_EXPORTS:
            continue
        by_path: dict[str, Model] = defaultdict(Model)
        for match in ask("symbols", sha256)["matches"]:
            by_path[match["path"]].exports.append(match["name"])
        for match in ask("symbols", sha256, "--imports")["matches"]:
            by_path[match["path"]].imports.append(match["name"])
        fitting = [model for model in by_path.values() if len(model.exports) <= MOST_EXPORTS]
        models += random.Random(sha256).sample(fitting, min(len(fitting), MODELS_OF_PACKAGE))
    return models


def plan_projects(count: int, wheels: int, models: int, rng: random.Random) -> list[Project]:
    projects = []
    for number in range(count):
        word = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))
        machines = list(MACHINES)[: rng.choice([1, 1, 2])]
        pythons = PYTHONS[: rng.choice([1, 2, 3, 4])]
        tags = [f"{py}-{py}-manylinux_2_28_{machine}" for py in pythons for machine in machines]
        project = Project(f"{word}{number}", rng.randrange(models), 1, tags)
        project.noise_bytes = 5 << 20 if rng.random() < LARGE_SHARE else 0
        projects.append(project)
    left = wheels - sum(len(project.tags) for project in projects)
    busy = rng.choices(projects, [rng.expovariate(1) for _ in projects], k=2 * wheels)
    for project in busy:
        if len(project.tags) <= left:
            project.versions += 1
            left -= len(project.tags)
    return projects


def renamed(name: str, word: str) -> str:
    """The standard library's templates keep their names, as they do in real libraries."""
    if not name.startswith("_Z"):
        return f"{word}_{name}"
    if not (match := FIRST_WORD.match(name)):
        return name
    return f"{match[1]}{len(word)}{word}{name[match.end() + int(match[2]) :]}"


def exports_of(project: Project, own_names: list[str], version: int) -> list[str]:
    kept = [name for at, name in enumerate(own_names) if at % 50 != version % 50]
    return list(dict.fromkeys([*kept, project.marker(version)]))


def library(exports: list[str], imports: list[str]) -> bytearray:
    """An ELF shared library with nothing but its dynamic symbols."""
    symbols = bytearray(24)
    strings = bytearray(b"\0")
    for names, section in ((imports, 0), (exports, 1)):
        for name in names:
            symbols += struct.pack("<IBBHQQ", len(strings), 0x12, 0, section, 64 * section, 0)
            strings += name.encode() + b"\0"
    count = len(symbols) // 24
    hashes = struct.pack("<III", 1, count, count - 1) + struct.pack(
        f"<{count}I", 0, *range(count - 1)
    )
    hashes += bytes(-len(hashes) % 8)
    dynamic_at = 64 + 2 * 56
    hashes_at = dynamic_at + 6 * 16
    symbols_at = hashes_at + len(hashes)
    strings_at = symbols_at + len(symbols)
    size = strings_at + len(strings)
    dynamic = (4, hashes_at, 5, strings_at, 6, symbols_at, 10, len(strings), 11, 24, 0, 0)
    header = b"\x7fELF\2\1\1" + bytes(9)
    header += struct.pack("<HHIQQQIHHHHHH", 3, 0, 1, 0, 64, 0, 0, 64, 56, 2, 64, 0, 0)
    header += struct.pack("<IIQQQQQQ", 1, 6, 0, 0, 0, size, size, 4096)
    header += struct.pack("<IIQQQQQQ", 2, 6, dynamic_at, dynamic_at, dynamic_at, 96, 96, 8)
    return bytearray(header + struct.pack("<12Q", *dynamic) + hashes + symbols + strings)


def wheel_bytes(project: Project, version: int, tag: str, module: bytearray) -> bytes:
    machine = tag.split("_", 3)[3]
    struct.pack_into("<H", module, 18, MACHINES[machine])
    info = f"{project.name}-{version}.dist-info"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        out.writestr(f"{project.name}/core.cpython-{tag[2:5]}-{machine}-linux-gnu.so", module)
        if project.noise_bytes:
            noise = random.Random(project.name).randbytes(project.noise_bytes)
            out.writestr(f"{project.name}/data.bin", noise, zipfile.ZIP_STORED)
        metadata = f"Metadata-Version: 2.1\nName: {project.name}\nVersion: {version}\n"
        out.writestr(f"{info}/METADATA", metadata)
        out.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
    return buffer.getvalue()


def write_project(root: Path, project: Project, model: Model) -> Project:
    """Writes the versions that its page lacks, and the page."""
    folder = root / "simple" / project.name
    folder.mkdir(parents=True, exist_ok=True)
    own_names = [renamed(name, project.name) for name in model.exports]
    for version in range(len(project.files) // len(project.tags) + 1, project.versions + 1):
        exports = exports_of(project, own_names, version)
        module = library(exports, list(dict.fromkeys(model.imports)))
        for tag in project.tags:
            content = wheel_bytes(project, version, tag, module)
            name = f"{project.name}-{version}-{tag}.whl"
            (folder / name).write_bytes(content)
            hashes = {"sha256": hashlib.sha256(content).hexdigest()}
            project.files.append(
                {"filename": name, "url": name, "hashes": hashes, "size": len(content)}
            )
            project.exports += len(exports)
    meta = {"api-version": "1.1", "_last-serial": project.versions}
    page = {"meta": meta, "name": project.name, "files": project.files}
    (folder / "index.html").write_text(json.dumps(page))
    return project


def write_root(root: Path, projects: list[Project]) -> None:
    listed = [{"name": project.name, "_last-serial": project.versions} for project in projects]
    page = {"meta": {"api-version": "1.1"}, "projects": listed}
    (root / "simple/index.html").write_text(json.dumps(page))


def write_registry(root: Path, projects: list[Project], models: list[Model]) -> list[Project]:
    with ProcessPoolExecutor() as pool:
        roots = [root] * len(projects)
        chosen = [models[project.model] for project in projects]
        written = list(pool.map(write_project, roots, projects, chosen, chunksize=50))
    write_root(root, written)
    return written
