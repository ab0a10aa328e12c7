#!/usr/bin/env python3
"""Holds the model of dyld to what can be had without a Mac.

Real environments for Apple's processors are laid out with uv and micromamba. The healthy ones must
have no finding. In pairs of a plug-in and a host, the symbols that `doctor` misses must be those
that ld64.lld cannot find in the libraries that they name.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from measure import Table

SYMDB = Path(__file__).parents[1] / "build/symdb"
HEALTHY_WHEELS = [
    "numpy scipy pandas scikit-learn",
    "numpy==1.24.4 scipy==1.10.1 pandas==2.0.3",
    "torch==2.10.0 torchvision==0.25.0 torchaudio==2.10.0",
    "torch==2.3.1 torchvision==0.18.1 torchtext==0.18.0 numpy<2",
    "pyarrow polars duckdb",
    "shapely pyproj rasterio fiona",
    "h5py netcdf4 tables",
    "pyqt6",
    "pyqt5",
    "pyside6-essentials",
    "opencv-python-headless scikit-image",
    "lightgbm xgboost",
    "numba llvmlite",
    "onnxruntime grpcio protobuf",
    "cryptography lxml pillow psycopg2-binary pyzmq",
    "matplotlib rdkit",
    "jax av soundfile",
]
HEALTHY_CONDA = ["numpy", "pandas", "pyyaml markupsafe"]
HOSTS = ["2.3.1", "2.4.1", "2.6.0", "2.10.0"]
PLUGINS = [
    "torchaudio==2.3.1", "torchaudio==2.6.0", "torchvision==0.19.1", "torchvision==0.25.0",
    "torchtext==0.18.0",
]  # fmt: skip


def install(prefix: Path, *words: str) -> Path:
    site = prefix / "lib/python3.11/site-packages"
    command = ["uv", "pip", "install", "-q", "--python-version", "3.11", "--only-binary", ":all:"]
    command += ["--python-platform", "aarch64-apple-darwin", "--target", str(site), *words]
    subprocess.run(command, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"}, check=True)
    (prefix / "pyvenv.cfg").write_text("home = /opt/homebrew/bin\nversion = 3.11.9\n")
    return site


def install_with_conda(prefix: Path, *names: str) -> None:
    command = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", "osx-arm64"]
    variables = os.environ | {"CONDA_OVERRIDE_OSX": "15"}
    subprocess.run([*command, "-p", prefix, "python=3.11", *names], env=variables, check=True)


def findings(prefix: Path, *options: str | Path) -> Any:
    command = [SYMDB, "--db", "@builtin", "doctor", prefix, "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True).stdout)["findings"]


def is_called_healthy(prefix: Path, packages: str, is_conda: bool) -> bool:
    (install_with_conda if is_conda else install)(prefix, *packages.split())
    found = findings(prefix)
    for finding in found:
        print(f"{packages}: {finding['summary']}", file=sys.stderr)
    shutil.rmtree(prefix)
    return not found


def missed_by_linker(library: Path, host_folder: Path) -> set[str]:
    listing = subprocess.run(["llvm-nm-19", "-mu", library], capture_output=True, text=True).stdout
    # nm calls an import weak if it may be absent, and also if only its definition is weak.
    command = ["llvm-objdump-19", "--macho", "--bind", "--dyld-info", str(library)]
    binds = subprocess.run(command, capture_output=True, text=True).stdout
    optional = set(re.findall(r"(\S+) \(weak.import\)", binds))
    by_provider = defaultdict(list)
    for name, stem in re.findall(r"\(undefined\) (?:weak )?external (\S+) \(from (\S+)\)", listing):
        if name not in optional:
            by_provider[host_folder / f"{stem}.dylib"].append(name)
    missed = set()
    for provider, names in by_provider.items():
        if not provider.exists():
            continue
        command = [
            "ld64.lld-19",
            "-dylib",
            "-arch",
            "arm64",
            "-platform_version",
            "macos",
            "15",
            "15",
        ]
        command += ["--error-limit=0", "-o", os.devnull, str(provider)]
        command += [word for name in names for word in ("-u", name)]
        errors = subprocess.run(command, capture_output=True, text=True).stderr
        missed |= set(re.findall(r"undefined symbol: _(\S+)", errors))
    return missed


def binding_agrees(prefix: Path, host: str, plugin: str) -> bool:
    site = install(prefix, "--no-deps", f"torch=={host}", plugin)
    name = plugin.split("=")[0]
    library = site / {"torchvision": "torchvision/_C.so"}.get(name, f"{name}/lib/lib{name}.so")
    real = missed_by_linker(library, site / "torch/lib")
    modelled = {
        one for finding in findings(prefix, "--load", library) for one in finding["symbols"]
    }
    print(
        f"{plugin} on torch {host}: {len(real)} missing, in the model {len(modelled)}",
        file=sys.stderr,
    )
    shutil.rmtree(prefix)
    return real == modelled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="to install in, on the same disk as uv's cache")
    prefix = parser.parse_args().folder.resolve() / "environment"
    healthy = [is_called_healthy(prefix, one, False) for one in HEALTHY_WHEELS]
    healthy += [is_called_healthy(prefix, one, True) for one in HEALTHY_CONDA]
    agrees = [binding_agrees(prefix, host, plugin) for host in HOSTS for plugin in PLUGINS]
    table = Table()
    table.share("healthy environments without a finding", healthy, 1)
    table.share("pairs in which binding agrees with ld64.lld", agrees, 1)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
