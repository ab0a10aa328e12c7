"""Wherever a broken module lies, doctor finds it, and it says what it did not check."""

import json
import shutil
import subprocess
import sys

import pytest

from builders import compiled, wheel
from images import PREFIX, X86, Image, ext, lib
from installed_pair import IMPORT, app, core
from venvs import PYTHON, SUFFIX, TAG, module, shared

BROKEN = module("ext", calls=["nobody"])


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def affected(reply):
    return [path for finding in reply["findings"] for path in finding["affected"]]


def unchecked(reply):
    return {(item["kind"], item["subject"]) for item in reply["unchecked"]}


def test_a_module_in_a_folder_that_code_adds_counts(venv):
    path = put(venv.site / f"app/python-3.11/ext{SUFFIX}", BROKEN)
    put(venv.site / "app.pth", f"import sys; sys.path.append({str(path.parent)!r})")
    assert "nobody" in venv.python("import ext")
    assert affected(venv.doctor()) == [str(path)]


def test_a_top_level_module_of_an_editable_install_counts(venv, tmp_path):
    path = put(tmp_path / f"checkout/ext{SUFFIX}", BROKEN)
    mapping = {"ext": str(tmp_path / "checkout/ext")}
    put(venv.site / "__editable___ext_1_finder.py", f"MAPPING: dict[str, str] = {mapping}\n")
    assert affected(venv.doctor()) == [str(path)]


def test_the_user_base_and_the_python_behind_copies_count(symdb, tmp_path):
    prefix = tmp_path / "copies"
    flags = ["--without-pip", "--copies", "--system-site-packages"]
    subprocess.run([sys.executable, "-m", "venv", *flags, prefix], check=True)
    site = tmp_path / f"base/lib/python3.{PYTHON[1:]}/site-packages"
    path = put(site / f"ext{SUFFIX}", BROKEN)
    variables = {"PYTHONUSERBASE": str(tmp_path / "base")}
    real = subprocess.run(
        [prefix / "bin/python", "-c", "import ext"], env=variables, capture_output=True
    )
    assert b"nobody" in real.stderr
    reply = symdb.json("doctor", prefix, "-v", status=1, env=variables)
    assert str(path) in affected(reply)
    assert any("/lib-dynload/" in library["path"] for library in reply["libraries"])


def test_an_egg_info_owns_its_modules(venv):
    put(venv.site / f"app/ext{SUFFIX}", BROKEN)
    put(venv.site / "app-3.egg-info/PKG-INFO", "Name: app\nVersion: 3\n")
    put(venv.site / "app-3.egg-info/top_level.txt", "app\n")
    (finding,) = venv.doctor()["findings"]
    assert finding["consumer_package"] == {"name": "app", "version": "3"}
    assert finding["cause"] != "clobbered"


def test_a_projects_own_environment_is_found(venv, tmp_path):
    venv.install(core(venv, "1"), app(venv, "1", "f"))
    (tmp_path / "project/src").mkdir(parents=True)
    shutil.copytree(venv.prefix, tmp_path / "project/.venv", symlinks=True)
    for folder, words in (("project", ["."]), ("project", []), ("project/src", [])):
        options = {"cwd": tmp_path / folder, "env": venv.variables, "status": 1}
        reply = venv.symdb.json("doctor", *words, **options)
        assert reply["environment"]["prefix"] == str(tmp_path / "project/.venv")


def test_having_checked_nothing_is_not_health(symdb, tmp_path):
    put(tmp_path / "env/pyvenv.cfg", "version = 3.11.0\n")
    (tmp_path / "env/bin").mkdir()
    shutil.copy("/bin/true", tmp_path / "env/bin/python3")
    reply = symdb.json("doctor", tmp_path / "env", status=1)
    assert ("nothing-found", None) in unchecked(reply) and reply["error"]["code"] == "not-checked"
    assert "no problems" not in symdb.text("doctor", tmp_path / "env", status=1)


