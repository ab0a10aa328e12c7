"""Which fix comes first, what is said to be tested, and that its command installs just that."""

import json
import platform
import subprocess

import pytest

from builders import conda, wheel
from faulty_server import demand_login, faulty, with_login
from installers import IMPORT, UV, app_wheel, library_wheel
from servers import write_simple_index
from venvs import PYTHON, SUFFIX, module, shared

ARCH = platform.machine()


def core(venv, version, *exports, **options):
    return library_wheel(venv.wheels, "core", version, *exports, **options)


def fixes(venv, *arguments):
    venv.symdb.index(venv.wheels)
    return venv.doctor(*arguments)["findings"][0]["fixes"]


def cures(venv, fix):
    return venv.python(IMPORT, before=fix["command"]) == ""


@pytest.mark.parametrize("installed", ["2.5.1+cpu", "2.6.0"])
def test_a_local_version_is_not_taken_for_the_one_that_was_tested(venv, installed):
    wheels = {"2.5.1+cpu": core(venv, "2.5.1+cpu"), "2.6.0": core(venv, "2.6.0")}
    core(venv, "2.5.1", "f")
    venv.install(wheels[installed], app_wheel(venv.wheels, "1", "f"))
    fix = fixes(venv)[0]
    assert fix["verified"] and fix["requirements"] == ["core===2.5.1"] and cures(venv, fix)


@pytest.mark.parametrize("source", ["files", "folder", "index", "index for uv"])
def test_of_two_wheels_of_a_version_the_sound_one_is_installed(venv, tmp_path, source):
    sound = core(venv, "1", "f", tag=f"py3-none-manylinux2014_{ARCH}")
    broken = core(venv, "1", tag=f"py3-none-manylinux_2_28_{ARCH}")
    venv.install(broken, app_wheel(venv.wheels, "1", "f"))
    if source == "index for uv":
        (venv.site / "core-1.dist-info/INSTALLER").write_text("uv\n")
        venv.variables |= {
            "PATH": f"{UV.removesuffix('/uv')}:{venv.variables['PATH']}",
            "UV_NO_INDEX": "",
        }
    write_simple_index(tmp_path / "root", [sound, broken])
    with faulty(tmp_path / "root") as server:
        if source.startswith("index"):
            venv.symdb.run("sync", "core", "--index-url", f"{server.url}/simple")
            del venv.variables["PIP_NO_INDEX"], venv.variables["PIP_FIND_LINKS"]
        elif source == "folder":
            venv.symdb.run("sync", "core", "--find-links", venv.wheels)
        fix = fixes(venv)[0]
        assert fix["verified"] and sound.name in fix["summary"] and fix["requirements"] == []
        assert venv.python(IMPORT, before=f"cd {tmp_path}; {fix['command']}") == ""


def test_a_build_for_the_free_threaded_python_is_no_cure(venv):
    core(venv, "1", "f", tag=f"cp{PYTHON}-cp{PYTHON}t-linux_{ARCH}")
    venv.install(core(venv, "1"), app_wheel(venv.wheels, "1", "f"))
    assert not any(fix["verified"] for fix in fixes(venv))


@pytest.mark.parametrize(("abi", "offered"), [(f"cp{PYTHON}t", False), (f"cp{PYTHON}", True)])
def test_condas_python_abi_counts_too(symdb, tmp_path, folder, abi, offered):
    extension = module("_app", calls=["f"], links=[shared("libcore.so")])
    version = f"3.{PYTHON[1:]}"
    packages = [
        conda(
            folder, "app", "1", {f"lib/python{version}/site-packages/app/_app{SUFFIX}": extension}
        ),
        conda(folder, "core", "2", {"lib/libcore.so": shared("libcore.so")}),
    ]
    cure = {"lib/libcore.so": shared("libcore.so", "f")}
    conda(folder, "core", "1", cure, depends=[f"python_abi {version}.* *_{abi}"])
    symdb.index(folder)
    (tmp_path / "list").write_text("\n".join(["@EXPLICIT", *map(str, packages)]))
    (finding,) = symdb.json("check", tmp_path / "list", "--python", version, status=1)["findings"]
    assert any(fix["verified"] for fix in finding["fixes"]) == offered


def test_a_source_that_the_settings_give_gets_no_flag_and_keeps_its_password(venv, tmp_path):
    write_simple_index(tmp_path / "root", [core(venv, "1", "f")])
    venv.install(core(venv, "2"), app_wheel(venv.wheels, "1", "f"))
    del venv.variables["PIP_NO_INDEX"], venv.variables["PIP_FIND_LINKS"]
    with faulty(tmp_path / "root", demand_login) as server:
        (venv.prefix / "pip.conf").write_text(
            f"[global]\nindex-url = {with_login(server.url)}/simple\n"
        )
        reply = venv.doctor("--fetch")
        fix = reply["findings"][0]["fixes"][0]
        assert "-url" not in fix["command"] and "hush" not in str(reply) and cures(venv, fix)


