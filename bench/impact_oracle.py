#!/usr/bin/env python3
"""Check `impact` of snappy 1.2.0 and of torch 2.4.0 against real loads.

Each consumer's own metadata allows that release. Its libraries that link the provider are opened
with that release already loaded. pip and micromamba download everything into WORK (6 GB).
"""

import argparse
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from measure import Command

SYMDB = Path(__file__).resolve().parents[1] / "build" / "symdb"
SNAPPY_CONSUMERS = (
    "blosc=1.21.1=hd32f23e_0", "blosc=1.21.1=h56a5e14_1", "blosc=1.21.1=h83bc5f7_3",
    "blosc=1.21.3=hafa529b_0", "blosc=1.21.4=h0f2a231_0", "blosc=1.21.5=h0f2a231_0",
    "blosc=1.21.5=hc2324a3_1", "blosc=1.21.6=hef167b5_0",
    "leveldb=1.23=he05e8a1_1", "leveldb=1.23=h0b3b9e0_1", "leveldb=1.23=h9ae9fd2_2",
    "orc=1.8.0", "orc=1.8.4", "orc=1.9.0", "orc=1.9.2", "orc=2.0.1",
)  # fmt: skip
TORCH_CONSUMERS = (
    "torchtext==0.18.0", "torchvision==0.19.0", "torchaudio==2.4.0", "xformers==0.0.27.post2",
    "auto-gptq==0.7.1", "auto-gptq==0.6.0", "autoawq-kernels==0.0.6", "vllm-flash-attn==2.6.1",
)  # fmt: skip
LOAD = "import ctypes, os, sys\n{first}\nctypes.CDLL(sys.argv[1], os.RTLD_NOW)"


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def libraries_linking(folder: Path, prefixes: tuple[str, ...]) -> list[Path]:
    def links(file: Path) -> bool:
        rows = [line for line in run("readelf", "-d", file).splitlines() if "(NEEDED)" in line]
        return any(row.split("[")[1].startswith(prefixes) for row in rows)

    return [
        file
        for file in folder.rglob("*.so*")
        if file.is_file() and not file.is_symlink() and links(file)
    ]


def really_breaks(
    python: Path | str, first: str, libraries: list[Path], folders: list[Path]
) -> bool:
    """A library that needs something else that is not installed, such as FFmpeg, is passed over."""
    variables = os.environ | {"LD_LIBRARY_PATH": ":".join(map(str, folders))}
    loaded = 0
    for library in libraries:
        command: Command = [python, "-c", LOAD.format(first=first), library]
        result = subprocess.run(command, env=variables, capture_output=True, text=True)
        if "undefined symbol" in result.stderr:
            return True
        loaded += result.returncode == 0
    if not loaded:
        raise RuntimeError(f"none of {libraries} could be tried")
    return False


def snappy_loads(work: Path, index: Path) -> dict[str, bool]:
    def install(spec: str) -> tuple[Path, Path, str]:
        """The prefix, and the package's unpacked folder and file name."""
        prefix = work / "conda" / spec.replace("=", "-")
        if not prefix.exists():
            run(
                "micromamba",
                "create",
                "-yq",
                "-c",
                "conda-forge",
                "-r",
                work / "mamba",
                "-p",
                prefix,
                spec,
            )
        (record_file,) = prefix.glob(f"conda-meta/{spec.split('=')[0]}-[0-9]*.json")
        record = json.loads(record_file.read_text())
        return prefix, Path(record["extracted_package_dir"]), record["fn"]

    snappy, _, _ = install("snappy=1.2.0")
    first = (
        f"ctypes.CDLL('{snappy}/lib/libstdc++.so.6'); ctypes.CDLL('{snappy}/lib/libsnappy.so.1')"
    )
    breaks = {}
    for spec in SNAPPY_CONSUMERS:
        prefix, unpacked, name = install(spec)
        files = [
            prefix / file.relative_to(unpacked)
            for file in libraries_linking(unpacked, ("libsnappy",))
        ]
        breaks[name] = really_breaks(sys.executable, first, files, [])
    packages = [
        file
        for file in (work / "mamba/pkgs").rglob("*")
        if file.name.endswith((".conda", ".tar.bz2"))
    ]
    run(SYMDB, "--db", index, "index", "-q", *packages)
    return breaks


def torch_loads(work: Path, index: Path) -> dict[str, bool]:
    python, wheels = work / "torch/bin/python", work / "wheels"
    if not python.exists():
        run(sys.executable, "-m", "venv", work / "torch")
        run(python, "-m", "pip", "download", "-q", "-d", wheels, "torch==2.4.0")
        run(
            python,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-compile",
            "--no-index",
            "-f",
            wheels,
            "torch",
        )
    breaks = {}
    for spec in TORCH_CONSUMERS:
        folder = wheels / spec
        if not folder.exists():
            run(
                python,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--only-binary",
                ":all:",
                "-d",
                folder,
                spec,
            )
        (wheel,) = folder.glob("*.whl")
        unpacked = work / "unpacked" / spec
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(unpacked)
        libraries = libraries_linking(unpacked, ("libtorch.", "libtorch_", "libc10"))
        breaks[wheel.name] = really_breaks(
            python, "import torch", libraries, [file.parent for file in libraries]
        )
    run(SYMDB, "--db", index, "index", "-q", wheels)
    return breaks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", metavar="WORK", type=Path)
    work = parser.parse_args().work.resolve()
    wrong = 0
    for provider, loads in (("snappy==1.2.0", snappy_loads), ("torch==2.4.0", torch_loads)):
        breaks = loads(work, work / "index")
        command: Command = [SYMDB, "--db", work / "index", "impact", provider, "--json"]
        reply = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        really = {name for name, broken in breaks.items() if broken}
        differing = really ^ {one["artifact"] for one in reply["broken"]}
        print(f"{provider}: {len(really)} of {len(breaks)} builds really break")
        print(f"  impact differs on {sorted(differing)}")
        print(
            f"  impact says that {reply['loading']} load, and does not judge {reply['unchecked']}"
        )
        wrong += len(differing) + (reply["loading"] != len(breaks) - len(really))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