def test_a_free_threaded_python_with_the_plain_name_has_its_own_site(symdb, tmp_path):
    (tmp_path / "env/conda-meta").mkdir(parents=True)
    shutil.copy("/bin/true", put(tmp_path / "env/bin/python3.13", ""))
    (tmp_path / "env/bin/python3.13").chmod(0o755)
    (tmp_path / "env/bin/python3").symlink_to("python3.13")
    put(tmp_path / "env/lib/python3.13t/os.py", "")
    suffix = SUFFIX.replace(PYTHON, "313t")
    path = put(tmp_path / f"env/lib/python3.13t/site-packages/ext{suffix}", BROKEN)
    assert affected(symdb.json("doctor", tmp_path / "env", status=1)) == [str(path)]


def test_a_recorded_module_that_is_gone_is_a_finding(venv):
    venv.install(core(venv, "1", "f"), app(venv, "1", "f"))
    (venv.site / f"app/ext{SUFFIX}").unlink()
    assert "No module named" in venv.python(IMPORT)
    (finding,) = venv.doctor()["findings"]
    assert finding["cause"] == "clobbered"
    assert venv.python(IMPORT, before=finding["fixes"][0]["command"]) == ""


def test_a_gone_library_is_the_cause_where_another_copy_takes_its_place(venv, tmp_path):
    other = put(tmp_path / "system/libcore.so", shared("libcore.so"))
    venv.install(core(venv, "1", "f"), app(venv, "1", "f", rpath=f"$ORIGIN/../core:{other.parent}"))
    (venv.site / "core/libcore.so").unlink()
    assert venv.cure(IMPORT, "clobbered")["provider_package"]["name"] == "core"


def test_a_gone_library_that_nothing_needs_is_listed(venv):
    venv.install(core(venv, "1"))
    (venv.site / "core/libcore.so").unlink()
    assert ("gone-file", str(venv.site / "core/libcore.so")) in unchecked(venv.doctor(status=0))


def test_horovod_is_not_optional(venv):
    venv.install(venv.publish("horovod", "1", {f"horovod/ext{SUFFIX}": BROKEN}))
    assert len(venv.doctor()["findings"]) == 1


def test_a_failed_preload_is_the_cause_and_what_follows_is_no_finding(venv):
    linked = shared("libcore.so", "f")
    helper = shared("libapp.so", "g", calls=["f"], links=[linked], rpath="$ORIGIN/../../core")
    code = "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libapp.so')"
    files = {"app/__init__.py": code, "app/lib/libapp.so": helper}
    files[f"app/ext{SUFFIX}"] = module("ext", calls=["g"], links=[helper])
    core(venv, "1", "f")
    venv.install(core(venv, "2"), venv.publish("app", "1", files, ["core"]))
    venv.symdb.index(venv.wheels)
    assert venv.cure(IMPORT, "provider-too-new")["consumer"].endswith("/libapp.so")


def test_an_index_that_cannot_be_read_costs_only_the_versions(venv):
    wheels = [core(venv, "1"), app(venv, "1", "f")]
    venv.install(*wheels)
    venv.symdb.index(*wheels)
    (venv.symdb.db / "symdb.head").write_text("nonsense")
    result = venv.symdb.run("doctor", venv.prefix, status=1)
    assert "without the index" in result.stderr and "undefined symbol: f" in result.stdout
    assert "index" in dict(unchecked(venv.doctor()))
    venv.symdb.run("check", wheels[1], status=2)


