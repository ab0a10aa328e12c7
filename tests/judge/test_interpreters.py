"""Real interpreters whose modules are named, or loaded, in other ways."""

import subprocess

import pytest

from harness import conda_environment
from venvs import module


def real_error_and_findings(symdb, prefix, folder, suffix):
    (folder / f"broken{suffix}").write_bytes(module("broken", calls=["nobody_has_this"]))
    variables = {"PYTHONPATH": str(folder)}
    command = [prefix / "bin/python", "-c", "import broken"]
    error = subprocess.run(command, env=variables, capture_output=True, text=True).stderr
    reply = symdb.json("doctor", prefix, "--import", "broken", status=1, env=variables)
    return error, reply["findings"]


@pytest.mark.parametrize(
    ("name", "spec", "suffix"),
    [
        ("python3.15", "python=3.15", ".abi3t.so"),
        ("python3.15", "python=3.15", ".abi3-x86_64-linux-gnu.so"),
        ("python3.14t", "python=3.14=*t", ".abi3.so"),
    ],
)
def test_a_module_that_python_loads_is_looked_at(symdb, folder, name, spec, suffix):
    prefix = conda_environment(name, spec)
    error, (finding,) = real_error_and_findings(symdb, prefix, folder, suffix)
    assert finding["symbols"] == ["nobody_has_this"]
    assert finding["message"] in error


def test_pypy_is_said_to_have_no_model(symdb):
    prefix = conda_environment("pypy", "pypy3.9")
    assert "PyPy" in symdb.run("doctor", prefix, status=2).stderr
