#!/usr/bin/env python3
"""Time lookups over the user's own index and the built-in one together, against each alone.

The user's own has six packages of the built-in one, so both have each answer.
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
OWN_PACKAGES = ("mkl", "torch", "numpy", "libprotobuf", "pyarrow", "openssl")


def main() -> int:
    table = Table()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"XDG_DATA_HOME": home, "XDG_CONFIG_HOME": home}
        os.environ.pop("SYMDB_DB", None)
        snapshots = [
            path
            for path in (ROOT / "builtin/snapshots").glob("*.symdb")
            if path.stem.split("-", 1)[1] in OWN_PACKAGES
        ]
        subprocess.run([SYMDB, "merge", *snapshots], check=True, stdout=subprocess.DEVNULL)
        for words in LOOKUPS:
            both, builtin, own = medians(
                [SYMDB, *words],
                [SYMDB, "--db", "@builtin", *words],
                [SYMDB, "--db", f"{home}/symdb", *words],
                runs=20,
            )
            table.ratio(f"`{words[1]}`, to the built-in one", both, builtin, 1.5, "ms")
            table.ratio("the same, to the user's own", both, own, 1.5, "ms")
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
