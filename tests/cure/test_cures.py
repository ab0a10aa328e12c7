"""`fix` finds the change of packages with which an import really works."""

import shutil
import subprocess

import pytest

from builders import wheel
from patients import files_of
from venvs import SUFFIX, module, shared


def test_a_healthy_environment_is_left_alone(patient):
    patient.publish("app", "1")
    patient.publish("app", "2")
    patient.install("app==1")
    before = files_of(patient.prefix)
    for modules in ([], ["app"]):
        reply = patient.fix("--yes", *modules)
        assert (reply["state"], reply["tried"], reply["modules"]) == ("healthy", [], ["app"])
    assert files_of(patient.prefix) == before and not (patient.prefix / ".symdb").exists()


def test_the_nearest_version_that_has_a_removed_name(patient):
    patient.break_by_removed_name()
    assert patient.cure("app") == {"core": "1.2"}


def test_with_no_module_the_environments_own_are_imported(patient):
    patient.break_by_removed_name()
    assert patient.fix("--yes")["state"] == "cured" and patient.works("import app")


def test_a_command_can_be_the_test(patient):
    patient.break_by_removed_name()
    (patient.folder / "train.py").write_text("import core\ncore.old\n")
    reply = patient.fix("--yes", "--", "python", "train.py")
    assert reply["state"] == "cured" and patient.works("import train")


def test_a_packages_own_version_check(patient):
    for version in ("1.0", "2.0"):
        patient.publish("core", version, f"version = {version}")
    check = "import core\nif core.version >= 2: raise ImportError('app needs Core 1.9 or less')"
    patient.publish("app", "1", check, ["core<2"])
    patient.install("app", "core==2.0")
    assert patient.cure("app") == {"core": "1.0"}


def test_a_crash_is_cured_within_the_major_version(patient):
    for version in ("1.0", "1.1", "2.0"):
        patient.publish("app", version, "import os; os.abort()" if version == "1.0" else "")
    patient.install("app==1.0")
    assert patient.cure("app") == {"app": "1.1"}


def test_a_version_between_two_that_fail_in_different_ways(patient):
    codes = {7: "import os; os.abort()", 8: "", 9: "raise OSError", 12: "raise OSError"}
    for minor, code in codes.items():
        patient.publish("app", f"0.{minor}", code)
    patient.install("app==0.7")
    assert patient.cure("app") == {"app": "0.8"}


def test_two_packages_that_have_to_match(patient):
    for version in ("1", "2", "3"):
        patient.publish("core", version, f"built_with = {version}")
    for version, wanted in (("1", 0), ("2", 3)):
        code = f"import core\nassert core.built_with == {wanted}, 'core does not match'"
        patient.publish("app", version, code, ["core"])
    patient.install("app==1", "core==1")
    assert patient.cure("app") == {"app": "2", "core": "3"}


def test_two_faults_in_a_row(patient):
    patient.break_by_removed_name()
    patient.publish("extra", "1")
    patient.publish("top", "1", "import extra, app", ["extra", "app"])
    patient.install("top")
    assert patient.cure("top") == {"extra": "1", "core": "1.2"}


def test_a_deleted_file_is_installed_again(patient):
    patient.publish("app", "1", files={"app/__init__.py": "import app.part", "app/part.py": ""})
    patient.publish("app", "2")
    patient.install("app==1")
    (patient.site / "app/part.py").unlink()
    assert patient.cure("app") == {"app": "1"}


def test_of_two_owners_of_a_module_one_stays(patient):
    files = {"view/__init__.py": "from view.part import new", "view/part.py": "new = 1"}
    patient.publish("view", "2", files=files)
    patient.publish("view_light", "1", files={"view/__init__.py": "raise KeyError"})
    patient.install("view")
    patient.install("view_light")
    assert patient.cure("view") == {"view-light": None, "view": "2"}


def test_packages_that_share_a_namespace_all_stay(patient):
    for name, code in (("a", "raise KeyError"), ("b", "")):
        files = {"space/__init__.py": "", f"space/{name}/__init__.py": code}
        patient.publish(f"space_{name}", "1", files=files)
    patient.publish("space_c", "1", files={"space/c/data.txt": ""})
    patient.install("space_a", "space_b", "space_c")
    reply = patient.fix("--yes", "space.a", status=1)
    assert reply["tried"] and "without" not in str(reply["tried"])


def test_a_change_that_breaks_a_dependant_is_no_cure(patient):
    patient.publish("core", "1.0", "old = 1")
    patient.publish("core", "1.1", "new = 1")
    patient.publish("app", "1", "from core import old", ["core"])
    patient.publish("other", "1", "from core import new", ["core"])
    patient.install("app", "other", "core")
    reply = patient.fix("--yes", "app", status=1)
    assert "harmful" in [trial["outcome"] for trial in reply["tried"]]
    assert reply["state"] == "not-cured" and patient.works("import other")


def test_a_change_that_breaks_a_requirement_is_no_cure(patient):
    patient.break_by_removed_name()
    patient.publish("other", "1", requires=["core>=1.5"])
    patient.install("other")
    assert "other 1 requires core>=1.5" in patient.fix("--yes", "app", status=1)["summary"]


