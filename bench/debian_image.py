#!/usr/bin/env python3
"""Hold `check --root`, `check --image` and `doctor --image` to a real import in a minimal Debian.

The root comes from debootstrap, and first lacks libGL. It has to be run as root.
"""

import argparse
import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path

from measure import Table
from saved_images import write_docker_image, write_oci_image

SYMDB = [str(Path(__file__).parents[1] / "build/symdb"), "--db", "@builtin"]
PINS = ["opencv-python==4.10.0.84", "numpy==2.2.6"]
SITE = "usr/local/lib/python3.11/dist-packages"


def files_of(root: Path) -> dict[Path, tuple[int, int]]:
    return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in root.rglob("*")}


class Layers:
    """Each holds what has changed in the root since the one before."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.known: dict[Path, tuple[int, int]] = {}
        self.all: list[bytes] = []

    def add(self) -> None:
        now, content = files_of(self.root), io.BytesIO()
        with tarfile.open(fileobj=content, mode="w") as layer:
            for path in sorted(now):
                if now[path] != self.known.get(path):
                    layer.add(path, str(path.relative_to(self.root)), recursive=False)
            for path in self.known.keys() - now.keys():
                if path.parent in now:
                    mark = path.with_name(f".wh.{path.name}").relative_to(self.root)
                    layer.addfile(tarfile.TarInfo(str(mark)))
        self.known = now
        self.all.append(content.getvalue())


def compare(table: Table, state: str, layers: Layers, lock: Path) -> str:
    """Gives the command of the first fix, if there is one."""
    layers.add()
    root, folder = layers.root, lock.parent
    real = subprocess.run(["chroot", root, "python3", "-Bc", "import cv2"], capture_output=True)
    docker = write_docker_image(folder / "docker.tar", layers.all)
    oci = write_oci_image(folder / "oci.tar", layers.all)
    questions = {
        "`check --root`": ["check", lock, "--root", root],
        "`check --image`, Docker's": ["check", lock, "--image", docker],
        "`check --image`, OCI's": ["check", lock, "--image", oci],
        "`doctor --image`": ["doctor", "--image", oci],
    }
    for name, words in questions.items():
        run = subprocess.run([*SYMDB, *map(str, words), "--json"], capture_output=True)
        agrees = run.returncode == real.returncode
        table.row(f"{state}: {name}", f"status {run.returncode}", str(real.returncode), agrees)
    findings = json.loads(run.stdout).get("findings")
    return str(findings[0]["fixes"][0]["command"]) if findings else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    root, lock = folder / "root", folder / "requirements.txt"
    if not root.exists():
        make = ["debootstrap", "--variant=minbase", "--include=python3", "bookworm", str(root)]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL)
    lock.write_text("\n".join(PINS))
    layers, table = Layers(root), Table()
    layers.add()
    install = ["uv", "pip", "install", "-q", "--python-version", "3.11", "--link-mode", "copy"]
    subprocess.run([*install, "--target", str(root / SITE), *PINS], check=True)

    def run_inside(command: str) -> None:
        subprocess.run(["chroot", root, "sh", "-c", command], check=True, capture_output=True)

    run_inside(compare(table, "minimal", layers, lock))
    compare(table, "after the printed fix", layers, lock)
    run_inside("dpkg --remove --force-depends libgl1")
    compare(table, "with libGL deleted by a layer", layers, lock)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
