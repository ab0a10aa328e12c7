#!/usr/bin/env python3
"""Tries the Windows files of scripts/release under Wine, with no network but loopback.

The zip is unpacked, and the wheel installed in a venv of conda's Python for Windows, both outside
the checkout. tests/portable then runs there, on the zip's program. Last, an index that symdb.exe
has written is read and extended on Linux, and read on Windows again.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from windows_environments import SYMDB, Machine
from wine import Wine

ROOT = Path(__file__).resolve().parents[1]
FOR_WINDOWS = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
# pandas 2.0 is built for NumPy 1, and allows NumPy 2.
REAL_WHEELS = [["pandas==2.0.3", "numpy==2.0.2"], ["numpy==1.26.4"]]
TEST_FILES = ["pyproject.toml", "tests/portable", "tests/support", "tests/release", "bench"]


def download(folder: Path, requirements: list[str]) -> None:
    command = [sys.executable, "-m", "pip", "download", "-q", *FOR_WINDOWS]
    subprocess.run([*command, "-d", folder, *requirements], check=True)


def must(wine: Wine, *command: str | Path) -> str:
    status, output = wine.run(*command, variables={"WINEDEBUG": "-all"})
    if status != 0:
        sys.exit(f"{command[0]} ended with status {status}:\n{output}")
    return output


def install(machine: Machine, dist: Path, folder: Path) -> tuple[Path, Path]:
    """Gives the zip's program and the venv's Python."""
    wine = machine.wine
    (archive,) = dist.glob("symdb-*-windows-x86_64.zip")
    (wheel,) = dist.glob("symdb-*-win_amd64.whl")
    shutil.unpack_archive(archive, folder)
    download(folder / "tools", ["pytest", "colorama"])
    shutil.copy(wheel, folder / "tools")
    must(wine, machine.conda / "python.exe", "-m", "venv", wine.windows_path(folder / "venv"))
    python = folder / "venv/Scripts/python.exe"
    offline = ["--isolated", "--no-index", "--find-links", wine.windows_path(folder / "tools")]
    must(wine, python, "-m", "pip", "install", *offline, "symdb", "pytest")
    (program,) = folder.glob("symdb-*/bin/symdb.exe")
    return program, python


def pass_index_back_and_forth(wine: Wine, program: Path, folder: Path) -> None:
    index = folder / "index"
    on_windows: list[str | Path] = [program, "--db", wine.windows_path(index)]
    on_linux: list[str | Path] = [SYMDB, "--db", index]
    must(wine, *on_windows, "index", wine.windows_path(folder / "wheels"))
    subprocess.run([*on_linux, "verify"], check=True)
    subprocess.run([*on_linux, "merge", ROOT / "tests/release/0.2.0/all.symdb"], check=True)
    must(wine, *on_windows, "verify")
    question = ["--json", "search", "PyInit_", "--limit", "0"]
    answer = json.loads(subprocess.check_output([*on_linux, *question]))
    if json.loads(must(wine, *on_windows, *question)) != answer:
        sys.exit("Windows and Linux answer differently from one index.")
    print(f"Both systems find the same {answer['total']} names in an index that both have written.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="A Wine prefix, which is made if it is not there")
    parser.add_argument("--dist", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    machine = Machine(options.prefix.absolute())
    machine.set_runtime("new")
    wine = machine.wine
    folder = wine.drive / "symdb trial ü"
    shutil.rmtree(folder, ignore_errors=True)
    program, python = install(machine, options.dist, folder)
    for requirements in REAL_WHEELS:
        download(folder / "wheels", requirements)
    archive = subprocess.check_output(["git", "archive", "HEAD", *TEST_FILES], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)

    variables = {
        "WINEDEBUG": "-all",
        "WINEPATH": wine.windows_path(machine.conda / "Library/bin"),  # For openssl.
        "SYMDB_PROGRAM": wine.windows_path(program),
        "SYMDB_REAL_WHEELS": wine.windows_path(folder / "wheels"),
    }
    tests = ["-m", "pytest", "-q", "--confcutdir", "tests/portable", "tests/portable"]
    status, output = wine.run(python, *tests, folder=folder, variables=variables)
    print(output)
    pass_index_back_and_forth(wine, program, folder)
    sys.exit(status)


if __name__ == "__main__":
    main()
