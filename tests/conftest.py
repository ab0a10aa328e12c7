import os
import re

import pytest
import symdb as package

from builders import exporting, wheel
from harness import (
    Symdb,
)
from packaged_pair import app
from patients import Patient
from served import NEW, OLD, validate
from venvs import Venv


@pytest.fixture
def symdb(tmp_path):
    return Symdb(tmp_path / "db")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "packages").mkdir()
    return tmp_path / "packages"


@pytest.fixture
def venv(tmp_path, symdb):
    return Venv(tmp_path, symdb)


@pytest.fixture
def patient(tmp_path, symdb):
    return Patient(tmp_path, symdb)


@pytest.fixture
def own_settings(tmp_path, monkeypatch):
    """No address, proxy or cache of this machine's can reach a command."""
    for name in [
        name for name in os.environ if re.match(r"(?i)pip_|conda|mamba|uv_|.*_proxy", name)
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def module_app(indexed, folder):  # noqa: F811
    """app 2 has an extension module, which loads only with core 1."""
    package = app(folder, OLD, version="2")
    indexed.index(package)
    return package


@pytest.fixture
def indexed(symdb, folder, tmp_path):
    for version, name in (("1", OLD), ("2", NEW)):
        content = exporting(name, "nan", flags=["-Wl,-soname,libcore.so"])
        wheel(folder, "core", version, {"core/libcore.so": content})
    (tmp_path / "libcore.so").write_bytes(content)
    flags = ["-Wl,--no-as-needed", str(tmp_path / "libcore.so")]
    wheel(
        folder,
        "app",
        "1",
        {"app/ext.so": exporting("f", imports=[OLD], flags=flags)},
        metadata="Requires-Dist: core\n",
    )
    assert validate("index", package.index(folder, db=symdb.db))["indexed"] == 3
    return symdb
