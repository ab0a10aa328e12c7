"""A Wine prefix in which programs run without a network, and what its log says of a load."""

import os
import re
import subprocess
import sys
from pathlib import Path

WINE = Path("/usr/lib/wine/wine64")
NO_NETWORK = ["unshare", "--map-root-user", "--net"]
# A new network has only its loopback, which is down. This brings it up, and runs the arguments.
WITH_LOOPBACK = """
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execv(sys.argv[1], sys.argv[1:])
"""
# Wine would otherwise put its own C++ runtime in place of any other.
CPP_RUNTIME = [
    "concrt140", "msvcp140", "msvcp140_1", "msvcp140_2", "msvcp140_atomic_wait",
    "msvcp140_codecvt_ids", "vcomp140", "vcruntime140", "vcruntime140_1",
]  # fmt: skip
OVERRIDES = (
    f"mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b;{','.join(CPP_RUNTIME)}=n"
)


def can_run() -> bool:
    return WINE.exists() and subprocess.run([*NO_NETWORK, "true"]).returncode == 0


def stubbed_dlls(log: str) -> set[str]:
    """Those that lack an export. Windows would refuse to load, and Wine puts in a stub."""
    return {name.lower() for name in re.findall(r"No implementation for (\S+?\.dll)", log, re.I)}


def absent_dlls(log: str) -> set[str]:
    return {name.lower() for name in re.findall(r"import_dll Library (\S+) .* not found", log)}


class Wine:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.drive = prefix / "drive_c"
        self.system32 = self.drive / "windows/system32"
        if not self.system32.exists():
            self.run("wineboot", "-i")
            self.run("winecfg", "-v", "win10")

    def windows_path(self, path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def run(
        self,
        *command: str | Path,
        folder: Path | None = None,
        variables: dict[str, str] | None = None,
    ) -> tuple[int, str]:
        """The exit status, and all output with the loader's log."""
        usual = os.environ | {
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all,warn+module,err+module",
            "WINEDLLOVERRIDES": OVERRIDES,
            "KMP_AFFINITY": "disabled",
            "QT_QPA_PLATFORM": "offscreen",
        }
        result = subprocess.run(
            [*NO_NETWORK, sys.executable, "-ISc", WITH_LOOPBACK, WINE, *command],
            env=usual | (variables or {}),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=1200,
        )
        return result.returncode, result.stdout.decode(errors="replace")
