#!/usr/bin/env python3
"""Run doctor's fixes, as they are printed, in the failing environments of bench/field.

It takes the folder that `field.py --keep` leaves. Each fix runs in a copy of its environment, with
the real installers. Exits 1 if a figure misses its target.
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from field_cases import UV, Case, Workshop, chosen_cases, real_error, user_variables
from measure import Table

OF_VERSIONS = {
    "provider-too-new",
    "provider-too-old",
    "numpy-abi",
    "dual-abi",
    "build-variant",
    "duplicate-library",
    "runtime-too-old",
}


@dataclass
class Outcome:
    imports: bool
    no_worse: bool
    said: str


@contextlib.contextmanager
def disposable(prefix: Path) -> Iterator[None]:
    """Installers replace files and do not edit them, so the copy is made of hard links."""
    aside = prefix.with_name(prefix.name + ".aside")
    prefix.rename(aside)
    try:
        subprocess.run(["cp", "-al", aside, prefix], check=True)
        if (history := prefix / "conda-meta/history").exists():
            history.unlink()
            shutil.copy(aside / "conda-meta/history", history)
        yield
    finally:
        shutil.rmtree(prefix, ignore_errors=True)
        aside.rename(prefix)


def broken_requirements(workshop: Workshop, prefix: Path) -> int:
    command = [*UV[:-1], "pip", "check", "-p", f"{prefix}/bin/python"]
    result = subprocess.run(command, env=workshop.variables, capture_output=True, text=True)
    return (result.stdout + result.stderr).count("The package `")


def apply(workshop: Workshop, case: Case, prefix: Path, command: str) -> Outcome:
    before = broken_requirements(workshop, prefix)
    variables = workshop.variables | user_variables(case, prefix)
    variables["PATH"] += f":{Path(sys.executable).parent}:{workshop.variables['PATH']}"
    with disposable(prefix):
        # A command may set a variable, so the import runs in the same shell.
        script = f'set -e\n{command}\nexec "$0" -c "$1"'
        result = subprocess.run(
            ["bash", "-c", script, prefix / "bin/python", case.code],
            env=variables,
            cwd=prefix,
            input="y\n",
            capture_output=True,
            text=True,
            errors="replace",
        )
        said = " / ".join(result.stderr.strip().splitlines()[-3:])[-400:]
        no_worse = broken_requirements(workshop, prefix) <= before
    return Outcome(result.returncode == 0, no_worse, said)


def fixes_of(symdb: list[str], case: Case, prefix: Path) -> list[dict[str, Any]]:
    """Those of the first finding that have a command. Where doctor finds nothing it advises run."""
    variables = user_variables(case, prefix)
    for words in (["doctor", str(prefix)], ["run", "--", "python", "-c", case.code]):
        result = subprocess.run([*symdb, *words], env=variables, cwd=prefix, capture_output=True)
        if findings := json.loads(result.stdout)["findings"]:
            break
        print(f"{case.label}: {words[0]} finds nothing", flush=True)
    return [fix for finding in findings[:1] for fix in finding["fixes"] if fix["command"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="FAMILY.CASE", help="globs")
    parser.add_argument("--symdb", type=Path, default=Path(__file__).parents[1] / "build/symdb")
    parser.add_argument("--db", type=Path, help="default: FOLDER/index")
    arguments = parser.parse_args()
    workshop = Workshop(arguments.folder.resolve())
    index = (arguments.db or workshop.folder / "index").resolve()
    symdb = [str(arguments.symdb.resolve()), "--db", str(index), "--json"]

    firsts: list[Outcome] = []
    verified: list[Outcome] = []
    for case in chosen_cases(arguments.only):
        prefix = workshop.install(case) if case.causes else None
        if prefix is None or not real_error(case, prefix, case.code):
            continue
        curable = bool(OF_VERSIONS & set(case.causes)) and not case.edit
        fixes = fixes_of(symdb, case, prefix)
        if curable and not fixes:
            firsts.append(Outcome(False, True, ""))
            print(f"{case.label}: NO COMMAND", flush=True)
        for position, fix in enumerate(fixes):
            is_first = curable and position == 0
            if not is_first and not fix["verified"]:
                continue
            outcome = apply(workshop, case, prefix, fix["command"])
            firsts += [outcome] * is_first
            verified += [outcome] * fix["verified"]
            if not outcome.imports or (is_first and not outcome.no_worse):
                verdict = "breaks a requirement" if outcome.imports else f"FAILS: {outcome.said}"
                mark = "verified" if fix["verified"] else "untested"
                print(
                    f"{case.label}: fix {position + 1}, {mark}: {fix['command']}: {verdict}",
                    flush=True,
                )

    table = Table()
    table.share("the first command makes the import work", [one.imports for one in firsts], 0.95)
    table.share("it leaves `pip check` no worse", [one.no_worse for one in firsts], 0.9)
    table.share("a verified fix works", [one.imports for one in verified], 1)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
