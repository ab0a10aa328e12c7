#!/usr/bin/env python3
"""Score doctor, run and explain against real imports, in the environments of bench/field.

Exits 1 if a figure misses its target.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from field_cases import Case, Family, Workshop, read_families, real_error, user_variables
from measure import Table

Finding = dict[str, Any]
NATIVE_ERROR = re.compile(
    r"undefined symbol|shared object|not found \(required by|static TLS|ELF|more than once"
    r"|size changed|failed to import|_ARRAY_API|different CUDA|operator \S+ does not exist"
)


@dataclass
class Score:
    case: Case
    fails: bool
    agrees: bool  # doctor, on healthy or broken.
    false_findings: int
    # The rest is of failures only.
    doctor_right: bool = False
    wrongly_proved: bool = False
    run_reports: bool = False
    explain_right: bool = False
    said: str = ""

    def misses(self) -> list[str]:
        faults = {"agreement": not self.agrees, "false finding": self.false_findings > 0}
        if self.fails:
            faults |= {"cause": not self.doctor_right, "wrongly proved": self.wrongly_proved}
            faults |= {"run": not self.run_reports, "explain": not self.explain_right}
        return [name for name, missed in faults.items() if missed]


def blamed(finding: Finding) -> str:
    package = finding.get("provider_package") or finding.get("consumer_package") or {"name": ""}
    return str(package["name"])


def blames_rightly(case: Case, finding: Finding) -> bool:
    def plain(name: str) -> str:
        return re.sub("[-_.]+", "-", name.lower())

    return plain(blamed(finding)) in map(plain, case.packages)


def loads(case: Case, prefix: Path, path: str) -> bool:
    """Whether the module imports, or the library opens after its package, but for Python errors."""
    *folders, file = re.split("/site-packages/|/lib-dynload/", path)[-1].split("/")
    module = ".".join([*folders, file.split(".")[0]])
    code = f"import importlib; importlib.import_module({module!r})"
    if not re.search(r"\.(cpython-.*|abi3)\.so$", file):
        package = f"import {folders[0]}" if "/site-packages/" in path and folders else ""
        code = f"{package}\nimport ctypes; ctypes.CDLL({path!r})"
    return not NATIVE_ERROR.search(real_error(case, prefix, code))


class Scorer:
    def __init__(self, workshop: Workshop, program: Path, index: Path) -> None:
        self.workshop = workshop
        self.symdb = [str(program), "--db", str(index), "--json"]

    def index(self, family: Family, keep: bool) -> None:
        for conda, specs in ((False, family.pip), (True, family.conda)):
            files = [self.workshop.package_file(spec, conda) for spec in sorted(specs)]
            if files:
                self.workshop.run(*self.symdb, "index", "-q", *files)
        if not keep:
            shutil.rmtree(self.workshop.wheels, ignore_errors=True)

    def ask(self, case: Case, prefix: Path, *words: str, text: str = "") -> list[Finding]:
        result = subprocess.run(
            [*self.symdb, *words],
            env=user_variables(case, prefix),
            cwd=prefix,
            input=text.encode(),
            capture_output=True,
        )
        return list(json.loads(result.stdout or "{}").get("findings", []))

    def score(self, case: Case, prefix: Path, error: str) -> Score:
        findings = self.ask(case, prefix, "doctor", str(prefix))
        # The finding that matches a failure's label is true of the code itself.
        others = [one for one in findings if one["cause"] not in case.causes]
        false = [one for one in others if all(loads(case, prefix, p) for p in one["affected"][:3])]
        score = Score(case, bool(error), bool(error) == bool(findings), len(false))
        score.said = "; ".join(
            f"{f['cause']} ({f['confidence']}) {blamed(f)}" for f in findings[:3]
        )
        if not error:
            return score
        if findings:
            right_cause = findings[0]["cause"] in case.causes
            score.doctor_right = right_cause and blames_rightly(case, findings[0])
            score.wrongly_proved = not right_cause and findings[0]["confidence"] == "proved"
        score.run_reports = bool(self.ask(case, prefix, "run", "--", "python", "-c", case.code))
        elsewhere = "/home/user/miniforge3/envs/work" if case.conda else "/home/user/work/.venv"
        explained = self.ask(case, prefix, "explain", text=error.replace(str(prefix), elsewhere))
        score.explain_right = bool(explained) and blames_rightly(case, explained[0])
        score.said += "".join(f" | explain: {f['cause']} {blamed(f)}" for f in explained[:1])
        return score


def add_rows(table: Table, part: str, scores: list[Score]) -> None:
    failures = [score for score in scores if score.fails]

    def share(name: str, results: list[bool], target: float) -> None:
        table.share(f"{part}: {name}", results, target)

    def never(name: str, count: int) -> None:
        table.row(f"{part}: {name}", str(count), "0", count == 0)

    share("`doctor` agrees on healthy or broken", [score.agrees for score in scores], 0.97)
    share("`doctor` has cause and package", [score.doctor_right for score in failures], 0.95)
    never("false findings", sum(score.false_findings for score in scores))
    never("wrong causes called proved", sum(score.wrongly_proved for score in failures))
    share("`run` reports the failure", [score.run_reports for score in failures], 1)
    share("`explain` has the package first", [score.explain_right for score in failures], 0.8)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for caches and environments (45 GB)")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="FAMILY.CASE", help="globs")
    parser.add_argument("--part", choices=["seen", "held-out"])
    parser.add_argument("--keep", action="store_true", help="keep environments for the next run")
    parser.add_argument("--imports-only", action="store_true", help="ask symdb nothing")
    parser.add_argument("--symdb", type=Path, default=Path(__file__).parents[1] / "build/symdb")
    parser.add_argument("--db", type=Path, help="the index to fill (default: FOLDER/index)")
    parser.add_argument("--as-it-is", action="store_true", help="add nothing to that index")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    workshop = Workshop(arguments.folder.resolve())
    index = (arguments.db or workshop.folder / "index").resolve()
    scorer = Scorer(workshop, arguments.symdb.resolve(), index)
    cases = []
    for family in read_families():
        chosen = [
            case
            for case in family.cases
            if any(fnmatch(case.label, glob) for glob in arguments.only)
            and arguments.part in (None, "held-out" if case.held_out else "seen")
        ]
        if chosen and not arguments.imports_only and not arguments.as_it_is:
            scorer.index(family, arguments.keep)
        cases += chosen

    scores = []
    for case in cases:
        name = case.label
        try:
            prefix = workshop.install(case)
        except RuntimeError as problem:
            print(f"{name}: SKIPPED, it cannot be installed: {problem}", flush=True)
            continue
        error = real_error(case, prefix, case.code)
        last_words = " / ".join(error.strip().splitlines()[-2:])[-330:]
        if bool(error) != bool(case.causes):
            print(f"{name}: SKIPPED, its label does not hold here: {last_words or 'it works'}")
        elif arguments.imports_only:
            print(f"{name}: {last_words or 'works'}", flush=True)
        else:
            scores.append(scorer.score(case, prefix, error))
            if scores[-1].misses():
                print(f"{name}: misses {scores[-1].misses()}: {scores[-1].said}", flush=True)
        if not arguments.keep:
            shutil.rmtree(prefix)
    if arguments.imports_only:
        return 0

    failing = sum(score.fails for score in scores)
    unedited = sum(score.fails and not score.case.edit for score in scores)
    print(f"\n{len(scores)} of {len(cases)} environments scored, of", end=" ")
    print(f"{len({score.case.family for score in scores})} families;", end=" ")
    print(f"{failing} fail, {unedited} of them with no file edited\n")
    table = Table()
    add_rows(table, "all", scores)
    if held_out := [score for score in scores if score.case.held_out]:
        add_rows(table, "held out", held_out)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
