#!/usr/bin/env python3
"""Score `fix --yes` against real imports: in a round of bench/rounds, or in the field benchmark.

A round is a file of cases (field_cases.py) that are rebuilt from public reports. The real import is
run before and after, and again after --undo.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from field_cases import Case, Workshop, chosen_cases, real_error

ROUNDS = Path(__file__).parent / "rounds"
SPARE_BYTES = 30 * 10**9  # The trials of one case with torch can take half of that.


def files_of(prefix: Path) -> dict[Path, object]:
    """With their sizes and times or their targets, but for what a real import writes."""
    paths = [path for top in ("bin", "lib", "conda-meta") for path in (prefix / top).rglob("*")]
    return {
        path: path.readlink() if path.is_symlink() else (path.stat().st_size, path.stat().st_mtime)
        for path in paths
        if not path.is_dir() and "__pycache__" not in path.parts
    }


def system_packages() -> set[str]:
    listing = subprocess.check_output(["dpkg", "--get-selections"], text=True)
    return {line.split()[0] for line in listing.splitlines() if line.endswith("\tinstall")}


class Scorer:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.workshop = Workshop(arguments.folder.resolve())
        self.tally = Counter[str]()
        self.ratios: list[float] = []

    def variables_of(self, case: Case, prefix: Path) -> dict[str, str]:
        own = {name: value.format(prefix=prefix) for name, value in case.variables.items()}
        return self.workshop.variables | own

    def ask(self, case: Case, prefix: Path, command: str, *words: str) -> Any:
        result = subprocess.run(
            [self.arguments.symdb, "--db", "@builtin", command, "--json", *words],
            env=self.variables_of(case, prefix),
            cwd=prefix,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        with (self.workshop.folder / f"{case.label}.log").open("a") as log:
            log.write(result.stderr + result.stdout)
        return json.loads(result.stdout or "{}")

    def fix(self, case: Case, prefix: Path) -> Any:
        is_import = re.fullmatch(r"import [\w.]+(, [\w.]+)*", case.code)
        modules = case.code.removeprefix("import ").split(", ")
        test = modules if is_import else ["--", "python", "-c", case.code]
        return self.ask(case, prefix, "fix", "--yes", "--env", str(prefix), *test)

    def time_against_known_cure(self, case: Case, prefix: Path) -> None:
        """Both have the packages in their installer's cache by now."""
        start = time.monotonic()
        self.fix(case, prefix)
        ours = time.monotonic() - start
        self.ask(case, prefix, "fix", "--undo", "--env", str(prefix))
        for _ in range(2):
            for folder in list(prefix.glob("lib/*/site-packages/**/__pycache__")):
                shutil.rmtree(folder, ignore_errors=True)
            start = time.monotonic()
            real_error(case, prefix, case.code)
            self.workshop.run("bash", "-ec", f'cd "$0"; {case.cure}', prefix)
            real_error(case, prefix, case.code)
            theirs = time.monotonic() - start
            shutil.rmtree(prefix)
            self.workshop.install(case)
        self.ratios.append(ours / theirs)

    def step_cures(self, case: Case, prefix: Path, steps: list[list[str]]) -> bool:
        """A system package is removed again, with what it has brought."""
        before = system_packages()
        if steps and steps[0][:3] == ["sudo", "apt", "install"]:
            if not self.arguments.apt:
                return False
            self.workshop.run("apt-get", "install", "-y", "--no-install-recommends", *steps[0][3:])
            steps = steps[1:]
        if not steps or steps[-1][0] != "xvfb-run":  # That runs the test itself.
            steps = [*steps, ["python", "-c", case.code]]
        lines = [shlex.join(step) for step in steps]
        if steps[0][:2] == ["micromamba", "activate"]:
            lines.insert(0, 'eval "$(micromamba shell hook -s bash)"')
        variables = self.variables_of(case, prefix)
        variables["PATH"] = f"{prefix}/bin:{variables['PATH']}"
        script = ["/bin/bash", "-ec", "\n".join(lines)]
        result = subprocess.run(script, env=variables, cwd=prefix, capture_output=True)
        if added := system_packages() - before:
            self.workshop.run("apt-get", "purge", "-y", *added)
        shutil.rmtree(f"{prefix}.old", ignore_errors=True)
        (prefix / "recipe").unlink(missing_ok=True)
        return result.returncode == 0

    def score_failure(self, case: Case, prefix: Path, reply: Any) -> str:
        is_cured = not real_error(case, prefix, case.code)
        if (reply.get("state") == "cured") != is_cured or "error" in reply:
            return f"WRONG: {reply.get('state') or reply}"
        if is_cured:
            return "cured"
        fixes = [fix for finding in reply["findings"] for fix in finding["fixes"]]
        steps = reply["cure"]["steps"] if reply["cure"] else reply["steps"]
        if not steps and fixes:
            steps = [step["arguments"] for step in fixes[0]["steps"]]
        print(f"  {reply['summary']}\n  step: {' && '.join(map(shlex.join, steps))}")
        kind = "not cured, though a package can" if case.cure else "not cured"
        return f"{kind}, and {'its' if self.step_cures(case, prefix, steps) else 'no'} step works"

    def score(self, case: Case) -> None:
        prefix = self.workshop.install(case)
        (self.workshop.folder / f"{case.label}.log").unlink(missing_ok=True)
        error = real_error(case, prefix, case.code)
        before = files_of(prefix)
        findings = self.ask(case, prefix, "doctor", str(prefix)).get("findings")
        start = time.monotonic()
        reply = self.fix(case, prefix)
        seconds = time.monotonic() - start
        is_unchanged = files_of(prefix) == before
        if error:
            outcome = self.score_failure(case, prefix, reply)
            self.tally["doctor has a finding"] += bool(findings)
        else:
            outcome = "healthy" if reply.get("state") == "healthy" else "WRONG: it is healthy"
            self.tally["doctor has a finding where the import works"] += bool(findings)
        if (reply.get("cure") or {}).get("applied"):
            self.ask(case, prefix, "fix", "--undo", "--env", str(prefix))
            is_unchanged = files_of(prefix) == before
        if not is_unchanged:
            outcome = "WRONG: the environment is not as it was"
        changes = (reply.get("cure") or {}).get("changes", [])
        made = ", ".join(f"{one['package']} {one['from']} -> {one['to']}" for one in changes[:3])
        trials = len(reply.get("tried", []))
        print(f"{case.label}: {outcome}; {trials} trials, {seconds:.0f} s; {made}", flush=True)
        self.tally[outcome] += 1
        if self.arguments.time and outcome == "cured" and case.cure:
            self.time_against_known_cure(case, prefix)


