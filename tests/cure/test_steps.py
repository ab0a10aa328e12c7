"""Where no package helps, `fix` gives the step, and does not take it."""

import shlex
import shutil
import subprocess

import pytest

from harness import conda_environment
from installers import shell
from patients import files_of


def steps_for(patient, *test):
    before = files_of(patient.prefix)
    reply = patient.fix("--yes", *test, status=1)
    assert files_of(patient.prefix) == before
    return reply["cure"]["steps"] if reply["cure"] else reply["steps"]


def install_app(patient, code):
    patient.publish("app", "1", code)
    patient.install("app")


def test_a_variable_that_a_package_reads(patient):
    install_app(patient, "import os\nos.getenv('APP_LOG')\nassert 'APP_GL' not in os.environ")
    patient.variables |= {"APP_LOG": "1", "APP_GL": "soft"}
    assert steps_for(patient, "app") == [["unset", "APP_GL"]]


@pytest.mark.parametrize("message", ["no", "not with DRY_RUN", "needs DRY_RUN=0"])
@pytest.mark.parametrize("words", [["deploy.py"], ["-c", "import app; open('deployed', 'w')"]])
def test_the_users_own_program_keeps_its_variables(patient, message, words):
    install_app(patient, f"import os\nassert os.getenv('DRY_RUN') != '1', '{message}'")
    (patient.folder / "deploy.py").write_text("import app\nopen('deployed', 'w')")
    patient.variables["DRY_RUN"] = "1"
    steps_for(patient, "--", "python", *words)
    assert not (patient.folder / "deployed").exists()


def test_the_users_own_program_is_run_again_only_with_consent(patient, tmp_path):
    install_app(patient, "")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/app.py").write_text("raise KeyError")
    (patient.folder / "job.py").write_text("open('runs', 'a').write('x')\nimport app")
    patient.variables["PYTHONPATH"] = str(tmp_path / "other")
    assert patient.fix("--", "python", "job.py", status=1)["obstacle"] == "not-allowed"
    assert (patient.folder / "runs").read_text() == "x"
    assert steps_for(patient, "--", "python", "job.py") == [["unset", "PYTHONPATH"]]
    importing = patient.fix("--", "python", "-c", "import os; from app import *", status=1)
    assert importing["cure"]["steps"] == [["unset", "PYTHONPATH"]]


def test_a_variable_that_the_message_asks_for(patient):
    install_app(
        patient, "import os\nif not os.getenv('APP_MODE'): raise OSError('set APP_MODE=slow')"
    )
    assert steps_for(patient, "app") == [["export", "APP_MODE=slow"]]


@pytest.mark.parametrize("name", ["PYTHONPATH", "PYTHONHOME"])
def test_a_variable_that_leads_to_another_python(patient, tmp_path, name):
    install_app(patient, "")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/app.py").write_text("raise KeyError")
    patient.variables[name] = str(tmp_path / "other")
    assert steps_for(patient, "app") == [["unset", name]]


def test_the_users_file_that_hides_a_module(patient):
    install_app(patient, "from email.utils import quote")
    (patient.folder / "email.py").write_text("import app")
    (step,) = steps_for(patient, "app")
    assert not patient.works("import app")
    subprocess.run(step, check=True)
    assert patient.works("import app")


def test_a_library_that_ctypes_does_not_find(patient):
    code = (
        "import ctypes.util\nif not ctypes.util.find_library('zbar'): raise ImportError('no zbar')"
    )
    install_app(patient, code)
    if patient.works("import app"):
        pytest.skip("this machine has libzbar")
    (finding,) = patient.fix("--yes", "app", status=1)["findings"]
    assert finding["observed"] and finding["library"] == "libzbar.so.0"
    assert "zbar" in finding["fixes"][0]["command"]


def test_a_library_that_only_apt_knows(patient, tmp_path):
    if not shutil.which("apt-get"):
        pytest.skip("needs a system with apt")
    install_app(patient, "import ctypes\nctypes.CDLL('libodd.so.4')")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/apt-cache").write_text("#!/bin/sh\necho libodd-dev libodd41 libodd4t64\n")
    (tmp_path / "bin/apt-cache").chmod(0o755)
    patient.variables["PATH"] = f"{tmp_path}/bin:{patient.variables['PATH']}"
    (finding,) = patient.fix("--yes", "app", status=1)["findings"]
    assert finding["fixes"][0]["command"] == "sudo apt install libodd4t64"


def test_a_package_that_needs_a_screen(patient):
    install_app(patient, "import os\nos.environ['DISPLAY']")
    assert steps_for(patient, "app")[-1][:2] == ["xvfb-run", "-a"]


def test_a_package_that_needs_another_python(patient):
    old = conda_environment("python-3.8", "python=3.8") / "bin"
    install_app(patient, "from collections import MutableMapping")
    patient.variables["PATH"] += f":{old}"
    steps = steps_for(patient, "app")
    shell(" && ".join(map(shlex.join, steps)), patient.folder, patient.variables)
    assert patient.works("import app")
