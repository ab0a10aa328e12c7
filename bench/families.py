#!/usr/bin/env python3
"""Compare doctor, check, compat, impact and diff with real dlopen, on seeded random packages.

Each family (family_packages.py) is installed with each release of `core`, and its module is opened
by the real loader. With all packages indexed, every command must give the loader's verdict. With
some left out, it may also say "unknown".
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from family_packages import MODULE, SITE, VERSIONS, Family, Package

ROOT = Path(__file__).resolve().parents[1]
SYMDB = Path(os.environ.get("SYMDB_BUILD", ROOT / "build")).resolve() / "symdb"
# How the program that stands for Python is built. conda's has the prefix's lib on its RPATH.
INTERPRETERS = {
    "glibc": ["gcc"],
    "musl": ["musl-gcc"],
    "conda": ["gcc", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib"],
}


@dataclass(frozen=True)
class Answer:
    command: str
    version: str  # Of `core`.
    verdict: str


class Questions:
    """What each command says of `app` with a release of `core`, from one index."""

    def __init__(self, family: Family, name: str, indexed: list[Package]) -> None:
        self.family, self.db = family, family.folder / name
        self.is_whole = len(indexed) == len(family.packages)
        self.versions = [one.version for one in indexed if one.name == "core"]
        self.ask("index", *(one.path for one in indexed))

    def ask(self, *words: str | Path) -> Any:
        command = [SYMDB, "--db", self.db, *words, "--json"]
        result = subprocess.run(command, capture_output=True, text=True, env={})
        reply = json.loads(result.stdout)
        if list(reply) == ["schema", "error"]:
            raise RuntimeError(f"{command}: {result.stderr}")
        return reply

    def is_allowed(self, version: str) -> bool:
        return self.family.declared is None or self.family.declared.allows(version)

    def doctor(self, version: str) -> Iterator[Answer]:
        reply = self.ask("doctor", self.family.folder / f"env-{version}")
        yield Answer("doctor", version, "fails" if reply["findings"] else "loads")

    def check_lock(self, version: str) -> Iterator[Answer]:
        if self.family.kind == "musl":
            return  # A lock is checked for this machine's C library.
        reply = self.ask("check", self.family.write_lock(version), "--python", "3.11")
        otherwise = "unknown" if "error" in reply else "loads"
        yield Answer("check of a lock", version, "fails" if reply["findings"] else otherwise)

    def check_package(self) -> Iterator[Answer]:
        declared = self.family.declared
        if declared is None or declared.holds is False:
            return  # It judges only the builds that a requirement allows.
        reply = self.ask("check", self.family.app.path)
        verdicts: dict[str, str] = {}
        for requirement in reply["requirements"]:
            if requirement["package"] == "core":
                verdicts |= dict.fromkeys(requirement["working"], "loads")
                verdicts |= dict.fromkeys(requirement["failing"], "fails")
        for version in filter(self.is_allowed, self.versions):
            yield Answer("check of a package", version, verdicts.get(version, "unknown"))

    def compat(self) -> Iterator[Answer]:
        reply = self.ask("compat", "app", "core")
        for cell in reply["cells"]:
            version = reply["providers"][cell["provider"]]["version"]
            verdict = "unknown" if cell["state"] == "unrelated" else cell["state"]
            yield Answer("compat", version, verdict)

    def impact(self, version: str) -> Iterator[Answer]:
        if version not in self.versions or not self.is_allowed(version):
            return
        reply = self.ask("impact", f"core=={version}")
        otherwise = "loads" if reply["loading"] else "unknown"
        is_broken = any(build["package"] == "app" for build in reply["broken"])
        yield Answer("impact", version, "fails" if is_broken else otherwise)

    def diff(self, version: str) -> Iterator[Answer]:
        old = self.family.built_against
        if (
            old == version
            or not {old, version} <= set(self.versions)
            or not self.is_allowed(version)
        ):
            return
        reply = self.ask("diff", f"core=={old}", f"core=={version}")
        # Its list of those who break has no place for "unknown".
        otherwise = "loads" if self.is_whole else "unknown"
        is_broken = any(importer["package"] == "app" for importer in reply["importers"])
        yield Answer("diff", version, "fails" if is_broken else otherwise)

    def answers(self, version: str) -> Iterator[Answer]:
        yield from self.doctor(version)
        yield from self.check_lock(version)
        yield from self.check_package()
        yield from self.compat()
        yield from self.impact(version)
        yield from self.diff(version)


def real_verdict(family: Family, version: str, interpreter: Path) -> str:
    prefix = family.install(version, interpreter)
    command = [f"{prefix}/bin/python", "-", f"{prefix}/{SITE}/{MODULE}"]
    output = subprocess.run(command, capture_output=True, text=True, check=True, env={}).stdout
    return "loads" if output == "ok\n" else "fails"


def compare(folder: Path, seed: int) -> tuple[list[str], Counter[str]]:
    family = Family(folder / f"family-{seed}", seed)
    interpreter = folder / family.kind
    real = {version: real_verdict(family, version, interpreter) for version in VERSIONS}
    version = family.random.choice(VERSIONS)
    part = [
        one
        for one in family.packages
        if one is family.app or (one.name, one.version) == ("core", version) or family.chance(0.5)
    ]
    wrong, tally = [], Counter[str]()
    for name, indexed in (("whole", family.packages), ("part", part)):
        questions = Questions(family, name, indexed)
        for answer in questions.answers(version):
            tally[f"{name} index, {answer.verdict}"] += 1
            tally[answer.command] += 1
            may_be_unknown = answer.verdict == "unknown" and not questions.is_whole
            if answer.verdict != real[answer.version] and not may_be_unknown:
                wrong.append(
                    f"seed {seed} ({family.kind}, {name} index, core {answer.version}): "
                    f"{answer.command} says {answer.verdict}, really {real[answer.version]}"
                )
    if not wrong:
        shutil.rmtree(family.folder)
    return wrong, tally


def disagreements(folder: Path, seeds: range, tally: Counter[str]) -> list[list[str]]:
    """One list for each family that has any. Those families stay in the folder."""
    for kind, command in INTERPRETERS.items():
        source = ROOT / "tests/tools/dlopen_probe.c"
        subprocess.run([*command, source, "-o", folder / kind], check=True)
    reports = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for wrong, counted in pool.map(lambda seed: compare(folder, seed), seeds):
            tally.update(counted)
            if wrong:
                reports.append(wrong)
    return reports


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    folder, tally = Path(tempfile.mkdtemp()).resolve(), Counter[str]()
    reports = disagreements(folder, seeds, tally)
    for report in reports:
        print(*report, sep="\n", file=sys.stderr)
    print(f"{len(seeds) - len(reports):,} of {len(seeds):,} families agree")
    for what, count in sorted(tally.items()):
        print(f"  {what}: {count:,} answers")
    if reports:
        print(f"Those that do not are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
