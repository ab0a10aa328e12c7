"""Broken environments for `fix`, and what tells whether one was changed."""

import json
import os
import subprocess
import time

from builders import wheel
from installers import BASE_PYTHON, SITE, UV, requiring, user_variables
from served import validate


def files_of(folder):
    """With their content or target, but for bytecode and what `fix` keeps for --undo."""
    return {
        path: os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and not {"__pycache__", ".symdb"} & {*path.parts}
    }


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.002)


class Patient:
    """A venv of uv's, with packages of plain Python in a folder that stands for its index."""

    def __init__(self, home, symdb):
        self.prefix, self.wheels, self.symdb = home / "my env", home / "wheels", symdb
        self.site, self.folder = self.prefix / SITE, home / "work"
        self.wheels.mkdir()
        self.folder.mkdir()
        (home / "uv.toml").write_text(f'no-index = true\nfind-links = ["{self.wheels}"]\n')
        self.variables = user_variables(home) | {"UV_CONFIG_FILE": str(home / "uv.toml")}
        self.uv("venv", "-p", BASE_PYTHON, self.prefix)

    def uv(self, *words):
        subprocess.run([UV, "-q", *words], env=self.variables, check=True)

    def publish(self, name, version, code="", requires=(), files=None):
        files = {f"{name}/__init__.py": code} if files is None else files
        return wheel(self.wheels, name, version, files, "py3-none-any", requiring(requires))

    def install(self, *pins):
        self.uv("pip", "install", "--no-deps", "-p", self.prefix, *pins)

    def works(self, code):
        command = [self.prefix / "bin/python", "-c", code]
        result = subprocess.run(command, env=self.variables, cwd=self.folder, capture_output=True)
        return result.returncode == 0

    def run(self, *words, **options):
        options |= {"env": self.variables, "cwd": self.folder, "stdin": subprocess.DEVNULL}
        return self.symdb.run("fix", "--env", self.prefix, *words, **options)

    def fix(self, *words, status=0):
        reply = json.loads(self.run("--json", *words, status=status).stdout)
        return validate("fix-undo" if "--undo" in words else "fix-reply", reply)

    def doctor(self, *words, status=1):
        return self.symdb.json("doctor", self.prefix, *words, status=status, env=self.variables)

    def start(self, *words, **options):
        command = [*self.symdb.command, "fix", "--env", self.prefix, *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=self.variables, cwd=self.folder, **pipes | options)

    def cure(self, module):
        """The versions that `fix --yes` has chosen, with which the import then really works."""
        assert not self.works(f"import {module}")
        reply = self.fix("--yes", module)
        assert reply["state"] == "cured" and self.works(f"import {module}")
        return {change["package"]: change["to"] for change in reply["cure"]["changes"]}

    def break_by_removed_name(self):
        """app takes a name that core has dropped in 1.3."""
        for minor in range(8):
            self.publish("core", f"1.{minor}", "old = 1" if minor < 3 else "")
        self.publish("app", "1", "from core import old", ["core"])
        self.install("app", "core")
