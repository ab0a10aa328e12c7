#!/usr/bin/env python3
"""Check `compat pytorch_scatter libtorch` against readelf's sets, and against real loads.

The sets use another rule than symdb does: every strong import that has no version and is not
Python's must be exported by some library of libtorch.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SYMDB = Path(__file__).resolve().parents[1] / "build" / "symdb"
LOADED = ("2.1.2", "2.3.1", "2.4.0")
LOAD = "import ctypes, sys\nfor path in sys.argv[1:]: ctypes.CDLL(path)"


def unpack(corpus: Path, name: str, scratch: Path) -> list[Path]:
    folder = scratch / name
    subprocess.run(
        ["micromamba", "package", "extract", "-q", next((corpus / "conda").rglob(name)), folder],
        check=True,
    )
    return [file for file in folder.rglob("*.so") if not file.is_symlink()]


def names(files: list[Path], undefined: bool) -> set[str]:
    listing = subprocess.check_output(["readelf", "-W", "--dyn-syms", *files], text=True)
    rows = [words for line in listing.splitlines() if len(words := line.split()) >= 8]
    if undefined:
        return {r[7] for r in rows if r[6] == "UND" and r[4] == "GLOBAL" and "@" not in r[7]}
    return {row[7].split("@")[0] for row in rows if row[6] != "UND"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("index", type=Path)
    arguments = parser.parse_args()
    command = [SYMDB, "--db", arguments.index, "compat", "pytorch_scatter", "libtorch", "--json"]
    reply = json.loads(subprocess.check_output(list(map(str, command))))
    right = {"sets": 0, "loads": 0, "refuses": 0}
    wrong = 0
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        consumers = [
            unpack(arguments.corpus, one["artifact"], scratch) for one in reply["consumers"]
        ]
        imports = [
            {n for n in names(files, True) if not n.lstrip("_").startswith("Py")}
            for files in consumers
        ]
        for column, provider in enumerate(reply["providers"]):
            exports = names(unpack(arguments.corpus, provider["artifact"], scratch), False)
            prefix = scratch / f"env-{column}"
            if provider["version"] in LOADED:
                spec = f"libtorch={provider['version']}={provider['build']}"
                subprocess.run(
                    ["micromamba", "create", "-yq", "-c", "conda-forge", "-p", prefix, spec],
                    check=True,
                )
            for cell in (one for one in reply["cells"] if one["provider"] == column):
                missing = imports[cell["consumer"]] - exports
                loads = cell["state"] == "loads"
                checks = {
                    "sets": missing == set(cell["missing_symbols"]) and loads == (not missing)
                }
                if prefix.exists():
                    variables = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")}
                    load = [sys.executable, "-c", LOAD, *map(str, consumers[cell["consumer"]])]
                    real = subprocess.run(load, env=variables, capture_output=True).returncode == 0
                    checks["loads" if real else "refuses"] = real == loads
                for kind, agrees in checks.items():
                    right[kind] += agrees
                    wrong += not agrees
                    if not agrees:
                        print(
                            kind,
                            str(cell)[:200],
                            missing ^ set(cell["missing_symbols"]),
                            file=sys.stderr,
                        )
    print(f"{len(reply['cells'])} cells; right: {right}; wrong: {wrong}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
