#!/usr/bin/env python3
"""Measure check and impact: their findings on parts of an index, and their speed.

`parts` checks every Linux package of the corpus against its whole index, and prints the findings.
Against seeded random parts of that index, nothing more may be found.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measure import CORES, Command, Table, medians, once

BUILD = Path(__file__).resolve().parents[1] / "build"
SYMDB = BUILD / "symdb"
HIT = "_ZN5torch3jit17parseSchemaOrNameERKSs"
SHARES = (0.75, 0.5, 0.2)
Finding = dict[str, Any]


def reply_of(index: Path, *words: str | Path) -> Any:
    command: Command = [SYMDB, "--db", index, *words, "--json"]
    reply = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    if "error" in reply and reply["error"]["code"] != "not-checked":
        raise RuntimeError(reply["error"]["message"])
    return reply


def findings_of(index: Path, files: list[Path]) -> dict[Path, list[Finding]]:
    with ThreadPoolExecutor(CORES) as pool:
        replies = pool.map(lambda file: reply_of(index, "check", file), files)
        return {file: reply["findings"] for file, reply in zip(files, replies, strict=True)}


def claims(finding: Finding) -> set[tuple[str, str]]:
    """Who is blamed, and for what. Too old or too new depends on which versions are indexed."""
    blames_provider = finding["cause"] in ("provider-too-new", "provider-too-old", "build-variant")
    own = finding["consumer"] if finding["symbols"] else finding["id"]
    subject = finding["provider_package"]["name"] if blames_provider else own
    return {(subject, name) for name in finding["symbols"] or [""]}


def compare_parts(table: Table, corpus: Path, index: Path, scratch: Path) -> None:
    files = sorted([*corpus.glob("wheels/*"), *corpus.glob("conda/*/*"), *corpus.glob("later/*")])
    whole = findings_of(index, files)
    for file, findings in whole.items():
        for finding in findings:
            print(f"{file.name}: [{finding['cause']}] {finding['summary']}", file=sys.stderr)
    hashes = [one["sha256"] for one in reply_of(index, "list", "--limit", "0")["artifacts"]]
    for seed, share in enumerate(SHARES):
        part = scratch / f"part-{seed}"
        shutil.copytree(index, part)
        reply_of(
            part, "remove", *random.Random(seed).sample(hashes, int(len(hashes) * (1 - share)))
        )
        results = []
        for file, findings in findings_of(part, files).items():
            known = {claim for finding in whole[file] for claim in claims(finding)}
            new = [finding["summary"] for finding in findings if not claims(finding) <= known]
            results.append(not new)
            if new:
                print(f"NEW with {share:.0%}: {file.name}: {new}", file=sys.stderr)
        table.share(f"packages with no new finding against {share:.0%} of the index", results, 1)
        shutil.rmtree(part)


def consumer_of_many_builds(scratch: Path) -> Path:
    def compile_to(name: str, source: str, *flags: str | Path) -> Path:
        command: Command = [
            "gcc",
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-xnone",
            "-o",
            scratch / name,
            *flags,
        ]
        subprocess.run(command, input=source, text=True, check=True)
        return scratch / name

    provider = compile_to("libbuilds.so", "void builds_new() {}", "-Wl,-soname,libbuilds.so")
    source = "void builds_new(); void f() { builds_new(); }"
    extension = compile_to("ext.so", source, provider, "-Wl,-rpath,$ORIGIN/../many_builds")
    path = scratch / "app-1-cp311-cp311-linux_x86_64.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.write(extension, "app/ext.so")
        wheel.writestr("app-1.dist-info/WHEEL", "Tag: cp311-cp311-linux_x86_64\n")
        wheel.writestr(
            "app-1.dist-info/METADATA", "Name: app\nVersion: 1\nRequires-Dist: many-builds\n"
        )
    return path


def compare_speed(table: Table, scratch: Path) -> None:
    builtin: Command = [SYMDB, "--db", "@builtin"]
    impact, lookup = medians(
        [*builtin, "impact", "torch==2.4.0"], [*builtin, "who-exports", HIT], runs=10
    )
    table.ratio("impact torch==2.4.0, to who-exports", impact, lookup, 20, "ms")
    package = consumer_of_many_builds(scratch)
    checks: list[Command] = []
    for count in ("20000", "2000"):
        once([BUILD / "symdb-shapes", scratch / count, count])
        if not reply_of(scratch / count, "check", package)["findings"]:
            raise RuntimeError("check must find that the older half of the builds fails")
        checks.append([SYMDB, "--db", scratch / count, "check", package])
    many, few = medians(*checks, rounds=2, runs=5)
    table.ratio("check against 20,000 builds, to 2,000", many, few, 12, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = parser.add_subparsers(dest="measure", required=True)
    parts = measures.add_parser("parts")
    parts.add_argument("corpus", type=Path)
    parts.add_argument("index", type=Path, help="of the whole corpus")
    measures.add_parser("speed")
    arguments = parser.parse_args()
    table = Table()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "parts":
            compare_parts(table, arguments.corpus, arguments.index, Path(scratch))
        else:
            compare_speed(table, Path(scratch))
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
