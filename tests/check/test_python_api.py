"""check of a package judges its use of Python's API by the indexed builds of Python."""

import pytest

from builders import conda
from packaged_pair import causes
from venvs import SUFFIX, module, shared

EXPORTS = {
    "3.10": ["PyModuleDef_Init"],
    "3.11": ["PyModuleDef_Init", "PyType_GetName"],
    "3.12": ["PyModuleDef_Init", "PyType_GetName", "PyType_GetDict"],
}


@pytest.fixture
def pythons(venv, folder):
    for version, names in EXPORTS.items():
        library = f"libpython{version}.so.1.0"
        files = {f"lib/{library}": shared(library, *names)}
        venv.symdb.index(conda(folder, "python", f"{version}.1", files))


def calling(venv, name, suffix=SUFFIX, files=None, **options):
    extension = {f"app/ext{suffix}": module("ext", calls=[name])}
    return venv.publish("app", "1", extension | (files or {}), **options)


def leaves_api_unchecked(venv, package):
    return "has the API that it uses" in venv.symdb.text("check", package)


@pytest.mark.usefixtures("pythons")
@pytest.mark.parametrize("name", ["PyType_GetDict", "PyString_FromString"])
def test_a_function_that_its_python_lacks_is_a_finding(venv, name):
    package = calling(venv, name)
    venv.install(package)
    assert f"undefined symbol: {name}" in venv.python("import app.ext")
    (finding,) = venv.symdb.json("check", package, status=1)["findings"]
    assert finding["cause"] == "cpython-api"
    assert f"{name}, which Python 3.11" in " ".join(
        venv.symdb.text("check", package, status=1).split()
    )


@pytest.mark.usefixtures("pythons")
def test_a_function_that_its_python_has_leaves_nothing_unchecked(venv):
    package = calling(venv, "PyType_GetName")
    venv.install(package)
    assert venv.python("import app.ext") == ""
    assert not leaves_api_unchecked(venv, package)


@pytest.mark.usefixtures("pythons")
def test_an_abi3_wheel_must_load_in_the_oldest_python_that_it_claims(venv):
    too_wide = calling(venv, "PyType_GetName", ".abi3.so", tag="cp310-abi3-linux_x86_64")
    assert causes(venv.symdb, too_wide) == ["cpython-api"]
    right = calling(venv, "PyType_GetName", ".abi3.so", tag="cp311-abi3-linux_x86_64")
    assert leaves_api_unchecked(venv, right)


@pytest.mark.usefixtures("pythons")
def test_another_project_may_have_a_name_like_pythons(venv):
    assert leaves_api_unchecked(venv, calling(venv, "PyOther_New", requires=["other"]))
    own = shared("libown.so", "PyOwn_New")
    files = {
        "app/libown.so": own,
        f"app/ext{SUFFIX}": module("ext", calls=["PyOwn_New"], links=[own], rpath="$ORIGIN"),
    }
    assert venv.symdb.json("check", venv.publish("app", "2", files))["findings"] == []


def test_a_python_that_is_not_indexed_is_not_judged(venv, folder):
    files = {"lib/libpython3.12.so.1.0": shared("libpython3.12.so.1.0", *EXPORTS["3.12"])}
    venv.symdb.index(conda(folder, "python", "3.12.1", files))
    assert leaves_api_unchecked(venv, calling(venv, "PyType_GetName"))
