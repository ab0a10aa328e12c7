"""Packages in unusual places, and what a report keeps of them."""

import gzip
import sys

import pytest

from test_causes import IMPORT, app, core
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