@pytest.mark.parametrize(
    ("code", "fails"),
    [
        ("from . import ext", True),
        ("from .inner import (  # comment\n    a as b,\n)", True),
        ("try:\n    from . import ext\nexcept ImportError:\n    raise SystemExit('no')", True),
        ("import os\nif os.name == 'posix':\n    import app.ext", True),
        ("import os, sys; import app.ext", True),
        ("from importlib import import_module\nimport_module('app.ext')", True),
        ("try:\n    from . import ext\nexcept ImportError:\n    ext = None", False),
        ("def later():\n    from . import ext", False),
        ('"""\nfrom . import ext\n"""', False),
        ("TYPE_CHECKING = False\nif TYPE_CHECKING:\n    from . import ext", False),
    ],
)
def test_one_import_is_checked_as_python_would_make_it(venv, code, fails):
    files = {"app/__init__.py": "from . import good\n" + code, "app/inner.py": "import app.ext"}
    files |= {f"app/ext{SUFFIX}": BROKEN, f"app/good{SUFFIX}": module("good")}
    venv.install(wheel(venv.wheels, "app", "1", files, TAG))
    assert bool(venv.python("import app")) == fails
    assert len(venv.doctor("--import", "app", status=1 if fails else 2)["findings"]) == int(fails)


def test_a_broken_module_that_an_import_may_reach_unseen_is_named(venv):
    files = {
        "app/__init__.py": "__import__('txe.rehto'[::-1])",
        f"app/good{SUFFIX}": module("good"),
    }
    venv.install(wheel(venv.wheels, "app", "1", files, TAG))
    assert "cannot load" not in venv.symdb.text("doctor", venv.prefix, "--import", "app")

    venv.install(wheel(venv.wheels, "other", "1", {f"other/ext{SUFFIX}": BROKEN}, TAG))
    assert "undefined symbol" in venv.python("import app")
    said = " ".join(venv.symdb.text("doctor", venv.prefix, "--import", "app", status=2).split())
    assert f"whether the import reaches ext{SUFFIX}, which cannot load" in said
    assert "none fails, but 1 other cannot load." in said


def test_an_import_that_is_seen_to_load_nothing_is_no_pass(venv):
    files = {"plain.py": "__import__('txe.ppa'[::-1])", f"app/ext{SUFFIX}": BROKEN}
    venv.install(wheel(venv.wheels, "app", "1", files, TAG))
    assert "undefined symbol" in venv.python("import plain")
    reply = venv.doctor("--import", "plain", status=2)
    assert (reply["findings"], reply["error"]["code"]) == ([], "not-checked")


def test_an_optional_module_counts_once_it_is_asked_for(venv):
    content = module("tbbpool", calls=["nobody"])
    venv.install(venv.publish("numba", "1", {f"numba/np/ufunc/tbbpool{SUFFIX}": content}))
    assert "optional" in dict(unchecked(venv.doctor(status=0)))
    venv.doctor("--import", "numba", status=0)
    assert len(venv.doctor("--import", "numba.np.ufunc.tbbpool")["findings"]) == 1
    assert (
        "no file for the module" in venv.doctor("--import", "absent", status=2)["error"]["message"]
    )


@pytest.mark.parametrize(("code", "status"), [("from . import ext", 1), ("", 0)])
def test_a_module_without_the_driver_counts_if_its_package_imports_it(venv, tmp_path, code, status):
    content = module("ext", links=[shared("libnvidia-absent.so.1")])
    venv.install(venv.publish("app", "1", {"app/__init__.py": code, f"app/ext{SUFFIX}": content}))
    assert bool(venv.python("import app")) == bool(status)
    venv.doctor("--report", tmp_path / "report.gz", status=status)
    venv.symdb.run("doctor", tmp_path / "report.gz", status=status)


@pytest.mark.parametrize(("name", "status"), [("stat64", 0), ("getpid64", 1)])
def test_musl_gives_its_plain_functions_for_the_large_file_names(symdb, tmp_path, name, status):
    """From 1.2.4 on it exports no stat64, and its loader binds that name to stat."""
    image, loader = Image(tmp_path), "/lib/ld-musl-x86_64.so.1"
    image.write(loader, lib("libc.so", "stat", "getpid"))
    source = "void _start(void) {} void PyModuleDef_Init(void) {}"
    flags = ("-pie", "-fPIC", "-rdynamic", f"-Wl,-dynamic-linker,{loader}")
    image.write(f"{PREFIX}/bin/python3", compiled(source, *flags, compiler=X86))
    files = {"app/ext.abi3.so": ext(calls=[name])}
    image.install(image.publish("app", "1", files, tag="cp311-abi3-musllinux_1_1_x86_64"))
    reply = symdb.json("doctor", PREFIX, "--root", image.root, status=status)
    assert reply["environment"]["libc"] == "musl"
    assert [finding["symbols"] for finding in reply["findings"]] == [[name]] * status


