"""Packages in unusual places, and what a report keeps of them."""

import gzip
import json
import shutil
import subprocess
import sys
from ctypes.util import find_library

import pytest

from harness import BUILD
from installed_pair import IMPORT, app, core
from installers import UV
from venvs import SUFFIX, Venv, module, shared


@pytest.mark.parametrize("how", ["link", "finder"])
def test_a_package_that_lives_in_a_checkout_is_examined(venv, tmp_path, how):
    package = tmp_path / "checkout/app"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / f"ext{SUFFIX}").write_bytes(module("ext", calls=["nowhere"]))
    if how == "link":
        (venv.site / "app").symlink_to(package)
    else:
        finder = f"MAPPING: dict[str, str] = {{'app': '{package}'}}\n"
        (venv.site / "__editable___app_1_finder.py").write_text(finder)
    assert venv.doctor()["findings"][0]["symbols"] == ["nowhere"]


def test_a_fix_replaces_the_copy_that_is_on_pythonpath(venv, tmp_path):
    core(venv, "1", "f")
    broken = core(venv, "2")
    venv.symdb.index(venv.wheels)
    venv.install("--target", tmp_path / "extra", broken, app(venv, "1", "f"))
    venv.variables["PYTHONPATH"] = str(tmp_path / "extra")
    assert "--target" in venv.cure(IMPORT, "provider-too-new")["fixes"][0]["command"]


def test_a_relative_pythonpath_counts(venv, tmp_path):
    (tmp_path / f"mine{SUFFIX}").write_bytes(module("mine", calls=["nowhere"]))
    variables = venv.variables | {"PYTHONPATH": "."}
    reply = venv.symdb.json("doctor", venv.prefix, env=variables, cwd=tmp_path, status=1)
    assert reply["findings"][0]["symbols"] == ["nowhere"]


def test_the_user_site_of_a_managed_python_gets_the_flags_that_pip_wants(venv, tmp_path):
    python = f"python3.{sys.version_info[1]}"
    root, variables = tmp_path / "system", venv.variables
    for path in ("bin", f"lib/{python}"):
        (root / path).mkdir(parents=True)
    (root / f"lib/{python}/EXTERNALLY-MANAGED").touch()
    (root / "bin" / python).write_bytes((venv.prefix / "bin/python").read_bytes())
    core(venv, "1", "f")
    broken = core(venv, "2")
    venv.symdb.index(venv.wheels)
    site = tmp_path / f".local/lib/{python}/site-packages"
    venv.install("--target", site, broken, app(venv, "1", "f"))
    reply = venv.symdb.json("doctor", root / "bin" / python, env=variables, status=1)
    (finding,) = (one for one in reply["findings"] if one["cause"] == "provider-too-new")
    assert " --user --break-system-packages " in finding["fixes"][0]["command"]


def test_a_module_that_is_recorded_and_gone_is_no_crash(venv):
    library = shared("libown.so")
    files = {f"app/{name}{SUFFIX}": module(name, links=[library]) for name in ("ext", "gone")}
    venv.install(venv.publish("app", "1", files | {"app/libown.so": library}))
    (venv.site / f"app/gone{SUFFIX}").unlink()
    assert sorted(f["cause"] for f in venv.doctor()["findings"]) == ["clobbered", "missing-library"]


