"""Python and C++ can check, sync and fetch, as the command line can."""

import json
import os
import sys
from pathlib import Path

import pytest
import symdb as package

from builders import run
from harness import BUILD
from installed_pair import app, core
from servers import nginx, write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")


@pytest.fixture
def broken(venv):
    """The wheel of an installed package that needs the earlier of two versions of core."""
    wheels = [core(venv, "1", "f"), core(venv, "2"), app(venv, "1", "f")]
    venv.install(*wheels[1:])
    return wheels[2]


@pytest.fixture
def index_url(venv, broken, tmp_path):
    write_simple_index(tmp_path / "root", list(venv.wheels.iterdir()))
    with nginx(tmp_path / "root", tmp_path) as url:
        yield f"{url}/simple"


def test_python_syncs_and_checks(symdb, broken, index_url):
    assert package.sync("core", db=symdb.db, index_url=index_url, dry_run=True)["total"] == 2
    assert package.sync(["core"], db=symdb.db, index_url=[index_url])["indexed"] == 2
    checked = package.check(broken, db=symdb.db)
    assert checked == symdb.json("check", broken, status=1)
    assert checked["requirements"][0]["supported"] == "core<2"


def test_pythons_doctor_fetches_only_when_it_is_told_to(symdb, venv, index_url):
    options = {"db": symdb.db, "index_url": index_url}
    assert not package.doctor(venv.prefix, **options)["has_index"]
    (finding,) = package.doctor(venv.prefix, fetch=True, **options)["findings"]
    assert (finding["fixes"][0]["version"], finding["fixes"][0]["verified"]) == ("1", True)


def test_an_option_of_the_terminal_is_refused(symdb, broken):
    with pytest.raises(package.Error, match="check takes no 'verbose'"):
        package.check(broken, db=symdb.db, verbose=True)


def test_cxx_syncs_checks_and_picks(symdb, broken, index_url):
    probe = BUILD / "symdb-library-probe"
    synced, checked, picked = run(probe, symdb.db, index_url, "core", broken).stdout.splitlines()
    assert json.loads(synced)["indexed"] == 2
    assert json.loads(picked)["pins"] == [{"package": "core", "version": "2"}]
    assert json.loads(checked) == symdb.json("check", broken, status=1)


def test_the_python_types_are_those_of_the_schema_and_the_commands():
    root = Path(__file__).parents[2]
    variables = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    generated = run(sys.executable, root / "scripts/generate_types.py", env=variables, text=True)
    assert generated.stdout == (root / "python/symdb/types.py").read_text()
