#!/usr/bin/env python3
"""Demangle sampled C++ exports with GNU's and LLVM's tools, and look each text up again."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from measure import Command

SYMDB = Path(__file__).resolve().parents[1] / "build" / "symdb"
TOOLS = ("c++filt", "llvm-cxxfilt-19")


def output(command: Command, lines: list[str] | None = None) -> list[str]:
    text = "".join(f"{line}\n" for line in lines or [])
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    if result.returncode > 1:
        raise RuntimeError(result.stderr)
    return result.stdout.splitlines()


def all_names(symdb: Command) -> list[dict[str, str]]:
    (reply,) = output([*symdb, "search", "*", "--limit", "0", "--json"])
    return list(json.loads(reply)["symbols"])


def exported_names(symdb: Command, names: list[str]) -> list[str]:
    lines = output([*symdb, "who-exports", "-"], names)
    return [name for name, line in zip(names, lines, strict=True) if "\tnot found" not in line]


def lost_names(symdb: Command, tool: str, names: list[str]) -> list[tuple[str, str]]:
    texts = output([tool], names)
    replies = output([*symdb, "who-exports", "-", "--json", "--limit", "0"], texts)
    return [
        (name, text)
        for name, text, reply in zip(names, texts, replies, strict=True)
        if name not in (match["name"] for match in json.loads(reply).get("matches", []))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    symdb: Command = [SYMDB, "--db", arguments.index]
    mangled = [symbol["name"] for symbol in all_names(symdb) if symbol["name"].startswith("_Z")]
    random.Random(arguments.seed).shuffle(mangled)
    names = exported_names(symdb, mangled[: 2 * arguments.count])[: arguments.count]
    met = True
    for tool in TOOLS:
        lost = lost_names(symdb, tool, names)
        for name, text in lost:
            print(f"{name}\n  {text}", file=sys.stderr)
        print(f"{tool}: {len(names) - len(lost):,} of {len(names):,} found again")
        met = met and len(lost) <= 0.005 * len(names)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
