"""Diagnosing and curing, in venvs of the Python that runs the tests."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from builders import wheel

# pandas 2.0.3 with numpy 1.26.4 and 2.0.2, for this Python: see bench/windows_release.py.
REAL_WHEELS = os.environ.get("SYMDB_REAL_WHEELS")
needs_real_wheels = pytest.mark.skipif(not REAL_WHEELS, reason="$SYMDB_REAL_WHEELS is not set")
on_windows = pytest.mark.skipif(os.name != "nt", reason="it is a test of Windows")


class Venv:
    """It is active for the program, and its pip sees only a folder of wheels."""

    def __init__(self, program):
        self.variables = program.variables
        self.prefix, self.wheels = program.folder / "среда 1", program.folder / "wheels"
        scripts = self.prefix / ("Scripts" if os.name == "nt" else "bin")
        self.python = scripts / ("python.exe" if os.name == "nt" else "python")
        self.variables |= {
            "VIRTUAL_ENV": str(self.prefix),
            "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.wheels.as_uri(),
        }
        subprocess.run([sys.executable, "-m", "venv", self.prefix], env=self.variables, check=True)

    def install(self, *requirements):
        command = [self.python, "-m", "pip", "install", "-q", "--no-compile", *requirements]
        subprocess.run(command, env=self.variables, check=True)

    def imports(self, module):
        command = [self.python, "-B", "-c", f"import {module}"]
        return subprocess.run(command, env=self.variables, capture_output=True, text=True)


@pytest.fixture
def venv(program):
    return Venv(program)


def test_fix_cures_a_command_and_undo_takes_that_back(program, venv):
    for version, code in (("1.0", "def old(): pass"), ("2.0", "")):
        wheel(venv.wheels, "base", version, {"base.py": code}, "py3-none-any")
    files = {
        "app.py": "from base import old as main",
        "app-1.dist-info/entry_points.txt": "[console_scripts]\nstart-app = app:main\n",
    }
    wheel(venv.wheels, "app", "1", files, "py3-none-any", "Requires-Dist: base\n")
    venv.install("app")
    reply = program.json("fix", "--yes", "--", "start-app")
    assert [(one["package"], one["to"]) for one in reply["cure"]["changes"]] == [("base", "1.0")]
    assert venv.imports("app").returncode == 0
    program.run("fix", "--undo")
    assert "cannot import name 'old'" in venv.imports("app").stderr
    assert not (venv.prefix / ".symdb").exists()


@needs_real_wheels
def test_pandas_on_numpy_2_is_diagnosed_and_cured(program, venv):
    shutil.copytree(REAL_WHEELS, venv.wheels)
    venv.install("pandas==2.0.3", "numpy==2.0.2")
    error = venv.imports("pandas").stderr
    assert "numpy.dtype size changed" in error
    assert program.json("index", "wheels")["indexed"] >= 3

    (finding,) = program.json("doctor", "--report", "saved.gz", status=1)["findings"]
    assert (finding["cause"], finding["confidence"]) == ("numpy-abi", "proved")
    assert "numpy==1.26.4" in finding["fixes"][0]["command"]
    assert "проект".encode() not in gzip.decompress((program.folder / "saved.gz").read_bytes())
    assert program.json("doctor", "saved.gz", status=1)["findings"][0]["cause"] == "numpy-abi"
    (finding,) = program.json("explain", text=error, status=1)["findings"]
    assert (finding["cause"], finding["confidence"]) == ("numpy-abi", "proved")

    assert "numpy 2.0.2 -> 1.26.4" in program.run("fix", "pandas", "--yes")
    assert venv.imports("pandas").returncode == 0
    assert program.json("doctor")["findings"] == []

    # As in a notebook, whose kernel has loaded the files that are to go.
    waiting = [venv.python, "-c", "import numpy; print(flush=True); input()"]
    with subprocess.Popen(
        waiting, env=venv.variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as kernel:
        kernel.stdout.readline()
        program.run("fix", "--undo")
        kernel.communicate(b"\n")
    assert "numpy.dtype size changed" in venv.imports("pandas").stderr


def test_check_and_pick_judge_windows_by_the_built_in_index(program):
    target = ("--os", "windows", "--python", "3.11")
    (program.folder / "pins ü.txt").write_text("torch==2.16.0\r\ntorchaudio==2.4.1\r\n", "utf-16")
    reply = program.json("check", "pins ü.txt", *target, status=1)
    assert "provider-too-new" in {finding["cause"] for finding in reply["findings"]}
    assert "torch==2.9.1" in program.run(
        "pick", "torch", "torchaudio==2.9.1", "--no-resolver", *target
    )


def test_a_lock_for_linux_may_use_the_c_library_without_linking_it(program):
    (program.folder / "pins.txt").write_text("pandas==2.0.3\nnumpy==1.26.4\n")
    target = ("--glibc", "2.28", "--arch", "x86_64", "--python", "3.11")
    assert program.json("check", "pins.txt", *target, "--allow-unchecked")["findings"] == []


def test_a_command_is_quoted_for_this_system_if_the_error_names_none(program):
    text = "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88 from PyObject"
    quoted = '"numpy<2"' if os.name == "nt" else "'numpy<2'"
    assert quoted in program.run("explain", text=text, status=1)


def test_a_lock_whose_pair_only_links_gets_no_pass(program):
    """torchcodec 0.7.0 finds its symbols in torch 2.9.1, and aborts as it is imported."""
    target = ("--glibc", "2.36", "--arch", "x86_64", "--python", "3.11")
    for version, is_doubted in (("0.7.0", True), ("0.9.1", False)):
        (program.folder / "pins.txt").write_text(f"torch==2.9.1\ntorchcodec=={version}\n")
        reply = program.json("check", "pins.txt", *target, status=2)
        assert ("torchcodec" in [one["subject"] for one in reply["unchecked"]]) == is_doubted
    (program.folder / "pins.txt").write_text("torch==2.9.1\ntorchcodec==0.7.0\n")
    baseline = ("--baseline", "accepted.txt")
    program.run("check", "pins.txt", *target, *baseline, "--update-baseline")
    (program.folder / "pins.txt").write_text("torch==2.9.1\ntorchcodec==0.6.0\n")
    assert "torchcodec could not be checked" in program.run(
        "check", "pins.txt", *target, *baseline, status=2
    )


@on_windows
def test_python_m_symdb_examines_its_own_environment(program):
    command = [sys.executable, "-m", "symdb", "--json", "doctor"]
    printed = subprocess.run(command, env=program.variables, capture_output=True).stdout
    assert Path(json.loads(printed)["environment"]["prefix"]).samefile(sys.prefix)


@on_windows
def test_the_wheels_command_keeps_its_index_when_it_is_copied_as_by_uv_tool(program):
    copy = shutil.copy(Path(sysconfig.get_path("scripts"), "symdb.exe"), program.folder)
    command = [copy, "who-exports", "iJIT_NotifyEvent"]
    assert subprocess.run(command, env=program.variables, capture_output=True).returncode == 0


@on_windows
def test_run_says_that_it_is_left_out(program):
    assert "left out on Windows" in program.run("run", "--", sys.executable, "-V", status=2)
