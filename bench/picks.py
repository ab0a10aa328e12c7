#!/usr/bin/env python3
"""Install what `pick` chooses for real requests, and what uv chooses alone, and import both.

Of each package that pick held back for its binaries, the next newer release is tried too. pick asks
uv, and judges by the built-in index. torchcodec needs FFmpeg, and Qt the system's libGL and libEGL.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from measure import Table, medians

SYMDB = [str(Path(__file__).parents[1] / "build/symdb"), "--db", "@builtin"]
CASES = tomllib.loads((Path(__file__).parent / "picks/requests.toml").read_text())
FIVE = ["torch", "torchvision", "torchaudio", "xformers", "torchcodec"]


def failure_of(requirements: list[str], asked: list[str], prefix: Path) -> str:
    """The last line of the error. Empty if all that was asked for works."""
    shutil.rmtree(prefix, ignore_errors=True)
    proofs = "\n".join(CASES["proofs"][Requirement(text).name] for text in asked)
    steps = [
        ["uv", "venv", "-q", "-p", sys.executable, str(prefix)],
        ["uv", "pip", "install", "-q", "--only-binary", ":all:", "-p", str(prefix), *requirements],
        [str(prefix / "bin/python"), "-c", proofs],
    ]
    for step in steps:
        result = subprocess.run(step, capture_output=True, text=True)
        if result.returncode != 0:
            return (result.stderr.strip().splitlines() or ["a signal"])[-1][:100]
    return ""


def nearest_rejected(reply: Any) -> dict[str, str]:
    """By package, the oldest release that was passed over, unless a requirement rules it out."""
    nearest = {one["package"]: one for one in reply["rejected"]}
    return {
        name: one["version"]
        for name, one in nearest.items()
        if "broken-requirement" not in [fact["kind"] for fact in one["finding"]["facts"]]
    }


def try_request(asked: list[str], prefix: Path, outcomes: dict[str, list[bool]]) -> None:
    python = f"{sys.version_info[0]}.{sys.version_info[1]}"
    run = subprocess.run(
        [*SYMDB, "pick", *asked, "--python", python, "--json"], capture_output=True
    )
    reply = json.loads(run.stdout)
    pins = {pin["package"]: pin["version"] for pin in reply.get("pins", [])}
    lines = [f"{name}=={version}" for name, version in pins.items()]
    picked = failure_of(lines, asked, prefix) if lines else "no pins"
    alone = failure_of(asked, asked, prefix)
    outcomes["pick"].append(not picked)
    outcomes["alone"].append(not alone)
    outcomes["passed"].append(run.returncode == 0)
    print(f"{' '.join(asked)}: {' '.join(lines)} (status {run.returncode})")
    print(f"    pick: {picked or 'works'}\n    uv alone: {alone or 'works'}", flush=True)
    for name, version in nearest_rejected(reply).items() if lines else []:
        newer = [f"{one}=={kept}" for one, kept in (pins | {name: version}).items()]
        failure = failure_of(newer, asked, prefix)
        outcomes["rejected"].append(bool(failure))
        print(f"    {name} {version}: {failure or 'WORKS'}", flush=True)


def compare_speed(table: Table) -> None:
    pick = [*SYMDB, "pick", *FIVE, "--no-resolver", "--python", "3.11"]
    with tempfile.NamedTemporaryFile() as pins:
        subprocess.run(pick, stdout=pins, stderr=subprocess.DEVNULL, check=True)
        check = [*SYMDB, "check", pins.name, "--python", "3.11", "--allow-unchecked"]
        ours, theirs = medians(pick, check, rounds=3, runs=3)
    table.ratio("`pick` of five packages, to `check` of the result", ours, theirs, 2, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for uv's cache, which takes 50 GB")
    parser.add_argument("--only", help="a family, 'late', 'early' or 'speed'")
    options = parser.parse_args()
    os.environ["UV_CACHE_DIR"] = str(options.folder / "cache")
    outcomes: dict[str, list[bool]] = {"pick": [], "alone": [], "passed": [], "rejected": []}
    for request in CASES["requests"]:
        if options.only in (None, request["family"], "late" if request.get("late") else "early"):
            try_request(request["asks"].split(), options.folder / "env", outcomes)
    table = Table()
    if outcomes["pick"]:
        table.share("the picked set imports", outcomes["pick"], 29 / 30)
        table.share("uv's own choice imports", outcomes["alone"], 0)
        table.share("pick had every package of the set in its index", outcomes["passed"], 0)
        table.share("the next newer release fails", outcomes["rejected"], 0)
    if options.only in (None, "speed"):
        compare_speed(table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