def test_a_report_has_no_credentials_and_not_the_real_home(venv, tmp_path):
    urls = ["a @ git+https://me:hush@127.0.0.1/a.git", "b @ https://127.0.0.1/b.whl?key=hush"]
    venv.install(venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext")}, urls))
    (tmp_path / "link").symlink_to(tmp_path)
    venv.variables["HOME"] = str(tmp_path / "link")
    venv.doctor("--report", tmp_path / "report", status=0)
    text = gzip.decompress((tmp_path / "report").read_bytes()).decode(errors="replace")
    assert "127.0.0.1/a.git" in text and "hush" not in text and tmp_path.name not in text


def test_a_report_with_a_wrong_checksum_is_refused(venv, tmp_path):
    venv.doctor("--report", tmp_path / "report", status=0)
    content = bytearray((tmp_path / "report").read_bytes())
    content[-6] ^= 1
    (tmp_path / "report").write_bytes(content)
    assert "damaged" in venv.symdb.run("doctor", tmp_path / "report", status=2).stderr


def test_the_environment_that_uv_made_for_symdb_is_not_the_users(venv, tmp_path):
    venv.install(venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext", calls=["nowhere"])}))
    tool = Venv(tmp_path / "tool", venv.symdb).prefix / "bin"
    (tool / "symdb").touch()
    variables = {"PATH": f"{tool}:{venv.prefix}/bin", "UV": "/bin/uv"}
    reply = venv.symdb.json("doctor", env=variables, cwd=tmp_path, status=1)
    assert reply["environment"]["prefix"] == str(venv.prefix)
    code = "import sys, app; print(sys.prefix)"
    ran = venv.symdb.text("run", "--", "/bin/sh", "-c", f"python -c '{code}'", env=variables)
    assert ran == f"{venv.prefix}\n"
    active = variables | {"VIRTUAL_ENV": str(tool.parent)}
    assert (
        "No module"
        in venv.symdb.run("run", "--", "python", "-c", code, env=active, status=1).stderr
    )


def broken_app(venv):
    return venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext", calls=["nowhere"])})


def test_a_site_that_a_pth_file_adds_by_code_is_examined(venv, tmp_path):
    venv.install("--target", tmp_path / "far", broken_app(venv))
    (tmp_path / "nähe").mkdir()
    (tmp_path / "nähe/on.pth").write_text("../far\n")
    (venv.site / "more.pth").write_text(f"import site; site.addsitedir('{tmp_path}/nähe')\n")
    assert "nowhere" in venv.python("import app.ext")
    assert venv.doctor()["findings"][0]["symbols"] == ["nowhere"]


@pytest.mark.parametrize("layer", ["symdb", "other"])
def test_the_environment_below_a_layer_of_uv_run_is_examined(venv, tmp_path, layer):
    venv.install(broken_app(venv))
    command = [UV, "run", "--offline", "--no-project", "--with", venv.publish(layer, "1", {})]
    command += [BUILD / "symdb", "doctor", "--json"]
    variables = venv.variables | {"VIRTUAL_ENV": str(venv.prefix)}
    result = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)
    reply = json.loads(result.stdout)
    assert reply["findings"][0]["symbols"] == ["nowhere"]
    assert (reply["environment"]["prefix"] == str(venv.prefix)) == (layer == "symdb")


@pytest.mark.parametrize(
    ("variables", "files", "expected"),
    [
        ({}, {".pyenv/version": "3.0.9\n"}, "3.0.9"),
        ({}, {".pyenv/version": "3.0.9", ".python-version": "# ours\r\n3.0\r\n"}, "3.0.10"),
        ({"PYENV_VERSION": "3.0.9:3.0.10"}, {".python-version": "3.0.10"}, "3.0.9"),
        ({}, {".pyenv/version": "system"}, "my env"),
        ({}, {}, "my env"),
    ],
)
def test_a_shim_of_pyenv_leads_to_the_python_that_it_would_run(
    venv, tmp_path, variables, files, expected
):
    for version in ("3.0.9", "3.0.10"):
        shutil.copytree(venv.prefix, tmp_path / ".pyenv/versions" / version, symlinks=True)
    shim = tmp_path / ".pyenv/shims/python3"
    shim.parent.mkdir()
    shim.write_text('#!/usr/bin/env bash\nexec pyenv exec python3 "$@"\n')
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    options = {"env": variables | {"PATH": f"{shim.parent}:{venv.prefix}/bin"}, "cwd": venv.wheels}
    for named in ([], [shim]):
        assert venv.symdb.json("doctor", *named, **options)["environment"]["prefix"].endswith(
            expected
        )


@pytest.mark.skipif(any(map(find_library, ["sox", "zbar"])), reason="the system has them")
def test_a_finding_of_several_packages_does_not_blame_all_libraries_on_one(venv):
    for name, library in (("a", "libsox.so.3"), ("b", "libzbar.so.0")):
        content = module("ext", calls=["f"], links=[shared(library, "f")])
        venv.install(venv.publish(name, "1", {f"{name}/ext{SUFFIX}": content}))
    text = venv.symdb.text("doctor", venv.prefix, env=venv.variables, status=1)
    assert "a 1 and others need libraries" in text
