#!/usr/bin/env python3
"""Holds `doctor` to the real import, in real Windows environments under Wine.

Each case of corpus/windows.toml is installed with uv or micromamba. It is broken if its imports
fail, or if Wine's log shows that a package's DLL lacks an export. `doctor` sees only the folder.
Its first fix is then carried out, and the imports run again.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Table
from wine import CPP_RUNTIME, Wine, absent_dlls, stubbed_dlls

HERE = Path(__file__).parent
SYMDB = HERE.parent / "build/symdb"
FOR_WINDOWS = ["--python-version", "3.11", "--python-platform", "x86_64-pc-windows-msvc"]
OLD_RUNTIME = "pyqt5-qt5==5.15.2"  # It has msvcp140.dll 14.26.
# Those of Windows that Wine lacks.
BEYOND_WINE = re.compile(r"(api|ext)-ms-.*|(icu.*|dxcore|directml|bcryptprimitives)\.dll")


@dataclass
class Case:
    name: str
    imports: list[str]
    install: list[str]
    force: list[str] = field(default_factory=list)  # Installed without their dependencies.
    conda: bool = False  # Otherwise a venv of a Python that has no msvcp140.dll, as python.org's.
    runtime: str = "new"  # In System32. Or "old", or "none".
    delete: list[str] = field(default_factory=list)  # Globs, from site-packages on.
    copy: dict[str, str] = field(default_factory=dict)  # A wheel's DLLs, into a folder of the base.
    needs_system: bool = False  # No package can cure it.
    unseen: bool = False  # It was chosen after the code was written.


def uv_install(target: Path, *words: str) -> None:
    command = ["uv", "pip", "install", "-q", *FOR_WINDOWS, "--only-binary", ":all:"]
    subprocess.run([*command, "--target", target, *words], check=True)


class Machine:
    def __init__(self, prefix: Path) -> None:
        self.wine = Wine(prefix)
        self.conda = self.wine.drive / "conda"
        self.old = self.wine.drive.parent / "old-runtime"
        if not self.conda.exists():
            command = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", "win-64"]
            variables = os.environ | {"CONDA_OVERRIDE_WIN": "10"}
            subprocess.run([*command, "-p", self.conda, "python=3.11"], env=variables, check=True)
            uv_install(self.old, OLD_RUNTIME)

    def set_runtime(self, kind: str) -> None:
        for name in (f"{stem}.dll" for stem in CPP_RUNTIME):
            (self.wine.system32 / name).unlink(missing_ok=True)
            old = self.old / "PyQt5/Qt5/bin" / name
            if kind != "none":
                source = old if kind == "old" and old.exists() else self.conda / name
                shutil.copy(source, self.wine.system32)


class Environment:
    def __init__(self, machine: Machine, case: Case) -> None:
        self.machine = machine
        self.imports = case.imports
        self.folder = machine.wine.drive / "case"
        shutil.rmtree(self.folder, ignore_errors=True)
        base = self.folder / "base"
        shutil.copytree(machine.conda, base, copy_function=os.link)
        self.prefix = base if case.conda else self.make_venv(base)
        self.python = self.prefix / ("python.exe" if case.conda else "Scripts/python.exe")
        self.site = self.prefix / "Lib/site-packages"
        machine.set_runtime(case.runtime)
        self.install(*case.install)
        if case.force:
            self.install("--no-deps", *case.force)
        for pattern in case.delete:
            for path in self.site.glob(pattern):
                path.unlink()
        for wheel, pattern in case.copy.items():
            uv_install(self.folder / "other", "--no-deps", wheel)
            for path in (self.folder / "other").glob(pattern):
                shutil.copy(path, base)

    def make_venv(self, base: Path) -> Path:
        for pattern in ("msvcp140*.dll", "concrt140.dll", "vcomp140.dll"):
            for path in list(base.rglob(pattern)):
                path.unlink()
        for pattern in ("vc14_runtime-*", "vcomp14-*"):
            for path in (base / "conda-meta").glob(pattern):
                path.unlink()
        venv = self.folder / "venv"
        (venv / "Scripts").mkdir(parents=True)
        shutil.copy(base / "Lib/venv/scripts/nt/python.exe", venv / "Scripts")
        home = self.machine.wine.windows_path(base)
        (venv / "pyvenv.cfg").write_text(f"home = {home}\nversion = 3.11.16\n")
        return venv

    def install(self, *words: str) -> None:
        """uv puts a wheel's data into the target, and on Windows that goes into the prefix."""
        uv_install(self.site, *words)
        if (self.site / "Library").exists():
            shutil.copytree(self.site / "Library", self.prefix / "Library", dirs_exist_ok=True)
            shutil.rmtree(self.site / "Library")
            for record in self.site.glob("*.dist-info/RECORD"):
                record.write_text(re.sub(r"(?m)^Library/", "../../Library/", record.read_text()))

    def verdict(self, modules: list[str]) -> str:
        code = "; ".join(f"import {name}" for name in modules)
        status, log = self.machine.wine.run(self.python, "-c", code)
        system32 = {path.name.lower() for path in self.machine.wine.system32.iterdir()}
        of_wine = system32 - {f"{stem}.dll" for stem in CPP_RUNTIME}
        lacking = {name for name in stubbed_dlls(log) - of_wine if not BEYOND_WINE.fullmatch(name)}
        if lacking:
            return "broken"
        if status == 0:
            return "healthy"
        is_wines = "unimplemented function" in log or any(
            map(BEYOND_WINE.fullmatch, absent_dlls(log))
        )
        return "beyond Wine" if is_wines else "broken"

    def findings(self) -> Any:
        command: list[str | Path] = [SYMDB, "--db", "@builtin", "doctor", self.prefix, "--json"]
        return json.loads(subprocess.run(command, capture_output=True).stdout)["findings"]

    def module_of(self, path: str) -> str:
        return ".".join(
            Path(path.split(".cp311")[0].removesuffix(".pyd")).relative_to(self.site).parts
        )

    def carry_out(self, fix: Any) -> bool:
        """Returns whether it is one that can be carried out here."""
        words = [word for step in fix["steps"] for word in step["arguments"]]
        if order := re.fullmatch(r"Import (\w+) before (\w+)\.", fix["summary"]):
            self.imports = sorted(self.imports, key=lambda name: name.split(".")[0] != order[1])
        elif aside := re.fullmatch(r"Move (.*) aside\.", fix["summary"]):
            Path(aside[1]).unlink()
        elif any("VCRedist" in word for word in words):
            self.machine.set_runtime("new")
        elif "pip" in words:
            pins = [word for word in words if re.search("[<=>]", word)]
            again = [f"--reinstall-package={pins[0].split('=')[0]}"] * (
                "--force-reinstall" in words
            )
            self.install(*pins, *again, *(["--no-deps"] if "--no-deps" in words else []))
        else:
            return False
        return True


