#!/usr/bin/env python3
"""Time lookups over the user's own index and the built-in one together, against the slower alone.

The user's own has first one small package, and then also the very packages that have each answer,
which is the worst case: every record is read twice.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Table, medians

ROOT = Path(__file__).resolve().parents[1]
SYMDB = ROOT / "build/symdb"
LOOKUPS = [
    ["who-exports", "iJIT_NotifyEvent"],
    ["who-exports", "_ZN5torch3jit17parseSchemaOrNameERKSs"],
    ["who-exports", "PyInit__multiarray_umath"],
    ["who-exports", "no_such_symbol_anywhere"],
]
OWN_PACKAGES = {
    "a small index": ["wheel-cffi"],
    "one with the same answers": ["conda-mkl", "wheel-mkl", "wheel-numpy", "wheel-torch"],
}


def main() -> int:
    table = Table()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home}
        os.environ.pop("SYMDB_DB", None)
        for label, names in OWN_PACKAGES.items():
            snapshots = [ROOT / f"builtin/snapshots/{name}.symdb" for name in names]
            subprocess.run([SYMDB, "merge", *snapshots], check=True, stdout=subprocess.DEVNULL)
            for words in LOOKUPS:
                both, *alone = medians(
                    [SYMDB, *words],
                    [SYMDB, "--db", "@builtin", *words],
                    [SYMDB, "--db", f"{home}/symdb", *words],
                    runs=20,
                )
                table.ratio(f"`{words[1]}` beside {label}", both, max(alone), 1.5, "ms")
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