def cases_of(name: str, globs: list[str]) -> list[Case]:
    if name == "field":
        return chosen_cases(globs)
    tables = tomllib.loads((ROUNDS / f"{name}.toml").read_text())["case"]
    cases = [Case(f"round-{name}", True, **table) for table in tables]
    return [case for case in cases if any(fnmatch(case.name, glob) for glob in globs)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("round", help="its number, or `field`")
    parser.add_argument("folder", type=Path, help="for caches, environments and logs")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="CASE", help="globs")
    parser.add_argument("--keep", action="store_true", help="keep environments for the next run")
    parser.add_argument("--time", action="store_true", help="compare with each known cure")
    parser.add_argument("--apt", action="store_true", help="as root, take the steps that need apt")
    parser.add_argument("--symdb", type=Path, default=Path(__file__).parents[1] / "build/symdb")
    arguments = parser.parse_args()
    scorer = Scorer(arguments)
    for case in cases_of(arguments.round, arguments.only):
        scorer.score(case)
        if not arguments.keep:
            shutil.rmtree(scorer.workshop.folder / "environments" / case.label)
        if shutil.disk_usage(arguments.folder).free < SPARE_BYTES:
            scorer.workshop.run("uv", "cache", "clean")
    for what, count in sorted(scorer.tally.items()):
        print(f"{count:4} {what}")
    if scorer.ratios:
        median = statistics.median(scorer.ratios)
        print(f"{median:.1f} x the known cure and two imports (median of {len(scorer.ratios)})")
    return 1 if any(what.startswith("WRONG") for what in scorer.tally) else 0


if __name__ == "__main__":
    sys.exit(main())
