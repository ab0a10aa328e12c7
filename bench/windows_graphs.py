#!/usr/bin/env python3
"""Holds the model of Windows' loader to Wine, on seeded graphs of DLLs.

A graph has two packages with a module each, and copies of a few DLLs that differ in their exports.
The copies lie beside a module, in a package's .libs, beside python.exe, in System32 and where no
search leads. Wine opens each module as Python does: alone, and after the other. A module is broken
if either open fails, and `doctor` has to name just those.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from builders import dll
from measure import Table
from tiny_dll import ARM64, Imports, TinyDll
from wine import Wine, stubbed_dlls

SYMDB = Path(__file__).parents[1] / "build/symdb"
MODULE = "ext.cp311-win_amd64.pyd"
DLLS = 4
EXPORTS = ["f", "g", "h"]
ORDINALS = [100, 101]
DLL_OF_32_BITS: bytes = dll("__declspec(dllexport) int f() { return 1; }", cpu="i686")
KERNEL32 = "AddDllDirectory LoadLibraryExA GetCommandLineA GetStdHandle WriteFile ExitProcess"
PROBE = r"""
extern "C" {
void* AddDllDirectory(const wchar_t*); void* LoadLibraryExA(const char*, void*, int);
const char* GetCommandLineA(); void* GetStdHandle(int); void ExitProcess(int);
int WriteFile(void*, const char*, int, int*, void*);
struct Package { const wchar_t* libs; const char* module; };
const Package packages[] = { PACKAGES };
void say(const char* text) {
  int size = 0;
  while (text[size]) ++size;
  WriteFile(GetStdHandle(-12), text, size, &size, 0);
}
void start() {
  const char* last = GetCommandLineA();
  while (last[1]) ++last;
  for (unsigned i = 0; i < sizeof packages / sizeof *packages; ++i) {
    const Package& package = packages[i ^ (*last - '0')];
    AddDllDirectory(package.libs);
    say("\n@open "); say(package.module); say("\n");
    say(LoadLibraryExA(package.module, 0, 0x1100) ? "\n@loaded\n" : "\n@failed\n");
  }
  ExitProcess(0);
}
}"""


class Graph:
    def __init__(self, seed: int, site: Path, shared_folders: list[Path]) -> None:
        self.random = random.Random(seed)
        self.packages = [f"g{seed}a", f"g{seed}b"]
        self.stems = [f"g{seed}_{number}" for number in range(DLLS)]
        self.files: dict[Path, bytes] = {}
        own = [
            site / f"{name}{end}" for name in self.packages for end in ("", ".libs", "/unsought")
        ]
        for number, stem in enumerate(self.stems):
            for folder in own + shared_folders:
                if self.random.random() < (0.5 if folder in shared_folders else 0.3):
                    self.files[folder / self.spelled(f"{stem}.dll")] = self.library(number)
        for name in self.packages:
            module = TinyDll({"PyInit_ext": None}, imports=self.imports(self.stems, 0.4))
            module.delayed = self.imports(self.stems, 0.2)
            module.delayed[f"g{seed}_absent.dll"] = ["f"]
            self.files[site / name / MODULE] = module.content()

    def spelled(self, name: str) -> str:
        return self.random.choice([name, name, name.upper().replace(".DLL", ".dll")])

    def imports(self, stems: list[str], share: float) -> Imports:
        symbols: list[str | int] = [*EXPORTS, *ORDINALS]
        chosen = [stem for stem in stems if self.random.random() < share]
        return {self.spelled(f"{stem}.dll"): self.random.sample(symbols, 2) for stem in chosen}

    def library(self, number: int) -> bytes:
        chance = self.random.random
        if chance() < 0.02:
            return b"This is no DLL.\n" * 100
        if chance() < 0.04:
            return DLL_OF_32_BITS
        later = self.stems[number + 1 :]
        library = TinyDll(
            imports=self.imports(later, 0.3) | self.imports(self.stems[:number], 0.03)
        )
        library.imports["api-ms-win-core-processthreads-l1-1-0.dll"] = ["ExitProcess"]
        for name in EXPORTS:
            if chance() < 0.93:
                is_forwarded = later and chance() < 0.15
                target = self.random.choice([*EXPORTS, "#100"])
                library.names[name] = (
                    f"{self.random.choice(later)}.{target}" if is_forwarded else None
                )
        library.ordinals = [ordinal for ordinal in ORDINALS if chance() < 0.93]
        if chance() < 0.03:
            library.machine = ARM64
        return library.content()

    def write(self, site: Path) -> None:
        for path, content in self.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for name in self.packages:
            record = site / f"{name}-1.dist-info"
            record.mkdir()
            (site / f"{name}.libs").mkdir(exist_ok=True)
            (record / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
            own = [path for path in self.files if path.is_relative_to(site)]
            rows = [str(path.relative_to(site)) for path in own]
            (record / "RECORD").write_text(
                "".join(f"{row},,\n" for row in rows if row.startswith(name))
            )


def probe(wine: Wine, site: Path, packages: list[str]) -> bytes:
    def literal(path: Path) -> str:
        return json.dumps(wine.windows_path(path))

    rows = [
        f"{{L{literal(site / f'{one}.libs')}, {literal(site / one / MODULE)}}}" for one in packages
    ]
    source = PROBE.replace("PACKAGES", ",".join(rows))
    content: bytes = dll(
        source, imports={"kernel32.dll": "\n".join(KERNEL32.split())}, entry="start"
    )
    return content


def broken_under_wine(wine: Wine, python: Path) -> set[str]:
    broken = set()
    for order in "01":
        _, log = wine.run(python, order)
        opens = re.findall(r"@open \S+\\(\w+)\\ext\S+\s(.*?)@(loaded|failed)", log, re.S)
        fails = [(name, end == "failed" or bool(stubbed_dlls(text))) for name, text, end in opens]
        if not fails:
            raise RuntimeError(f"the probe did not run: {log}")
        for (first, first_fails), (second, second_fails) in zip(
            fails[::2], fails[1::2], strict=True
        ):
            if first_fails or second_fails:
                broken.add(first if first_fails else second)
    return broken


def broken_in_model(prefix: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as empty:
        command: list[str | Path] = [SYMDB, "--db", f"{empty}/none", "doctor", prefix, "--json"]
        reply = json.loads(subprocess.run(command, capture_output=True).stdout)
    return {Path(path).parent.name for one in reply["findings"] for path in one["affected"]}


def compare(wine: Wine, seeds: Iterable[int]) -> tuple[set[str], set[str]]:
    """The broken packages according to Wine, and to symdb."""
    with tempfile.TemporaryDirectory(dir=wine.drive) as folder:
        prefix = Path(folder)
        site = prefix / "Lib/site-packages"
        site.mkdir(parents=True)
        graphs = [Graph(seed, site, [prefix, wine.system32]) for seed in seeds]
        for graph in graphs:
            graph.write(site)
        packages = [name for graph in graphs for name in graph.packages]
        (prefix / "python.exe").write_bytes(probe(wine, site, packages))
        (prefix / "python311.dll").write_bytes(TinyDll().content())
        verdicts = broken_under_wine(wine, prefix / "python.exe"), broken_in_model(prefix)
        for graph in graphs:
            for path in graph.files:
                path.unlink()
        return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="for Wine; it takes 700 MB")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--graphs", type=int, default=1000)
    options = parser.parse_args()
    wine = Wine(options.prefix.resolve())
    seeds = range(options.first, options.first + options.graphs)
    real: set[str] = set()
    modelled: set[str] = set()
    for start in range(0, len(seeds), 100):
        under_wine, in_model = compare(wine, seeds[start : start + 100])
        real |= under_wine
        modelled |= in_model
    for name in sorted(real ^ modelled):
        print(
            f"{name} is broken only {'under Wine' if name in real else 'in the model'}",
            file=sys.stderr,
        )
    table = Table()
    table.row("broken modules", f"{len(real)} of {2 * len(seeds)}", "", True)
    agrees = [not {f"g{seed}a", f"g{seed}b"} & (real ^ modelled) for seed in seeds]
    table.share("graphs on which the model agrees with Wine", agrees, 1)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