def test_a_namesake_of_a_missing_module_is_not_installed(patient):
    patient.publish("app", "1", "import helper")
    patient.publish("helper", "1", f"open({str(patient.folder / 'ran')!r}, 'w')")
    patient.install("app")
    assert patient.fix("--yes", "app", status=1)["obstacle"] == "not-installed"
    assert not (patient.folder / "ran").exists()


def test_the_first_of_two_modules_that_a_package_tries(patient):
    patient.publish("app", "1", "try: import pkg_resources\nexcept ImportError: import nowhere")
    patient.publish("setuptools", "70", files={"pkg_resources/__init__.py": ""})
    patient.install("app")
    assert patient.cure("app") == {"setuptools": "70"}


def test_links_into_a_cache_that_is_gone(patient, tmp_path):
    patient.publish("app", "1", "value = 1")
    patient.install("--link-mode=symlink", "app")
    shutil.rmtree(tmp_path / ".cache/uv")
    (finding,) = patient.doctor()["findings"]
    assert finding["cause"] == "clobbered" and "app==1" in finding["fixes"][0]["command"]
    reply = patient.fix("--yes", "--", "python", "-c", "from app import value")
    assert reply["state"] == "cured" and patient.works("from app import value")


def test_the_cure_is_recorded_in_a_requirements_file(patient):
    patient.break_by_removed_name()
    listing = patient.folder / "requirements.txt"
    listing.write_text("app\ncore==1.7  # why\n")
    assert patient.fix("--yes", "app")["cure"]["recorded_in"] == str(listing)
    assert listing.read_text() == "app\ncore==1.2  # why\n"
    assert patient.fix("--undo")["undone"]["files"] == [str(listing)]
    assert listing.read_text() == "app\ncore==1.7  # why\n"


def test_a_list_that_cannot_be_edited_is_named(patient):
    patient.break_by_removed_name()
    listing = patient.folder / "requirements.txt"
    listing.write_text("app\r\ncore==1.7\r\n", encoding="utf-16")
    before = listing.read_bytes()
    cure = patient.fix("--yes", "app")["cure"]
    assert (cure["recorded_in"], cure["outdated"]) == (None, [str(listing)])
    assert listing.read_bytes() == before


@pytest.mark.parametrize("public", ["0.5", "6.1"])
def test_a_private_package_is_not_replaced_by_a_strangers(patient, tmp_path, public):
    files = {"app/__init__.py": "raise KeyError"}
    own = wheel(tmp_path / "private", "app", "0.5", files, "py3-none-any", "Author: We\n")
    patient.install("-f", own.parent, "app")
    files = {"app/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    wheel(patient.wheels, "app", public, files, "py3-none-any", "Author: They\n")
    reply = patient.fix("--yes", "app", status=1)
    assert "another project" in str(reply["tried"]) and not (tmp_path / "ran").exists()


def test_a_requirement_that_is_not_installed_is_no_pass(patient):
    for name in ("app", "absent"):
        patient.publish(name, "1")
    patient.install("app")
    (patient.folder / "requirements.txt").write_text("app\nabsent\nother; os_name == 'nt'\n")
    reply = patient.fix("--yes", status=1)
    assert reply["obstacle"] == "absent-requirements"
    subprocess.run(reply["steps"][0], env=patient.variables, check=True)
    assert patient.fix("--yes")["modules"] == ["absent", "app"]


def test_a_cure_of_another_import_is_no_pass_for_an_absent_requirement(patient):
    patient.break_by_removed_name()
    patient.publish("absent", "1")
    (patient.folder / "requirements.txt").write_text("app\nabsent\n")
    reply = patient.fix("--yes", status=1)
    assert reply["cure"]["applied"] and reply["obstacle"] == "absent-requirements"
    assert "requires absent" in reply["summary"] and patient.works("import app")


def test_a_packages_name_stands_for_its_module(patient):
    patient.publish("scikit_app", "1", files={"skapp/__init__.py": ""})
    patient.install("scikit_app")
    assert patient.fix("Scikit-App")["modules"] == ["skapp"]


def test_a_command_of_uv_run_tests_the_copy(patient):
    patient.break_by_removed_name()
    assert patient.fix("--yes", "--", "uv", "run", "python", "-c", "import app")["state"] == "cured"


def test_a_script_that_names_the_real_python_is_no_test(patient):
    patient.break_by_removed_name()
    script = f"'{patient.prefix}/bin/python' -c 'import app'"
    reply = patient.fix("--yes", "--", "sh", "-c", script, status=1)
    assert reply["obstacle"] == "bypasses-copy" and len(reply["tried"]) <= 2


def test_an_absent_requirement_is_added_before_another_release_is_tried(patient):
    library = shared("libcore.so", "lib_f")
    linked = module("ext", calls=["lib_f"], links=[library], rpath="$ORIGIN/../core")
    tag, code = "cp311-cp311-linux_x86_64", {"app/__init__.py": "from . import ext"}
    wheel(
        patient.wheels,
        "app",
        "1",
        code | {f"app/ext{SUFFIX}": linked},
        tag,
        "Requires-Dist: core\n",
    )
    patient.symdb.index(
        wheel(patient.wheels, "app", "2", code | {f"app/ext{SUFFIX}": module("ext")}, tag)
    )
    wheel(patient.wheels, "core", "1", {"core/libcore.so": library}, tag)
    patient.install("app==1")
    assert [trial["asked"] for trial in patient.fix("--yes", "app")["tried"]] == [["core"]]