@pytest.mark.parametrize("present", [[], ["b"], ["own/b"]])
def test_of_the_variants_of_a_module_one_has_to_load(symdb, tmp_path, present):
    image = Image(tmp_path)
    files = {f"app/{place[:-1]}libb.so.1": lib("libb.so.1") for place in present}
    for name in "ab":
        variant = ext(links=[lib(f"lib{name}.so.1")], rpath="$ORIGIN")
        files[f"app/ext.{name}.cpython-311-x86_64-linux-gnu.so"] = variant
    image.install(image.publish("app", "1", files))
    reply = symdb.json("doctor", PREFIX, "--root", image.root, status=0 if present else 1)
    assert [finding["library"] for finding in reply["findings"]] == (
        [] if present else ["liba.so.1"]
    )


def conda_image(tmp_path, packages):
    """`packages` gives for each name its version, its requirements and its files or links."""
    image = Image(tmp_path)
    image.path(f"{PREFIX}/pyvenv.cfg").unlink()
    image.write(f"{PREFIX}/lib/python3.11/os.py", b"")
    for name, (version, depends, files) in packages.items():
        record = {"name": name, "version": version, "build": "0", "depends": depends}
        record["files"] = list(files)
        image.write(f"{PREFIX}/conda-meta/{name}-{version}-0.json", json.dumps(record).encode())
        for path, content in files.items():
            if isinstance(content, bytes):
                image.write(f"{PREFIX}/{path}", content)
            else:
                image.path(f"{PREFIX}/{path}").unlink(missing_ok=True)
                image.path(f"{PREFIX}/{path}").symlink_to(content)
    return image


def conda_app(*depends):
    content = ext(calls=["f"], links=[lib("libx.so.1", "f")], rpath=f"{PREFIX}/lib")
    return ("1", depends, {"lib/python3.11/site-packages/app/ext.abi3.so": content})


def first_finding(symdb, image):
    words = ("doctor", PREFIX, "--root", image.root)
    finding = symdb.json(*words, status=1)["findings"][0]
    return finding["cause"], finding["provider_package"]["name"]


def test_a_link_that_another_package_has_overwritten_is_clobbered(symdb, tmp_path):
    new = {"lib/libx.so.1.9": lib("libx.so.1", "f"), "lib/libx.so.1": "libx.so.1.9"}
    old = {"lib/libx.so.1.0": lib("libx.so.1"), "lib/libx.so.1": "libx.so.1.0"}
    packages = {"app": conda_app("libx"), "libx": ("9", [], new), "x": ("1", [], old)}
    assert first_finding(symdb, conda_image(tmp_path, packages)) == ("clobbered", "libx")


def test_the_hosts_library_hides_no_provider_that_has_moved_on(symdb, tmp_path):
    packages = {"app": conda_app("x <2"), "x": ("2", [], {"lib/libx.so.2": lib("libx.so.2", "f")})}
    image = conda_image(tmp_path, packages)
    image.write("/usr/lib/libx.so.1", lib("libx.so.1"))
    assert first_finding(symdb, image) == ("provider-too-new", "x")


def test_a_copy_that_nobody_owns_is_set_against_the_package_that_it_shadows(symdb, tmp_path):
    packages = {"app": conda_app("x"), "x": ("1", [], {"lib/libx.so.1": lib("libx.so.1", "f")})}
    image = conda_image(tmp_path, packages)
    image.write("/other/libx.so.1", lib("libx.so.1"))
    image.write("/etc/ld.so.preload", b"/other/libx.so.1")
    assert first_finding(symdb, image) == ("shadowed", "x")
