#!/usr/bin/env python3
"""Make real environments, run doctor on each, and check every finding with a real import.

A finding is false if the module that it names can be imported. Exits 1 if there is one.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

SYMDB = Path(__file__).resolve().parents[1] / "build" / "symdb"
CONDA = {
    "conda-torch": ["python=3.10", "pytorch=2.3.1=cpu_mkl*", "pytorch_scatter=2.1.2=cpu*"],
    "conda-science": ["python=3.11", "scipy", "pandas", "pyarrow", "gdal"],
    "conda-gui": ["python=3.12", "opencv", "pyside6"],
    "conda-tensorflow": ["python=3.11", "tensorflow-cpu"],
    "conda-torch-cuda": ["python=3.13", "pytorch=2.10.0=cuda129_mkl*"],
}
PIP = {
    "pip-torch-cuda": ["torch==2.3.1", "torchvision==0.18.1", "torchaudio==2.3.1", "numpy<2"],
    "pip-science": ["scipy", "pandas", "pyarrow", "opencv-python-headless", "scikit-learn"],
    "pip-tensorflow": ["tensorflow==2.16.1"],
    "pip-gui": ["PySide6", "opencv-python"],
}


def make(name: str, folder: Path) -> Path:
    prefix = folder / name
    if (prefix / "complete").exists():
        return prefix
    if name in CONDA:
        command = ["micromamba", "create", "-yq", "-c", "conda-forge", "-p", str(prefix)]
        gpu = {"CONDA_OVERRIDE_CUDA": "12.9"} if "cuda" in name else {}
        subprocess.run(command + CONDA[name], env=os.environ | gpu, check=True)
    else:
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        subprocess.run(
            [prefix / "bin/pip", "install", "-q", "--no-compile", *PIP[name]], check=True
        )
    (prefix / "complete").touch()
    return prefix


def imports(prefix: Path, path: str) -> bool:
    relative = path.split("/site-packages/")[-1].split("/lib-dynload/")[-1]
    package, _, file = relative.rpartition("/")
    module = ".".join(filter(None, [*package.split("/"), file.split(".")[0]]))
    as_library = f"import ctypes, {module.split('.')[0]}; ctypes.CDLL({path!r})"
    return any(
        subprocess.run([prefix / "bin/python", "-c", code], capture_output=True).returncode == 0
        for code in (f"import {module}", as_library)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the environments are kept (25 GB)")
    parser.add_argument("--only", nargs="+", choices=[*CONDA, *PIP], default=[*CONDA, *PIP])
    arguments = parser.parse_args()
    print("| environment | loaded | findings | false |\n|---|---|---|---|")
    wrong = 0
    for name in arguments.only:
        prefix = make(name, arguments.folder.resolve())
        output = subprocess.run([SYMDB, "doctor", "--json", prefix], capture_output=True).stdout
        reply = json.loads(output)
        findings = reply["findings"]
        false = sum(any(imports(prefix, path) for path in f["affected"]) for f in findings)
        print(f"| {name} | {reply['environment']['checked']} | {len(findings)} | {false} |")
        wrong += false
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
