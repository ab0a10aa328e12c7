"""Run clang-tidy on every unit of the build, except those that passed before as they are now.

A pass is remembered under a hash of the tool, its settings, the compile command and the content of
each file that the compiler read, as Ninja recorded them. So the build must be up to date.

The files for Windows are in no unit of that build. They are checked each time, on MinGW's headers.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "symdb-tidy"
TOOL = "clang-tidy-19"


@cache
def content_hash(path: str) -> bytes:
    return hashlib.sha256((BUILD / path).read_bytes()).digest()


def inputs_by_object() -> dict[str, list[str]]:
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    records = (record.splitlines() for record in listing.split("\n\n") if record.strip())
    return {lines[0].split(":")[0]: [line.strip() for line in lines[1:]] for lines in records}


def check(source: str, marker: Path) -> bool:
    if marker.exists():
        return True
    result = subprocess.run([TOOL, "--quiet", "-p", BUILD, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    marker.touch()
    return True


def check_windows_files() -> bool:
    unit = BUILD / "windows_files.cc"
    sources = sorted(ROOT.glob("core/os/**/windows/*.cc"))
    unit.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in sources))
    flags = [
        "--target=x86_64-w64-mingw32",
        "-std=c++20",
        "-Wall",
        "-Wextra",
        "-Wno-missing-field-initializers",
    ]
    flags += [
        "-D_WIN32_WINNT=0x0A00",
        "-DNOGDI",
        "-DNOMINMAX",
        "-DWIN32_LEAN_AND_MEAN",
        f"-I{ROOT}",
    ]
    # Abseil's and LLVM's headers are the same for every system.
    for folder in ("/usr/include", "/usr/include/llvm-19", "/usr/include/llvm-c-19"):
        flags += ["-idirafter", folder]
    return subprocess.run([TOOL, "--quiet", unit, "--", *flags]).returncode == 0


def main() -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([TOOL, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    inputs = inputs_by_object()
    markers = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        # A layer's sources are compiled, and so checked, through one file that includes them all.
        if source.is_relative_to(BUILD) and source.parent.name != "Unity":
            continue
        command = entry["command"].replace(str(ROOT), "")
        digest = hashlib.sha256(settings + command.encode())
        for path in inputs[command.split(" -o ")[1].split()[0]]:
            digest.update(content_hash(path))
        markers[entry["file"]] = PASSES / digest.hexdigest()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        of_windows = pool.submit(check_windows_files)
        passed = [*pool.map(check, markers, markers.values()), of_windows.result()]
    print(f"clang-tidy: {sum(passed)} of {len(passed)} units are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
