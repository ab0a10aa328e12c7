#!/usr/bin/env python3
"""Compare `check` of each field environment's list of packages with `doctor` on the environment.

It takes the folder that `field.py --keep` leaves, and indexes every package of every environment.
Then it times `check` of a torch project against `uv sync`. Exits 1 if a figure misses its target.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from field import Finding, blamed
from field_cases import PYTHON, UV, Case, Workshop, chosen_cases, user_variables
from measure import Table, medians

TORCH_PROJECT = ["torch==2.5.1", "torchvision==0.20.1", "numpy==1.26.4"]


def installed_wheels(prefix: Path) -> list[str]:
    folders = prefix.glob("lib/python3.??/site-packages/*.dist-info")
    by_uv = [
        one
        for one in folders
        if (one / "INSTALLER").exists() and (one / "INSTALLER").read_text().strip() == "uv"
    ]
    owned = "".join(path.read_text() for path in prefix.glob("conda-meta/*.json"))
    return ["==".join(one.stem.split("-")) for one in by_uv if f"{one.name}/" not in owned]


def installed_records(prefix: Path) -> list[dict[str, Any]]:
    """In the order of their installation, which an explicit list keeps."""
    paths = sorted(prefix.glob("conda-meta/*.json"), key=lambda path: path.stat().st_mtime_ns)
    records = [json.loads(path.read_text()) for path in paths]
    return [{key: one[key] for key in ("name", "version", "build", "url", "fn")} for one in records]


def lock_text(wheels: list[str], records: list[dict[str, Any]]) -> str:
    """Pinned requirements, an explicit conda list, or for a mix what `conda list -e` writes."""
    if not records:
        return "\n".join(wheels)
    if not wheels:
        return "\n".join(["@EXPLICIT", *(record["url"] for record in records)])
    lines = ["{name}={version}={build}".format(**record) for record in records]
    return "\n".join(lines + [wheel.replace("==", "=") + "=pypi_0" for wheel in wheels])


class Comparer:
    def __init__(self, workshop: Workshop, program: Path, index: Path) -> None:
        self.workshop = workshop
        self.symdb = [str(program), "--db", str(index), "--json"]
        self.notes = index.with_name(index.name + ".txt")
        self.indexed = set(self.notes.read_text().split()) if self.notes.exists() else set()
        self.cached = {path.name: path for path in (workshop.folder / "conda").rglob("*.conda")}
        self.cached |= {path.name: path for path in (workshop.folder / "conda").rglob("*.tar.bz2")}

    def index(self, wheels: list[str], records: list[dict[str, Any]]) -> None:
        names = [record["fn"] for record in records if record["fn"] not in self.indexed]
        files = [self.cached[name] for name in names if name in self.cached]
        folder = self.workshop.folder / "downloads"
        if specs := [spec for spec in wheels if spec not in self.indexed]:
            download = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--no-cache-dir",
            ]
            self.workshop.run(*download, "--only-binary", ":all:", "-d", folder, *specs)
            files.append(folder)
        if files:
            self.workshop.run(*self.symdb, "index", "-q", *files)
        shutil.rmtree(folder, ignore_errors=True)
        self.indexed |= {*names, *specs}
        self.notes.write_text("\n".join(self.indexed))

    def ask(self, case: Case, prefix: Path, *words: str | Path) -> dict[str, Any]:
        variables = user_variables(case, prefix)
        result = subprocess.run(
            [*self.symdb, *words], env=variables, cwd=prefix, capture_output=True
        )
        return dict(json.loads(result.stdout))


def depends_on_host(finding: Finding, prefix: Path) -> bool:
    """No package has the library that is missing, or one of the system's is at fault."""
    if finding["provider_package"]:
        return False
    provider = finding["provider"] or ""
    outside = provider.startswith("/") and not provider.startswith((str(prefix), "/prefix"))
    return outside or finding["cause"] == "missing-library"


def verdicts(prefix: Path, *replies: dict[str, Any]) -> list[set[tuple[str, str]]]:
    """Of each reply, without the packages that the host fails in doctor's, which is the first."""
    by_host = {blamed(one) for one in replies[0]["findings"] if depends_on_host(one, prefix)}
    return [
        {(one["cause"], blamed(one)) for one in reply["findings"] if blamed(one) not in by_host}
        for reply in replies
    ]


def time_torch_project(comparer: Comparer, table: Table) -> None:
    workshop = comparer.workshop
    project = workshop.folder / "torch-project"
    shutil.rmtree(project, ignore_errors=True)
    workshop.run(*UV, "init", "--bare", "--python", PYTHON, project)
    workshop.run(*UV, "add", "--project", project, "--python", sys.executable, *TORCH_PROJECT)
    comparer.index(installed_wheels(project / ".venv"), [])
    check = [*comparer.symdb, "check", str(project / "uv.lock"), "--strict"]
    uv = str(Path(sys.executable).with_name("uv"))
    sync = [
        uv,
        "sync",
        "-q",
        "--frozen",
        "--offline",
        "--project",
        str(project),
        "-p",
        sys.executable,
    ]
    sync += ["--cache-dir", workshop.variables["UV_CACHE_DIR"]]
    ours, theirs = medians(check, sync, rounds=3, runs=5, prepare=f"rm -rf {project}/.venv")
    table.ratio("`check` of a torch project, to `uv sync`", ours, theirs, 0.5, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="FAMILY.CASE", help="globs")
    parser.add_argument("--symdb", type=Path, default=Path(__file__).parents[1] / "build/symdb")
    parser.add_argument("--index-only", action="store_true", help="compare nothing")
    arguments = parser.parse_args()
    workshop = Workshop(arguments.folder.resolve())
    comparer = Comparer(workshop, arguments.symdb.resolve(), workshop.folder / "whole-index")

    agreements = []
    for case in chosen_cases(arguments.only):
        if case.edit or "LD_" in "".join(case.variables):
            continue  # No lock file says these things.
        prefix = workshop.install(case)
        wheels, records = installed_wheels(prefix), installed_records(prefix)
        comparer.index(wheels, records)
        if arguments.index_only:
            continue
        lock = workshop.folder / "locks" / f"{case.label}.txt"
        lock.parent.mkdir(exist_ok=True)
        lock.write_text(lock_text(wheels, records) + "\n")
        replies = [
            comparer.ask(case, prefix, "doctor", prefix),
            comparer.ask(case, prefix, "check", lock),
        ]
        installed, locked = verdicts(prefix, *replies)
        agreements.append(installed == locked)
        if installed != locked:
            print(f"{case.label}: doctor {sorted(installed)}, check {sorted(locked)}", flush=True)
    if arguments.index_only:
        return 0

    table = Table()
    table.share("`check` has doctor's causes and packages", agreements, 1)
    time_torch_project(comparer, table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
