#!/usr/bin/env python3
"""Compare check's platform-tag verdicts with auditwheel's, for the wheels in some folders.

Each wheel is judged under its own tag and, by a link of another name, under older and newer ones.
auditwheel's verdict is that of its policy for symbol versions, which does not depend on the host.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from auditwheel.error import NonPlatformWheelError
from auditwheel.wheel_abi import analyze_wheel_abi

BUILD = Path(os.environ.get("SYMDB_BUILD", Path(__file__).resolve().parents[1] / "build"))
NO_POLICY = 1000
ALIASES = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}


def oldest_policy(wheel: Path) -> int:
    """The minor version of the oldest glibc whose policy auditwheel grants."""
    analysis = analyze_wheel_abi(
        None,
        None,
        wheel,
        frozenset(),
        disable_isa_ext_check=True,
        allow_graft=False,
        args_ldpaths="",
    )
    found = re.match(r"manylinux_2_(\d+)", analysis.sym_policy.name)
    return int(found[1]) if found else NO_POLICY


def own_policy(wheel: Path) -> int:
    tags = re.findall(r"manylinux_2_(\d+)|(manylinux\d+)", wheel.name)
    return min(int(minor) if minor else ALIASES[alias] for minor, alias in tags)


def disagreements(wheels: Iterable[Path], minors: Sequence[int]) -> tuple[int, list[str]]:
    """The number of verdicts that were compared, and those that differ."""
    passes = {}
    with tempfile.TemporaryDirectory() as scratch:
        for wheel in wheels:
            try:
                oldest = oldest_policy(wheel)
            except NonPlatformWheelError:
                continue
            arch = "aarch64" if "aarch64" in wheel.name else "x86_64"
            for minor in {own_policy(wheel), *minors}:
                if arch == "x86_64" or minor >= ALIASES["manylinux2014"]:
                    link = Path(
                        scratch, f"{wheel.name.rsplit('-', 1)[0]}-manylinux_2_{minor}_{arch}.whl"
                    )
                    link.symlink_to(wheel.resolve())
                    passes[str(link)] = minor >= oldest
        command = [str(BUILD / "symdb"), "--db", "@builtin", "check", "--json", *passes]
        files = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["files"]
    if len(files) != len(passes):
        raise RuntimeError("check left files out")
    differing = []
    for file in files:
        refusals = [one["summary"] for one in file["findings"] if one["cause"] == "platform-tag"]
        if bool(refusals) == passes[file["file"]]:
            differing.append(
                f"{Path(file['file']).name}: {refusals or 'only auditwheel refuses it'}"
            )
    return len(files), differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    wheels = [
        file for folder in parser.parse_args().folders for file in folder.glob("*manylinux*.whl")
    ]
    count, differing = disagreements(sorted(wheels), (12, 17, 28))
    print(*differing, f"{count - len(differing)} of {count} verdicts agree", sep="\n")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
