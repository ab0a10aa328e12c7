#!/usr/bin/env python3
"""Time doctor where everything is broken, and explain on the largest text that it takes.

Exits 1 if a figure misses its target.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Command, Table, medians

SYMDB = Path(__file__).resolve().parents[1] / "build/symdb"
MARK = "000000"  # In the names of a template, for each copy's number.


def template(source: str, folder: Path) -> bytes:
    command = ["gcc", "-shared", "-fPIC", "-s", "-x", "c", "-", "-o", str(folder / "template")]
    subprocess.run(command, input=source, text=True, check=True)
    return (folder / "template").read_bytes()


def doctor_on(prefix: Path, name: str, content: bytes, count: int) -> Command:
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    (site,) = prefix.glob("lib/*/site-packages")
    (site / "app").mkdir()
    (site / "app-1.dist-info").mkdir()
    (site / "app-1.dist-info/METADATA").write_text("Name: app\nVersion: 1\n")
    paths = [f"app/{name.replace(MARK, f'{number:06}')}" for number in range(count)]
    for number, path in enumerate(paths):
        (site / path).write_bytes(content.replace(MARK.encode(), b"%06d" % number))
    (site / "app-1.dist-info/RECORD").write_text("".join(f"{path},,\n" for path in paths))
    return [SYMDB, "--db", prefix / "no-index", "doctor", prefix]


def main() -> int:
    table = Table()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module = f"m{MARK}.abi3.so"

        def calling(symbol: str) -> bytes:
            source = f"int {symbol}(void); int PyInit_m{MARK}(void) {{ return {symbol}(); }}"
            return template(source, folder)

        healthy, broken = medians(
            doctor_on(folder / "healthy", module, calling("getpid"), 2000),
            doctor_on(folder / "broken", module, calling("nobody_has_this"), 2000),
            rounds=3,
            runs=3,
        )
        table.ratio("`doctor` on 2,000 broken modules, to healthy ones", broken, healthy, 3, "ms")

        library = template(f"int gone{MARK}(void); int f(void) {{ return gone{MARK}(); }}", folder)
        few, many = medians(
            doctor_on(folder / "few", f"lib{MARK}.so", library, 2000),
            doctor_on(folder / "many", f"lib{MARK}.so", library, 20000),
            rounds=1,
            runs=3,
        )
        table.ratio("20,000 libraries that cannot load, to 2,000", many, few, 15, "ms")

        (folder / "newlines").write_text("\n" * (16 << 20))
        (took,) = medians(
            [SYMDB, "--db", folder / "none", "explain", folder / "newlines"], rounds=1, runs=3
        )
        table.at_most("`explain` on 16 MiB of newlines", took, 1000, "ms")
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
