#!/usr/bin/env python3
"""Compare requirement matching with Python's packaging and conda's MatchSpec.

Takes generated requirements and, with --db, every one that an index holds.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

BUILD = Path(os.environ.get("SYMDB_BUILD", Path(__file__).resolve().parents[1] / "build"))
Case = tuple[str, str, str, str]  # Requirement, version, build, extra.
MARKER_VALUES = {
    "python_version": "3.11", "python_full_version": "3.11.5", "sys_platform": "linux",
    "platform_system": "Linux", "platform_machine": "x86_64", "os_name": "posix",
    "implementation_name": "cpython", "platform_python_implementation": "CPython",
}  # fmt: skip
CONDA_ORACLE = """
import json, sys
from conda.models.match_spec import MatchSpec
for text, version, build, _ in json.load(sys.stdin):
    spec = MatchSpec(text)
    record = dict(name=spec.name, version=version, build=build, build_number=0, channel="c")
    print(spec.name, int(spec.match(record)), 1)
"""


def generated(ecosystem: str, count: int = 1500) -> list[str]:
    pick = random.Random(1).choice

    def clause(operators: list[str]) -> str:
        version = pick(["1.8", "1.8.0", "2.0", "1.10.1", "2.0a0", "1.8.post1", "2.0rc1", "1!1.0"])
        return pick([pick(operators) + version] * 4 + [pick(["==", "!="]) + pick(["1.*", "1.8.*"])])

    def wheel() -> str:
        clauses = [clause(["==", "!=", "<", "<=", ">", ">=", "~="]) for _ in range(pick([0, 1, 2]))]
        tests = [
            'extra == "GPU_x"',
            "python_version < '3.9'",
            '"linux" in sys_platform',
            'os_name != "nt"',
            'python_version >= "3.10"',
        ]
        marker = pick(
            ["", "", f" ; {pick(tests)}", f";({pick(tests)} or {pick(tests)}) and {pick(tests)}"]
        )
        return (
            pick(["A_b", "a.b[x,y]", "p "])
            + pick(["{}", "({})"] if clauses else ["{}"]).format(", ".join(clauses))
            + marker
        )

    def conda() -> str:
        one = [clause(["==", "!=", "<", "<=", ">", ">=", "~=", ""]) for _ in range(3)]
        versions = pick([one[0], f"{one[0]},{one[1]}", f"{one[0]}|{one[1]},{one[2]}", "1.8*", "*"])
        build = pick(["cpu*", "*_cp311", "h0_1"])
        return pick(
            [
                f"p {versions}",
                f"p {versions} {build}",
                "p=1.8",
                f"p=1.8={build}",
                f"c::p[version='{versions}']",
                "p",
            ]
        )

    return [wheel() if ecosystem == "wheel" else conda() for _ in range(count)]


def cases(requirements: list[str]) -> list[Case]:
    """Each requirement against versions at and around the ones that it names."""
    found = set()
    for text in set(requirements):
        numbers = re.findall(r"(?<![\w.])\d+(?:\.\d+)*", text.split(";")[0])[:3]
        tails = ("", ".0", ".1", "rc1", ".post2", "+cpu", ".dev1", "0")
        extra = "".join(re.findall(r"extra *== *.([\w.-]+)", text)[:1])
        builds = (
            ("cpu_0", text.split()[-1].replace("*", "x"))
            if re.search(r" [a-z*]\S*$", text)
            else ("h0_1",)
        )
        for version in ["0.1", "999", *(number + tail for number in numbers for tail in tails)]:
            found |= {(text, version, build, one) for build in builds for one in ("", extra)}
    return sorted(found)


def by_packaging(case: Case) -> str:
    requirement = Requirement(case[0])
    marker = requirement.marker
    holds = marker is None or marker.evaluate(MARKER_VALUES | {"extra": case[3]})
    allowed = requirement.specifier.contains(case[1], prereleases=True)
    return f"{canonicalize_name(requirement.name)} {int(allowed)} {int(holds)}"


def disagreements(
    ecosystem: str, requirements: list[str], conda_python: Path
) -> tuple[int, list[str]]:
    todo = cases(requirements)
    lines = "".join("\t".join((ecosystem, *case)) + "\n" for case in todo)
    ours = subprocess.check_output([BUILD / "symdb-requirement-probe"], input=lines, text=True)
    if ecosystem == "wheel":
        theirs = list(map(by_packaging, todo))
    else:
        oracle = [str(conda_python), "-c", CONDA_ORACLE]
        theirs = subprocess.check_output(oracle, input=json.dumps(todo), text=True).splitlines()
    rows = zip(todo, ours.splitlines(), theirs, strict=True)
    return len(todo), [f"{case}: {a}, not {b}" for case, a, b in rows if a != b]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conda_python", type=Path, help="a Python that can import conda")
    parser.add_argument("--db", nargs="*", default=[])
    arguments = parser.parse_args()
    declared: dict[str, set[str]] = {"wheel": set(), "conda": set()}
    for index in arguments.db:
        symdb = [str(BUILD / "symdb"), "--db", index, "--json"]
        listing = json.loads(subprocess.check_output([*symdb, "list", "--limit", "0"]))
        for artifact in listing["artifacts"]:
            (shown,) = json.loads(subprocess.check_output([*symdb, "show", artifact["sha256"]]))[
                "artifacts"
            ]
            declared[shown["ecosystem"]] |= {*shown["dependencies"], *shown["constraints"]}
    wrong = 0
    for ecosystem, texts in declared.items():
        count, reports = disagreements(
            ecosystem, [*texts, *generated(ecosystem)], arguments.conda_python
        )
        print(*reports[:: len(reports) // 12 + 1], sep="\n", file=sys.stderr)
        print(f"{ecosystem}: {len(texts)} declared; {count - len(reports)} of {count} cases agree")
        wrong += len(reports)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
