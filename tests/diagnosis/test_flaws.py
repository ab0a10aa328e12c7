"""What the files show is a finding of doctor's, though no loader has failed."""

import os
import subprocess
import sys

import pytest

from builders import wheel
from harness import BUILD, conda_environment
from installers import shell
from venvs import SUFFIX, TAG, module, shared


def only_finding(patient, cause):
    (finding,) = patient.doctor()["findings"]
    assert finding["cause"] == cause
    return finding


def take_first_fix(patient, finding):
    shell(finding["fixes"][0]["command"], patient.folder, patient.variables)


@pytest.mark.parametrize(
    ("code", "fails"),
    [("import core", True), ("try:\n    import core\nexcept ImportError:\n    pass", False)],
)
def test_an_absent_requirement_counts_if_it_is_imported(patient, code, fails):
    patient.publish("core", "1")
    patient.publish("app", "1", code, ["core"])
    patient.install("app")
    assert patient.works("import app") != fails
    if not fails:
        assert not patient.doctor(status=0)["findings"]
        return
    take_first_fix(patient, only_finding(patient, "absent-requirement"))
    assert patient.works("import app")


def test_two_packages_that_own_one_module(patient):
    start = "import os\nif os.path.exists(__path__[0] + '/more.py'): from . import more"
    old = {"view/__init__.py": start, f"view/ext{SUFFIX}": module("ext")}
    new = old | {f"view/ext{SUFFIX}": module("ext", "char more[9000] = {1};")}
    new["view/more.py"] = (
        f"import os\nassert os.path.getsize(__file__[:-7] + 'ext{SUFFIX}') > 24000"
    )
    patient.install(wheel(patient.wheels, "view", "2", new, TAG))
    assert patient.works("import view")
    patient.install(wheel(patient.wheels, "view_light", "1", old, TAG))
    assert not patient.works("import view")
    take_first_fix(patient, only_finding(patient, "clobbered"))
    assert patient.works("import view")


@pytest.mark.parametrize(("is_gone", "cause"), [(False, "stale-venv"), (True, "missing-library")])
def test_a_venv_whose_python_has_changed_is_made_again(patient, is_gone, cause):
    other = conda_environment("python-3.8", "python=3.8") / "bin/python3.8"
    patient.publish("app", "1")
    patient.install("app")
    (patient.prefix / "bin/python").unlink()
    (patient.prefix / "bin/python").symlink_to("/nowhere/python3" if is_gone else other)
    patient.variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(patient.wheels)}
    take_first_fix(patient, only_finding(patient, cause))
    assert patient.works("import app")


def test_a_pythonhome_of_another_python(patient, tmp_path):
    patient.variables["PYTHONHOME"] = str(tmp_path)
    assert not patient.works("pass")
    assert only_finding(patient, "python-home")["fixes"][0]["command"] == "unset PYTHONHOME"


@pytest.mark.parametrize("folder", [".", "app"])
def test_a_folder_that_cannot_be_read_is_no_pass(patient, folder):
    patient.install(wheel(patient.wheels, "app", "1", {f"app/ext{SUFFIX}": module("ext")}, TAG))
    (patient.site / folder).chmod(0)
    # Without these two, root may not read it either.
    as_owner = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    command = [*as_owner, BUILD / "symdb", "doctor", patient.prefix]
    result = subprocess.run(command, env=patient.variables, capture_output=True, text=True)
    (patient.site / folder).chmod(0o755)
    assert result.returncode == 1 and result.stdout.count("[unreadable, proved]") == 1
    assert "is gone" not in result.stdout


def test_a_library_that_a_wrapper_names(patient):
    code = (
        "from ctypes.util import find_library\nif not find_library('zbar'):\n    raise ImportError"
    )
    patient.publish("pyzbar", "1", code)
    patient.install("pyzbar")
    if patient.works("import pyzbar"):
        pytest.skip("this machine has libzbar")
    assert only_finding(patient, "missing-library")["library"] == "libzbar.so.0"


def test_of_alternative_builds_one_has_to_load(patient):
    files = {"torchcodec/__init__.py": ""}
    for number in (4, 5):
        needs = [shared(f"libabsent.so.{number}")]
        files[f"torchcodec/libtorchcodec_core{number}.so"] = shared(None, links=needs)
    patient.install(wheel(patient.wheels, "torchcodec", "1", files, TAG))
    only_finding(patient, "missing-library")
    (patient.site / "torchcodec/libtorchcodec_core6.so").write_bytes(shared(None))
    assert not patient.doctor(status=0)["findings"]


def test_the_headline_names_the_installed_package_that_lacks_a_library(patient):
    needs = [shared("libzbar.so.0")]
    (patient.site / f"a_loose{SUFFIX}").write_bytes(module("a_loose", links=needs))
    files = {f"geo/ext{SUFFIX}": module("ext", links=needs)}
    patient.install(wheel(patient.wheels, "geo", "1", files, TAG))
    if patient.works("import geo.ext"):
        pytest.skip("this machine has libzbar")
    assert only_finding(patient, "missing-library")["headline"].startswith("geo 1 needs")


def test_run_and_explain_know_what_doctor_knows(patient):
    other = SUFFIX.replace(f"-3{sys.version_info[1]}-", "-38-")
    files = {"app/__init__.py": "import app._ext", f"app/_ext{other}": module("_ext")}
    patient.install(wheel(patient.wheels, "app", "1", files, TAG))
    command = [patient.prefix / "bin/python", "-c", "import app"]
    error = subprocess.run(command, capture_output=True, text=True).stderr
    only_finding(patient, "cpython-api")
    for words in (["explain", "--env", patient.prefix, error], ["run", "--", *command]):
        assert "[cpython-api, proved]" in patient.symdb.text(*words, status=1)


def test_a_pass_says_what_was_not_checked(patient):
    text = patient.symdb.text("doctor", patient.prefix, env=patient.variables)
    assert "no Python code was run" in text and "symdb fix" in text.splitlines()[-1]
