"""Hands this process's arguments to the program symdb."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from typing import NoReturn

from ._errors import Error
from ._session import program


def launch(variables: Mapping[str, str] = os.environ) -> NoReturn:
    """It is also the command `symdb` of the wheel for Windows."""
    try:
        path = str(program())
        command = [path, *sys.argv[1:]]
        if sys.platform == "win32":  # There no program can take the place of another.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            sys.exit(subprocess.call(command, env=variables))
        os.execve(path, command, variables)
    except (Error, OSError) as error:
        print(f"symdb: {error}", file=sys.stderr)
        sys.exit(2)