def test_the_fix_that_breaks_no_requirement_comes_first(venv):
    core(venv, "1.2", "f")
    core(venv, "2.0", "f")
    venv.install(core(venv, "2.1"), app_wheel(venv.wheels, "1", "f", requires=["core<2"]))
    first, second = fixes(venv)
    assert (first["version"], first["conflicts"], first["requirements"]) == (
        "1.2",
        [],
        ["core<1.3"],
    )
    assert (second["version"], second["requirements"]) == ("2.0", []) and second["conflicts"]
    assert cures(venv, first)


def test_a_declared_range_comes_before_a_build_outside_it(venv):
    core(venv, "2.0", "f")
    venv.install(core(venv, "2.1"), app_wheel(venv.wheels, "1", "f", requires=["core<2"]))
    first, second = fixes(venv)
    assert (first["requirements"], first["verified"], second["verified"]) == (
        ["core<2"],
        False,
        True,
    )
    core(venv, "1.2", "f")
    assert cures(venv, first)


def test_the_installer_brings_companions_that_are_not_indexed(venv):
    def with_helper(number, *exports):
        soname = f"libhelper.so.{number}"
        links = {"links": [shared(soname)], "rpath": "$ORIGIN/../helper"}
        return (
            core(venv, str(number), *exports, requires=[f"helper=={number}"], **links),
            library_wheel(venv.wheels, "helper", str(number), soname=soname),
        )

    cure, _helper = with_helper(1, "f")
    venv.install(*with_helper(2), app_wheel(venv.wheels, "1", "f"))
    venv.symdb.index(cure)
    (fix,) = venv.doctor()["findings"][0]["fixes"]
    assert (fix["verified"], fix["resolves"]) == (False, None) and cures(venv, fix)


def test_the_installer_moves_a_dependant_that_pins_the_provider(venv):
    cure = core(venv, "1", "f")
    wheel(venv.wheels, "user", "1", {}, "py3-none-any", "Requires-Dist: core==1\n")
    user = wheel(venv.wheels, "user", "2", {}, "py3-none-any", "Requires-Dist: core==2\n")
    venv.install(core(venv, "2"), user, app_wheel(venv.wheels, "1", "f"))
    venv.symdb.index(cure)
    assert cures(venv, venv.doctor()["findings"][0]["fixes"][0])
    assert subprocess.run([venv.prefix / "bin/python", "-m", "pip", "check"]).returncode == 0


@pytest.mark.parametrize(
    ("cured_by", "requirement", "expected"),
    [
        (["1.9", "2.0rc1"], "core", "1.9"),
        (["2.0rc1"], "core", "2.0rc1"),
        (["1.9", "2.0rc1"], "core>=1.0a1", "2.0rc1"),
    ],
)
def test_a_pre_release_is_offered_only_where_pip_would_take_it(
    venv, cured_by, requirement, expected
):
    for version in cured_by:
        core(venv, version, "f")
    newest = venv.symdb.json(
        "sync", "-n", "--newest", "1", "--find-links", venv.wheels, requirement
    )
    venv.install(core(venv, "2.0"), app_wheel(venv.wheels, "1", "f", requires=[requirement]))
    assert [fix["version"] for fix in fixes(venv)] == [expected]
    assert [file["version"] for file in newest["files"]] == [expected]


def test_a_module_may_change_its_suffix_and_failed_builds_are_named(venv):
    def build(version, name, *calls):
        extension = module(
            "_app", calls=calls, links=[shared("libcore.so")], rpath="$ORIGIN/../core"
        )
        return venv.publish("app", version, {f"app/{name}": extension}, ["core"])

    build("2", "_app.abi3.so", "other")
    build("1", "_app.so", "g")
    venv.install(core(venv, "1", "g"), build("3", "_app.abi3.so", "f"))
    venv.symdb.index(venv.wheels)
    (finding,) = venv.doctor()["findings"]
    assert finding["fixes"][0]["version"] == "1" and cures(venv, finding["fixes"][0])
    tried = {one["package"]["version"]: one["summary"] for one in finding["tried"]}
    assert tried["2"] == "_app.abi3.so would lack other"


def test_one_plan_cures_a_missing_library_and_the_one_that_it_hid(venv):
    inner = {"links": [shared("libdeep.so.1")], "rpath": "$ORIGIN/../deep"}
    core(venv, "1", "f", **inner)
    library_wheel(venv.wheels, "deep", "1", soname="libdeep.so.1")
    venv.install(
        core(venv, "2", "f", soname="libcore.so.2"),
        library_wheel(venv.wheels, "deep", "2", soname="libdeep.so.2"),
        app_wheel(venv.wheels, "1", "f"),
    )
    fix = fixes(venv)[0]
    assert fix["verified"] and fix["requirements"] == ["core<2", "deep==1"] and cures(venv, fix)


