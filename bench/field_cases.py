"""The field benchmark's cases, and how each is installed and really imported.

A file of bench/field is one family. Its keys:

    held_out   true if the family was not looked at while symdb's rules were written
    nearby     {pip = [...], conda = [...]}: versions to index besides those that its cases pin
    case       a list of tables, with the members of Case

Cause labels are model-labelled. Whether a case fails is decided by running its code.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

FAMILIES = Path(__file__).parent / "field"
UV = [sys.executable, "-m", "uv", "-q"]
PYTHON = "3.11"


@dataclass
class Case:
    family: str
    held_out: bool
    name: str
    code: str  # What the user runs.
    report: str = ""  # The public one that it is rebuilt from, as OWNER/REPOSITORY#NUMBER.
    python: str = PYTHON  # Of a venv. It is looked for on PATH, and among pyenv's.
    # Installed in this order. Those that are forced come without their dependencies.
    conda: list[str] = field(default_factory=list)
    conda_forced: list[str] = field(default_factory=list)  # NAME=VERSION[=BUILD], with globs.
    pip: list[str] = field(default_factory=list)
    pip_later: list[str] = field(default_factory=list)  # By a second command.
    pip_forced: list[str] = field(default_factory=list)
    edit: str = ""  # A shell command that changes files, run in the prefix.
    variables: dict[str, str] = field(default_factory=dict)  # {prefix} stands for the prefix.
    # The label of a failure. Any of these causes is right, and any of these packages: the provider,
    # or the consumer if no provider is at fault.
    causes: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    # A shell command that cures it, run in the prefix. Empty if no package can.
    cure: str = ""

    @property
    def label(self) -> str:
        return f"{self.family}.{self.name}"


@dataclass
class Family:
    name: str
    cases: list[Case]
    pip: set[str]  # To index.
    conda: set[str]


def read_family(path: Path) -> Family:
    table = tomllib.loads(path.read_text())
    cases = [Case(path.stem, table.get("held_out", False), **one) for one in table["case"]]
    nearby = table.get("nearby", {})
    pip = [spec for case in cases for spec in case.pip + case.pip_forced if "==" in spec]
    conda = [spec for case in cases for spec in case.conda + case.conda_forced if "=" in spec]
    conda = [spec for spec in conda if spec.replace("-", "_").split("=")[0].isidentifier()]
    return Family(
        path.stem, cases, {*pip, *nearby.get("pip", [])}, {*conda, *nearby.get("conda", [])}
    )


def read_families() -> list[Family]:
    return [read_family(path) for path in sorted(FAMILIES.glob("*.toml"))]


def chosen_cases(globs: list[str]) -> list[Case]:
    cases = [case for family in read_families() for case in family.cases]
    return [case for case in cases if any(fnmatch(case.label, glob) for glob in globs)]


def interpreter(version: str) -> str:
    if version == PYTHON:
        return sys.executable
    of_pyenv = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    return str(of_pyenv[-1]) if of_pyenv else version


class Workshop:
    """A folder with the installers' caches, the packages to index and the environments."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.wheels = folder / "wheels"
        self.wheels.mkdir(parents=True, exist_ok=True)
        self.variables = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "UV_CACHE_DIR": str(folder / "uv"),
            "UV_SYSTEM_CERTS": "1",
            "CONDA_PKGS_DIRS": str(folder / "conda"),
            "MAMBA_ROOT_PREFIX": str(folder / "mamba"),
        }
        self.listing = cache(self._listing)

    def run(self, *command: str | Path) -> str:
        result = subprocess.run(command, env=self.variables, capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(f"{command[:6]} failed: {(result.stdout + result.stderr)[-1500:]}")
        return result.stdout

    def _listing(self, name: str) -> list[dict[str, Any]]:
        saved = self.folder / "listings" / f"{name}.json"
        if not saved.exists():
            saved.parent.mkdir(exist_ok=True)
            saved.write_text(self.run("micromamba", "search", "--json", "-c", "conda-forge", name))
        return list(json.loads(saved.read_text())["result"]["pkgs"])

    def conda_build(self, spec: str) -> dict[str, Any]:
        """The last build of NAME=VERSION[=BUILD], for this Python if it has one."""
        name, version, build = [*spec.split("="), "*"][:3]
        records = [
            record
            for record in self.listing(name)
            if (fnmatch(record["version"], version) or record["version"].startswith(f"{version}."))
            and fnmatch(record["build"], build)
        ]
        if not records:
            raise RuntimeError(f"conda-forge lists no {spec}")
        return max(
            records,
            key=lambda one: (
                any(need.startswith(f"python_abi {PYTHON}.") for need in one["depends"]),
                not one.get("track_features") and "cuda" not in one["build"],
                one["build_number"],
                one["timestamp"],
            ),
        )

    def package_file(self, spec: str, conda: bool) -> Path:
        """Downloads it, unless it is there."""
        if conda:
            record = self.conda_build(spec)
            if not any((self.folder / "conda").rglob(record["fn"])):
                listing = self.folder / "explicit.txt"
                listing.write_text(f"@EXPLICIT\n{record['url']}\n")
                create = ["micromamba", "create", "-yq", "--download-only"]
                self.run(*create, "-p", self.folder / "unused", "-f", listing)
            return next((self.folder / "conda").rglob(record["fn"]))
        folder = self.wheels / spec
        if not any(folder.glob("*.whl")):
            download = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--no-cache-dir",
            ]
            self.run(*download, "--only-binary", ":all:", "-d", folder, spec)
        return next(folder.glob("*.whl"))

    def force(self, prefix: Path, specs: list[str]) -> None:
        """micromamba solves even with --no-deps, and takes an explicit list as it is."""
        records = [self.conda_build(spec) for spec in specs]
        installed = {path.name.rsplit("-", 2)[0] for path in (prefix / "conda-meta").glob("*.json")}
        if names := [record["name"] for record in records if record["name"] in installed]:
            self.run("micromamba", "remove", "-yq", "--force", "-p", prefix, *names)
        listing = prefix / "forced.txt"
        listing.write_text("\n".join(["@EXPLICIT", *(record["url"] for record in records)]))
        self.run("micromamba", "install", "-yq", "--no-pyc", "-p", prefix, "-f", listing)

    def install(self, case: Case) -> Path:
        prefix = self.folder / "environments" / case.label
        forced = [f"{spec} alone" for spec in case.conda_forced]
        recipe = json.dumps([case.conda, forced, case.pip, case.pip_forced, case.edit])
        recipe += " ".join(case.pip_later) + ("" if case.python == PYTHON else case.python)
        if (prefix / "recipe").exists() and (prefix / "recipe").read_text() == recipe:
            return prefix
        shutil.rmtree(prefix, ignore_errors=True)
        if case.conda:
            python = [] if case.conda[0].startswith("python=") else [f"python={PYTHON}"]
            create = ["micromamba", "create", "-yq", "--no-pyc", "-c", "conda-forge"]
            self.run(*create, "-p", prefix, *python, *case.conda)
        else:
            self.run(*UV, "venv", "--python", interpreter(case.python), prefix)
        if case.conda_forced:
            self.force(prefix, case.conda_forced)
        install = [*UV, "pip", "install", "--only-binary", ":all:", "-p", f"{prefix}/bin/python"]
        if case.pip:
            self.run(*install, *case.pip)
        if case.pip_later:
            self.run(*install, *case.pip_later)
        if case.pip_forced:
            self.run(*install, "--no-deps", "--reinstall", *case.pip_forced)
        if case.edit:
            self.run("bash", "-ec", f'cd "$0"; {case.edit}', prefix)
        (prefix / "recipe").write_text(recipe)
        return prefix


def user_variables(case: Case, prefix: Path) -> dict[str, str]:
    own = {name: value.format(prefix=prefix) for name, value in case.variables.items()}
    return {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(prefix), "LANG": "C.UTF-8"} | own


def real_error(case: Case, prefix: Path, code: str) -> str:
    """What the environment's Python prints if the code fails, and empty if it works."""
    result = subprocess.run(
        [prefix / "bin/python", "-c", code],
        env=user_variables(case, prefix),
        cwd=prefix,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    return "" if result.returncode == 0 else result.stderr or f"exit status {result.returncode}"
