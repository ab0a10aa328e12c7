#!/usr/bin/env python3
"""Hold symdb to uv, Poetry, PDM and pixi on generated projects.

For each seed, the project's own tool locks and installs it. Then symdb must judge the same
packages, ask no registry for a package that the tool did not ask for it, and print a fix that cures
the import, keeps the private package private, and lasts through a fresh sync and a fresh lock.
Exits 1 if any project fails.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from project_shapes import commands_of, make_shape, write_project
from tiny_registry import PRIVATE, SITE, STRANGERS_MARK, Registries, serving, write_registries


class Mismatch(Exception):
    pass


def expect(holds: bool, message: str) -> None:
    if not holds:
        raise Mismatch(message)


class Trial:
    def __init__(self, seed: int, symdb: Path, tools: Path, home: Path) -> None:
        self.shape = make_shape(seed)
        self.commands = commands_of(self.shape)
        self.symdb, self.folder = symdb, home / "project"
        self.prefix = self.folder / self.commands.environment
        self.lock = self.folder / f"{self.shape.tool}.lock"
        path = [Path(sys.executable).parent, tools, "/usr/local/bin", "/usr/bin", "/bin"]
        self.variables = {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "https_proxy": "http://127.0.0.1:1",  # Nothing but loopback can be reached.
            "no_proxy": "127.0.0.1",
            "PDM_CHECK_UPDATE": "0",
            "POETRY_KEYRING_ENABLED": "false",
            "POETRY_VIRTUALENVS_IN_PROJECT": "true",
            "UV_PYTHON_DOWNLOADS": "never",
        }

    def attempt(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def shell(self, command: str) -> None:
        result = self.attempt("bash", "-ec", command)
        expect(result.returncode == 0, f"`{command}` failed:\n{result.stdout}{result.stderr}")

    def ask(self, *words: object) -> Any:
        result = self.attempt(self.symdb, *words, "--json")
        expect(PRIVATE not in result.stdout + result.stderr, f"{words[0]} shows the token")
        reply = json.loads(result.stdout)
        expect("findings" in reply, f"{words[0]} failed: {result.stderr}")
        return reply

    def imports(self) -> bool:
        python = self.prefix / ("bin/start" if self.shape.tool == "pixi" else "bin/python")
        return self.attempt(python, "-c", f"import {self.shape.provider}app").returncode == 0

    def installed(self) -> set[tuple[str, ...]]:
        if self.shape.tool == "pixi":
            records = self.folder.glob(".pixi/envs/default/conda-meta/*.json")
            return {tuple(path.stem.split("-")[:2]) for path in records}
        return {tuple(path.stem.split("-")) for path in (self.prefix / SITE).glob("*.dist-info")}

    def compare_packages(self) -> None:
        judged = {
            (one["package"], one["version"]) for one in self.ask("check", self.lock)["locked"]
        }
        installed = self.installed()
        expect(judged == installed, f"judged {judged - installed}, missed {installed - judged}")

    def drift(self, registries: Registries) -> None:
        index = registries.private if self.shape.provider == "own" else registries.public
        options = f"--no-config --default-index {index}/simple"
        self.shell(f"uv pip install {options} {self.shape.provider}==2.0")

    def expect_cure(self, when: str) -> None:
        expect(self.imports(), f"the import fails {when}")
        mark = self.prefix / SITE / "own" / STRANGERS_MARK
        expect(not mark.exists(), f"a stranger's package is installed {when}")

    def run(self, registries: Registries) -> None:
        write_project(self.shape, registries, self.folder)
        commands = self.commands
        self.shell(f"{commands.lock}; {commands.plain_sync}")
        self.compare_packages()
        if commands.consumers_sync.strip() != commands.plain_sync:
            self.shell(commands.consumers_sync)
        has_drifted = "drift" in self.shape.traits
        if has_drifted:
            self.drift(registries)
        expect(not self.imports(), "the project is not broken")

        by_tool = registries.take_asked()
        self.ask("check", self.lock, "--fetch", "--db", self.folder.parent / "checked")
        findings = self.ask("doctor", self.prefix, "--fetch")["findings"]
        besides = registries.take_asked() - by_tool
        expect(not besides, f"only symdb asked for {besides}")
        expect(len(findings) == 1, f"there are {len(findings)} findings")
        fix = findings[0]["fixes"][0]
        expect(fix["verified"] and fix["command"], f"the first fix is {fix}")

        manifests = {path: path.read_text() for path in self.folder.glob("*.toml")}
        self.shell(fix["command"])
        self.expect_cure(f"after `{fix['command']}`")
        is_unchanged = all(path.read_text() == text for path, text in manifests.items())
        expect(is_unchanged or not has_drifted, "a drift has changed the project")
        shutil.rmtree(self.prefix)
        self.shell(commands.consumers_sync)
        self.expect_cure(f"after `{fix['command']}` and a fresh sync")
        self.lock.unlink()
        self.shell(f"{commands.lock}; {commands.consumers_sync}")
        self.expect_cure(f"after `{fix['command']}` and a fresh lock")


def try_seed(seed: int, symdb: Path, tools: Path, root: Path, home: Path) -> None:
    """`root` is what write_registries has filled. Raises Mismatch."""
    with serving(root) as registries:
        Trial(seed, symdb, tools, home).run(registries)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, help="the folder of poetry, pdm and pixi")
    parser.add_argument("--symdb", type=Path, default=Path("build/symdb"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="a folder for the projects that fail")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "registries")
        write_registries(root)

        def passes(seed: int) -> bool:
            home = (arguments.keep or Path(scratch)).resolve() / str(seed)
            try:
                try_seed(seed, arguments.symdb.resolve(), arguments.tools.resolve(), root, home)
            except Mismatch as mismatch:
                print(f"seed {seed} ({make_shape(seed).tool}): {mismatch}", flush=True)
                return False
            shutil.rmtree(home)
            return True

        with ThreadPoolExecutor(arguments.jobs) as pool:
            results = list(pool.map(passes, seeds))
    tools = [make_shape(seed).tool for seed in seeds]
    passed = Counter(tool for tool, result in zip(tools, results, strict=True) if result)
    for tool, count in Counter(tools).items():
        print(f"{tool}: {passed[tool]} of {count}")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