def test_a_fix_that_leaves_the_module_failing_is_not_verified(venv):
    core(venv, "1")
    links = [shared("libcore.so"), shared("libnowhere.so.7")]
    extension = module("_app", links=links, rpath="$ORIGIN/../core")
    venv.install(
        core(venv, "2", soname="libcore.so.2"),
        venv.publish("app", "1", {f"app/_app{SUFFIX}": extension}, ["core"]),
    )
    venv.symdb.index(venv.wheels)
    offered = [fix for finding in venv.doctor()["findings"] for fix in finding["fixes"]]
    assert "1" in [fix["version"] for fix in offered] and not any(
        fix["verified"] for fix in offered
    )
    text = venv.symdb.text("doctor", venv.prefix, status=1, env=venv.variables)
    assert "This cures only this problem" in text and "Tested" not in text


@pytest.mark.parametrize("command", ["doctor", "explain"])
def test_the_same_wheel_is_no_cure_for_its_broken_optional_module(venv, command):
    path = f"numba/np/ufunc/omppool{SUFFIX}"
    venv.install(venv.publish("numba", "1", {path: module("omppool", calls=["absent"])}))
    venv.symdb.index(venv.wheels)
    error = venv.python("import numba.np.ufunc.omppool")
    if command == "doctor":
        reply = venv.doctor("--load", venv.site / path)
    else:
        reply = venv.symdb.json("explain", input=error, status=1, env=venv.variables)
    assert reply["environment"] and not any(
        fix["verified"] for fix in reply["findings"][0]["fixes"]
    )


def test_a_fix_may_not_take_away_what_a_library_opened_by_ctypes_needs(venv):
    core(venv, "1", "f")
    plugin = shared(
        "libplug.so", calls=["g"], links=[shared("libcore.so")], rpath="$ORIGIN/../core"
    )
    opener = "import ctypes; ctypes.CDLL(__path__[0] + '/' + 'libplug.so')"
    user = venv.publish(
        "user", "1", {"user/__init__.py": opener, "user/libplug.so": plugin}, ["core"]
    )
    venv.install(core(venv, "2", "g"), user, app_wheel(venv.wheels, "1", "f"))
    assert venv.python("import user") == ""
    assert not any(fix["version"] for fix in fixes(venv))


def test_a_fix_that_keeps_to_the_projects_own_range_comes_first(venv):
    core(venv, "1", "f")
    app_wheel(venv.wheels, "2", "g")
    venv.install(core(venv, "2", "g"), app_wheel(venv.wheels, "1", "f"))
    (venv.prefix.parent / "uv.lock").touch()
    (venv.prefix.parent / "pyproject.toml").write_text(
        '[project]\ndependencies = ["app", "core>=2"]'
    )
    venv.variables["UV_PROJECT_ENVIRONMENT"] = str(venv.prefix)
    assert [(fix["package"], fix["replaces"]) for fix in fixes(venv)] == [
        ("app", []),
        ("core", ["core>=2"]),
    ]


def test_a_finding_names_each_package_that_it_breaks(venv):
    venv.install(
        core(venv, "2", "g"),
        *(app_wheel(venv.wheels, "1", "f", name=name) for name in ("app", "more")),
    )
    core(venv, "1", "f")
    venv.symdb.index(venv.wheels)
    assert "Packages app 1, more 1" in venv.symdb.text(
        "doctor", venv.prefix, status=1, env=venv.variables
    )


def test_each_fix_says_what_was_tested(venv):
    core(venv, "2.0", "f")
    venv.install(core(venv, "2.1"), app_wheel(venv.wheels, "1", "f", requires=["core<2"]))
    venv.symdb.index(venv.wheels)
    text = venv.symdb.text("doctor", venv.prefix, status=1, env=venv.variables)
    first, second = text.split("  Why")[0].split("  Or ")
    assert "Not tested" in first and "Checked" not in first and "Checked against" in second


@pytest.mark.parametrize("is_editable", [False, True])
def test_the_users_own_project_is_not_named_for_the_index(venv, is_editable):
    mine = venv.publish("mine", "1", {}, requires=["core>=2"])
    core(venv, "1", "f")
    venv.install(core(venv, "2"), app_wheel(venv.wheels, "1", "f"), mine)
    origin = {"url": "file:///srv/mine", "dir_info": {"editable": True}}
    if is_editable:
        (venv.site / "mine-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    venv.symdb.index(venv.wheels)
    steps = [step for fix in venv.doctor()["findings"][0]["fixes"] for step in fix["steps"]]
    assert steps and any("mine" in step["arguments"] for step in steps) != is_editable