@dataclass
class Outcome:
    case: Case
    truth: str
    agrees: bool
    is_false: bool
    is_cured: bool


def run_case(machine: Machine, case: Case) -> Outcome:
    environment = Environment(machine, case)
    truth = environment.verdict(case.imports)
    findings = environment.findings()
    # doctor also looks at the modules that these imports leave alone.
    if findings and truth == "healthy" and findings[0]["affected"][0].endswith(".pyd"):
        environment.imports = [*case.imports, environment.module_of(findings[0]["affected"][0])]
        truth = environment.verdict(environment.imports)
    fixes = findings[0]["fixes"] if findings else []
    is_cured = False
    if truth == "broken" and fixes and environment.carry_out(fixes[0]):
        is_cured = environment.verdict(environment.imports) == "healthy"
    said = f"{findings[0]['cause']}: {findings[0]['summary']}" if findings else "no finding"
    cure = f" | {fixes[0]['summary']} {'cures' if is_cured else 'DOES NOT CURE'}" if fixes else ""
    print(f"{case.name}: {truth} | {said}{cure}", file=sys.stderr, flush=True)
    is_false = bool(findings) and truth == "healthy"
    return Outcome(case, truth, bool(findings) == (truth == "broken"), is_false, is_cured)


def report(outcomes: list[Outcome], title: str, table: Table) -> None:
    judged = [one for one in outcomes if one.truth != "beyond Wine"]
    broken = [one for one in judged if one.truth == "broken"]
    table.row(
        f"{title}: broken; beyond Wine", f"{len(broken)}; {len(outcomes) - len(judged)}", "", True
    )
    table.share(f"{title}: agrees with the import", [one.agrees for one in judged], 0.95)
    table.share(f"{title}: no false finding", [not one.is_false for one in judged], 1)
    curable = [one.is_cured for one in broken if not one.case.needs_system]
    table.share(f"{title}: the first fix cures, where a package can", curable, 0.85)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="for Wine, on the same disk as uv's cache")
    parser.add_argument("names", nargs="*", help="only these cases")
    parser.add_argument("--cases", type=Path, default=HERE / "corpus/windows.toml")
    options = parser.parse_args()
    machine = Machine(options.prefix.resolve())
    cases = [
        Case(name, **table) for name, table in tomllib.loads(options.cases.read_text()).items()
    ]
    chosen = [one for one in cases if one.name in (options.names or [one.name])]
    outcomes = [run_case(machine, one) for one in chosen]
    table = Table()
    report(outcomes, "all", table)
    if unseen := [one for one in outcomes if one.case.unseen]:
        report(unseen, "chosen after the code", table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
