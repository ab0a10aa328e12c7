"""Tests that need no compiler and no tool of Linux, so that they also run on Windows.

$SYMDB_PROGRAM names the program, by default build/symdb. Where this folder is run alone, pass
`--confcutdir tests/portable`.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("SYMDB_PROGRAM", ROOT / "build/symdb")).absolute()


class Program:
    """Runs symdb in a folder with spaces and letters of several scripts, for a new user."""

    def __init__(self, tmp_path):
        self.path = PROGRAM
        self.folder = tmp_path / "Zoë's проект 日本"
        self.folder.mkdir()
        own = r"(?i)pip_|conda|mamba|uv_|xdg_|symdb_|ssl_|virtual_env|pythonpath|.*_proxy"
        self.variables = {k: v for k, v in os.environ.items() if not re.match(own, k)}
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            self.variables[name] = str(self.folder / "home")

    def start(self, *words, **streams):
        command = [PROGRAM, *map(str, words)]
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, **streams)

    def run(self, *words, status=0, text=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*words, **pipes) as child:
            output, errors = (part.decode() for part in child.communicate(text.encode()))
        assert child.returncode == status, output + errors
        return output if "--json" in words else output + errors

    def json(self, *words, **options):
        return json.loads(self.run("--json", *words, **options))


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def released():
    """The files that 0.2.0 wrote on Linux."""
    return ROOT / "tests/release/0.2.0"
