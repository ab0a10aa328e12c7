#!/usr/bin/env python3
"""Compare the loader model with real dlopen on seeded random graphs of libraries.

Each graph has several copies of a few libraries in a few folders, with random needs, search paths,
symlinks, versions and kinds of reference. A few are opened in one process, and the model must give
the loader's result for each: success, or the same error.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODEL = Path(os.environ.get("SYMDB_BUILD", ROOT / "build")).resolve() / "symdb-loader-probe"
SYMBOLS = [f"f{n}" for n in range(6)]
LIBRARIES = [f"libg{n}.so" for n in range(5)]
FOLDERS = ["a", "b", "c", "c/d"]
PIECES = {
    "def": "void {0}(void) {{}}",
    "weakdef": "__attribute__((weak)) void {0}(void) {{}}",
    "hidden": 'void old_{0}(void) {{}} __asm__(".symver old_{0},{0}@V{1}");',
    "call": "void {0}(void); __attribute__((used)) static void call(void) {{ {0}(); }}",
    "data": "void {0}(void); __attribute__((used)) static void *data = {0};",
    "slot": "void {0}(void); __attribute__((used)) static void *slot(void) {{ return {0}; }}",
    "weak": "void {0}(void) __attribute__((weak)); __attribute__((used)) static void *w = {0};",
}
# With RELRO, musl crashes when it binds late what RTLD_LAZY had put off.
LINK_FLAGS = ("-shared", "-znoexecstack", "-znorelro")
ARM = "/usr/aarch64-linux-gnu/lib"


@dataclass(frozen=True)
class Target:
    compiler: str
    linker: str
    flags: tuple[str, ...] = ()
    emulator: str = ""


TARGETS = {
    "glibc": Target("gcc", "ld"),
    "musl": Target("musl-gcc", "ld"),
    "aarch64": Target(
        "aarch64-linux-gnu-gcc",
        "aarch64-linux-gnu-ld",
        (f"-Wl,--dynamic-linker={ARM}/ld-linux-aarch64.so.1,-rpath,{ARM}",),
        "qemu-aarch64",
    ),
}


def run(*command: str | Path, source: str | None = None) -> None:
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    if result.returncode != 0:
        raise RuntimeError(f"{command}: {result.stderr}")


class Kit:
    """The parts that all graphs of one target share, so that a graph takes only links."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.target, self.folder = target, folder
        compile_c = [target.compiler, "-O1", "-fPIC", "-c", "-xc", "-", "-o"]
        run(*compile_c, folder / "empty.o", source="")
        for symbol in SYMBOLS:
            for piece, source in PIECES.items():
                for node in ("1", "2") if piece == "hidden" else ("",):
                    object_file = folder / f"{piece}{node}-{symbol}.o"
                    run(*compile_c, object_file, source=source.format(symbol, node))
        self.programs = []
        for tags in ("enable", "disable"):
            self.programs.append(folder / f"probe-{tags}")
            flags = [*target.flags, f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/b"]
            run(
                target.compiler,
                ROOT / "tests/tools/dlopen_probe.c",
                "-o",
                self.programs[-1],
                *flags,
            )


class Graph:
    def __init__(self, kit: Kit, seed: int) -> None:
        self.kit, self.random = kit, random.Random(seed)
        self.folder = kit.folder / f"graph-{seed}"
        self.files: list[Path] = []
        for name in [*FOLDERS, "built"]:
            (self.folder / name).mkdir(parents=True)
        (self.folder / "link").symlink_to("c/d")
        # What the others are linked against; what they find at run time may differ.
        self.exports = {name: self.random_exports() for name in LIBRARIES}
        for name, exports in self.exports.items():
            self.link(self.folder / "built" / name, exports, ["-soname", name])
        for name in LIBRARIES:
            for folder in self.random.sample(FOLDERS, self.random.choice([1, 2, 2, 3])):
                self.place(name, self.folder / folder / name)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def random_exports(self) -> dict[str, int]:
        """Each symbol's version node; 0 for none."""
        nodes = [0, 1, 2, 2] if self.chance(0.6) else [0]
        symbols = self.random.sample(SYMBOLS, self.random.randint(0, 3))
        return {symbol: self.random.choice(nodes) for symbol in symbols}

    def link(self, path: Path, exports: dict[str, int], flags: list[str | Path]) -> None:
        objects = ["empty.o"]
        newest = max(exports.values(), default=0)
        members: list[list[str]] = [[], [], []]
        for symbol, node in exports.items():
            if node and self.chance(0.15):
                objects.append(f"hidden{node}-{symbol}.o")
            else:
                objects.append(f"{'weakdef' if self.chance(0.2) else 'def'}-{symbol}.o")
                members[node].append(f"{symbol};")
        if newest:
            script = self.folder / "versions"
            script.write_text(
                "".join(f"V{n} {{ {' '.join(members[n])} }};" for n in range(1, newest + 1))
            )
            flags = [*flags, "--version-script", script]
        paths = [self.kit.folder / name for name in objects]
        run(self.kit.target.linker, *LINK_FLAGS, "-o", path, *paths, *flags)

    def search_path(self, origin: str) -> str:
        entries = [f"{self.folder}/{name}" for name in FOLDERS] * 2
        entries += [origin, f"{origin}/../a", f"{origin}/../b/", "${ORIGIN}/d", f"{origin}/.."]
        entries += [f"{self.folder}/link/..", "", "a", "$NOTHING/a"]
        return ":".join(self.random.sample(entries, self.random.randint(1, 9)))

    def place(self, name: str, path: Path) -> None:
        if self.files and self.chance(0.08):
            path.symlink_to(self.random.choice([*self.files, Path("nowhere")]))
            return
        if self.chance(0.02):
            path.write_text(self.random.choice(["", "GROUP ( libc.so.6 )" * 9]))
            return
        exports = self.random_exports() if self.chance(0.25) else self.exports[name]
        if self.chance(0.3):
            exports = {symbol: min(node, 1) for symbol, node in exports.items()}
        later = LIBRARIES if self.chance(0.15) else LIBRARIES[LIBRARIES.index(name) + 1 :]
        needs = self.random.sample(later, min(len(later), self.random.randint(0, 3)))
        offered = [symbol for need in needs for symbol in self.exports[need]]
        wanted = offered + self.random.sample(SYMBOLS, self.random.choice([0, 0, 1, 2]))
        flags: list[str | Path] = []
        for symbol in sorted(set(wanted) - set(exports)):
            kind = self.random.choice(["call", "call", "call", "data", "slot", "weak"])
            flags.append(self.kit.folder / f"{kind}-{symbol}.o")
        flags += [self.folder / "built" / need for need in needs]
        if self.chance(0.85):
            flags += ["-soname", self.random.choice(LIBRARIES) if self.chance(0.05) else name]
        if self.chance(0.8):
            tags = self.random.choice(["enable", "disable"])
            flags += [f"--{tags}-new-dtags", "-rpath", self.search_path("$ORIGIN")]
        if self.chance(0.15):
            flags.append("-znow")
        self.link(path, exports, flags)
        self.files.append(path)

    def compare(self) -> tuple[list[str], list[str]]:
        # A fresh copy cannot be run while another thread's child has inherited it open for writing.
        program = self.folder / "probe"
        program.hardlink_to(self.random.choice(self.kit.programs))
        steps: list[str] = []
        for _ in range(self.random.randint(2, 5)):
            steps.append(self.random.choice(["-", "-", "g", "g", "l", "gl"]))
            steps.append(str(self.random.choice(LIBRARIES if self.chance(0.15) else self.files)))
        variables = {"LD_LIBRARY_PATH": self.search_path("$ORIGIN") if self.chance(0.6) else ""}
        emulator = self.kit.target.emulator
        launcher = [str(shutil.which(emulator))] if emulator else []
        real, model = (
            subprocess.run(
                [*start, program, *steps],
                env=variables,
                cwd=self.folder,
                capture_output=True,
                text=True,
            )
            for start in (launcher, [str(MODEL)])
        )
        died = ["Inconsistency"] if "Inconsistency detected" in real.stderr else []
        return comparable(real.stdout.splitlines() + died), comparable(model.stdout.splitlines())


def comparable(lines: list[str]) -> list[str]:
    """Drops what is not about the error: an assertion's place, and who first needed a bad file."""
    return [re.sub(r"(?<=^Inconsistency).*|(?<=Exec format error).*", "", line) for line in lines]


def kind_of(line: str) -> str:
    kinds = ("symbol", "version `", "No such file", "Inconsistency")
    return next(
        (kind.strip(" `") for kind in kinds if kind in line), line if line == "ok" else "refused"
    )


def disagreements(name: str, seeds: range, tally: dict[str, int], keep: bool = False) -> list[str]:
    folder = Path(tempfile.mkdtemp()).resolve()
    kit = Kit(TARGETS[name], folder)
    reports = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda seed: Graph(kit, seed).compare(), seeds)
        for seed, (real, model) in zip(seeds, results, strict=True):
            for kind in map(kind_of, real):
                tally[kind] = tally.get(kind, 0) + 1
            if real != model or not real:
                reports.append(f"{name} seed {seed}\n  real  {real}\n  model {model}")
    if not (keep and reports):
        shutil.rmtree(folder)
    return reports


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    wrong = 0
    for name in arguments.only:
        tally: dict[str, int] = {}
        reports = disagreements(name, seeds, tally, keep=True)
        print(*reports[:5], sep="\n", file=sys.stderr)
        print(f"{name}: {len(seeds) - len(reports):,} of {len(seeds):,} agree; opens: {tally}")
        wrong += len(reports)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
