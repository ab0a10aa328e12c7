"""check of a package goes by how its Python code loads its binaries."""

import pytest

from builders import conda
from packaged_pair import causes
from venvs import SUFFIX, module, shared

OPEN_HELPER = "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libhelper.so')"


@pytest.mark.parametrize("rpath", [None, "$ORIGIN/libs"])
def test_a_library_off_the_search_path_fails_unless_code_opens_it(venv, rpath):
    helper = shared("libhelper.so", "f")
    files = {
        "app/lib/libhelper.so": helper,
        f"app/ext{SUFFIX}": module("ext", calls=["f"], links=[helper], rpath=rpath),
    }
    broken = venv.publish("app", "1", files)
    venv.install(broken)
    assert "libhelper.so: cannot open" in venv.python("import app.ext")
    (finding,) = venv.symdb.json("check", broken, status=1)["findings"]
    assert (finding["cause"], finding["library"]) == ("missing-library", "libhelper.so")

    sound = venv.publish("app", "2", files | {"app/__init__.py": OPEN_HELPER})
    venv.install(sound)
    assert venv.python("import app.ext") == ""
    assert venv.symdb.json("check", sound)["findings"] == []


def test_a_call_that_is_commented_out_opens_nothing(venv):
    helper = shared("libhelper.so", "f")
    files = {
        "app/__init__.py": f"if True:\n    # {OPEN_HELPER}\n    from . import ext\n",
        "app/lib/libhelper.so": helper,
        f"app/ext{SUFFIX}": module("ext", calls=["f"], links=[helper]),
    }
    package = venv.publish("app", "1", files)
    venv.install(package)
    assert "libhelper.so: cannot open" in venv.python("import app")
    assert causes(venv.symdb, package) == ["missing-library"]
    (finding,) = venv.symdb.json("doctor", venv.prefix, status=1)["findings"]
    assert finding["library"] == "libhelper.so"


@pytest.mark.parametrize(("code", "status"), [("", 1), (OPEN_HELPER, 0)])
def test_the_code_of_a_conda_package_is_read_too(symdb, folder, code, status):
    helper = shared("libhelper.so", "f")
    files = {
        "__init__.py": code.encode(),
        "lib/libhelper.so": helper,
        f"ext{SUFFIX}": module("ext", calls=["f"], links=[helper]),
    }
    inside = {f"lib/python3.11/site-packages/app/{name}": data for name, data in files.items()}
    findings = symdb.json("check", conda(folder, "app", "1", inside), status=status)["findings"]
    assert [finding["cause"] for finding in findings] == ["missing-library"] * status


def test_a_renamed_module_needs_no_tag_to_be_found(venv):
    files = {"app/ext.so": module("other")}
    assert causes(venv.symdb, venv.publish("app", "1", files)) == ["never-defined"]
    opener = {"app/__init__.py": "import ctypes; ctypes.CDLL(__path__[0] + '/ext.so')"}
    assert venv.symdb.json("check", venv.publish("app", "2", files | opener))["findings"] == []


def test_a_dependency_that_is_opened_globally_may_have_the_symbols(venv):
    code = "import ctypes, core; ctypes.CDLL(core.__path__[0] + '/libcore.so', ctypes.RTLD_GLOBAL)"
    files = {f"app/ext{SUFFIX}": module("ext", calls=["f"])}
    package = venv.publish("app", "1", files | {"app/__init__.py": code}, ["core"])
    provider = venv.publish("core", "1", {"core/libcore.so": shared("libcore.so", "f")})
    venv.install(package, provider)
    assert venv.python("import app.ext") == ""
    reply = venv.symdb.json("check", package, status=2)
    assert reply["findings"] == [] and reply["unchecked"]
    venv.symdb.index(provider)
    assert venv.symdb.json("check", package)["findings"] == []
    assert causes(venv.symdb, venv.publish("app", "2", files, ["core"])) == ["underlinked"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("other.libs/libzip-0123abcd.so.1", "underlinked"),
        ("other/libother.so", "underlinked"),
        ("other/libzip.so", "undeclared-provider"),
    ],
)
def test_a_copy_of_a_forgotten_library_is_no_package_to_require(venv, path, cause):
    venv.symdb.index(venv.publish("other", "1", {path: shared(None, "zip_open")}))
    package = venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext", calls=["zip_open"])})
    assert causes(venv.symdb, package) == [cause]


def test_a_copy_of_a_system_library_is_no_package_to_require(venv):
    library = shared("libOpenCL.so.1")
    venv.symdb.index(venv.publish("other", "1", {"other/libOpenCL.so.1": library}))
    package = venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext", links=[library])})
    assert causes(venv.symdb, package) == ["missing-library"]
