"""check and compat."""

import json
from pathlib import Path

import pytest

import requirements
from builders import conda, wheel
from harness import conda_environment, real_packages
from packaged_pair import app, causes, core
from venvs import module, shared

OLD_STRING = "_ZN3lib5parseERKSs"
NEW_STRING = "_ZN3lib5parseERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


@pytest.fixture
def indexed(symdb, folder):
    for version in "123456":
        core(folder, version, "lib_base", *["lib_f"] * (version in "245"))
    symdb.index(folder)
    return symdb


def test_the_tightest_requirement_leaves_out_what_fails(indexed, folder):
    reply = indexed.json(
        "check", app(folder, "lib_f", requires=["core>=0.5 ; os_name == 'posix'"]), status=1
    )
    assert sorted(f["cause"] for f in reply["findings"]) == [
        "provider-too-new",
        "provider-too-old",
    ]
    (line,) = (one["supported"] for one in reply["requirements"])
    assert line == "core>=2,!=3,<6; os_name == 'posix'"
    assert "other than 2, 4, 5" in indexed.text("check", app(folder, "lib_f", requires=[line]))


def test_a_requirement_counts_with_an_extra_and_not_for_another_system(indexed, folder):
    assert "provider-too-new" in causes(
        indexed, app(folder, "lib_f", requires=['core>=5; extra == "x"'])
    )
    assert causes(indexed, app(folder, "lib_f", requires=['core; sys_platform == "win32"'])) == [
        "undeclared-provider"
    ]


def test_a_symbol_that_no_indexed_build_has_fails_all_of_them(indexed, folder):
    reply = indexed.json("compat", app(folder, "lib_base", "lib_never"), "core", status=1)
    assert {(cell["state"], *cell["missing_symbols"]) for cell in reply["cells"]} == {
        ("fails", "lib_never")
    }


def test_the_matrix_has_each_pair_with_what_is_missing(symdb, folder):
    core(folder, "1", OLD_STRING)
    core(folder, "2", NEW_STRING)
    core(folder, "3", NEW_STRING, soname="libcore.so.3")
    app(folder, OLD_STRING, version="1", requires=["core<3"])
    app(folder, NEW_STRING, version="2")
    symdb.index(folder)
    reply = symdb.json("compat", "app", "core")
    assert [cell["state"] for cell in reply["cells"]] == [
        "loads",
        "fails",
        "fails",
        "fails",
        "loads",
        "fails",
    ]
    assert [cell["allowed"] for cell in reply["cells"][:3]] == [True, True, False]
    assert reply["cells"][5]["missing_libraries"] == ["libcore.so"]
    assert reply["symbols"][0]["relatives"][0]["differences"] == ["string-abi"]
    assert "| 1 | ok | 1! | 2 |" in symdb.text("compat", "app", "core", "--markdown")
    symdb.run("compat", "app==1", "core==2", status=1)


def test_a_library_file_is_told_which_builds_it_suits(indexed, tmp_path):
    (tmp_path / "ext.so").write_bytes(module("ext", calls=["lib_f"], links=[shared("libcore.so")]))
    cells = indexed.json("compat", tmp_path / "ext.so", "core")["cells"]
    assert [n + 1 for n, cell in enumerate(cells) if cell["state"] == "loads"] == [2, 4, 5]
    assert indexed.json("check", tmp_path / "ext.so")["requirements"][0]["working"] == [
        "2",
        "4",
        "5",
    ]


def test_a_library_that_moved_into_a_dependency_is_followed(symdb, folder):
    conda(folder, "core", "1.0", {"lib/libcore.so": shared("libcore.so", "lib_f")})
    for version, exports in (("2.0", ["lib_f"]), ("3.0", []), ("4.0", None)):
        conda(folder, "core", version, {}, depends=[f"libcore {version}.*"])
        if exports is not None:
            conda(folder, "libcore", version, {"lib/libcore.so": shared("libcore.so", *exports)})
    symdb.index(folder)
    files = {"lib/libapp.so": shared("libapp.so", calls=["lib_f"], links=[shared("libcore.so")])}
    package = conda(folder, "app", "1", files, depends=["core >=1"])
    assert [cell["state"] for cell in symdb.json("compat", package, "core")["cells"]] == [
        "loads",
        "loads",
        "fails",
        "unknown",
    ]
    assert (
        symdb.json("check", package, status=1)["requirements"][0]["supported"] == "core >=1,<3.0a0"
    )


def test_what_needs_no_index(symdb, folder):
    alone = {"requires": (), "links": [], "rpath": None}
    helper = shared("libhelper.so", "help", NEW_STRING)
    ships = {"files": {"app/libhelper.so": helper}}
    future = shared("libm.so.6", "future", script="GLIBC_2.30 { future; };")
    expected = {
        "unknown": lambda: app(folder, "nobody", **alone),
        "underlinked": lambda: app(folder, "help", **alone, **ships),
        "missing-library": lambda: app(folder, requires=(), rpath=None),
        "search-path": lambda: app(folder, **alone | {"rpath": "/build/lib"}),
        "platform-tag": lambda: app(
            folder, "future", **alone | {"links": [future]}, tag="cp311-cp311-manylinux2014_x86_64"
        ),
        "dual-abi": lambda: app(
            folder,
            "_Z1gv",
            **alone | {"links": [shared("libhelper.so")], "rpath": "$ORIGIN"},
            source=f"void {OLD_STRING}() {{}}",
            files={"app/libhelper.so": shared("libhelper.so", "_Z1gv", NEW_STRING)},
        ),
    }
    for cause, package in expected.items():
        assert causes(symdb, package()) == [cause]
    symdb.run(
        "check",
        app(folder, "help", "malloc", **alone | {"links": [helper], "rpath": "$ORIGIN"}, **ships),
    )


def test_a_dependency_that_is_not_indexed_gives_no_finding_and_no_pass(symdb, folder):
    package = app(folder, "lib_f")
    reply = symdb.json("check", package, status=2)
    assert (reply["findings"], reply["error"]["code"]) == ([], "not-checked")
    assert "core" in json.dumps(reply["notes"])
    symdb.run("check", folder, status=2)
    symdb.run("check", package, "--allow-unchecked")
    baseline = ("--baseline", folder / "accepted.txt")
    symdb.run("check", package, *baseline, "--update-baseline")
    symdb.run("check", package, *baseline)


def test_a_wheel_for_a_platform_without_a_model_keeps_its_folder_from_passing(symdb, folder):
    wheel(folder, "plain", "1", {"plain.py": ""}, "py3-none-any")
    symdb.run("check", folder)
    wheel(folder, "old", "1", {"old.py": ""}, "cp311-cp311-win32")
    assert "does not model" in symdb.run("check", folder, status=2).stderr


def test_a_baseline_accepts_only_what_it_lists(indexed, folder, tmp_path):
    flags = ("--baseline", tmp_path / "accepted.txt")
    indexed.run("check", app(folder, "lib_f"), *flags, "--update-baseline")
    flags[1].write_text("\ufeff" + flags[1].read_text().replace("\n", "  # why\r\n"))
    indexed.run("check", app(folder, "lib_f", version="2"), *flags)
    assert causes(indexed, app(folder, "lib_f", rpath="/build:$ORIGIN/../core"), *flags) == [
        "search-path"
    ]


def test_torchtext_allows_a_torch_that_it_cannot_load_with(symdb):
    symdb.index(*real_packages("wheels", "torch-2.3.1-*x86_64*", "torch-2.4.0-*x86_64*"))
    reply = symdb.json("check", *real_packages("wheels", "torchtext-*"), status=1)
    (finding,) = (one for one in reply["findings"] if one["cause"] == "provider-too-new")
    assert any("parseSchemaOrName" in name for name in finding["symbols"])
    assert reply["requirements"][0]["supported"] == "torch>=2.3.0,<2.4.0"


@pytest.mark.parametrize("name", ["numpy", "pandas", "pillow", "cryptography"])
def test_sound_real_wheels_have_no_findings(symdb, name):
    for package in real_packages("wheels", f"{name}-*"):
        assert symdb.json("check", package)["findings"] == []


@pytest.mark.parametrize("ecosystem", ["wheel", "conda"])
def test_requirements_match_as_packaging_and_conda_do(ecosystem):
    python = conda_environment("conda", "conda") / "bin/python" if ecosystem == "conda" else Path()
    count, reports = requirements.disagreements(
        ecosystem, requirements.generated(ecosystem), python
    )
    assert (reports[:10], count > 5000) == ([], True)


def test_a_library_that_an_unindexed_dependency_may_load_is_unchecked(symdb, folder):
    package = app(folder, files={"app/lib/libcore.so": shared("libcore.so")}, requires=["torch"])
    symdb.index(core(folder, "1"))
    assert symdb.json("check", package, status=2)["findings"] == []


def test_a_filter_chooses_compats_columns_and_not_its_evidence(symdb, folder):
    for version, names in (("1", []), ("2", ["New"])):
        files = {"core/libcore.so": shared("libcore.so", *names)}
        wheel(folder, "core", version, files, f"cp31{version}-cp31{version}-linux_x86_64")
    symdb.index(folder, app(folder, "New"))
    (cell,) = symdb.json("compat", "app", "core", "--python", "3.11", status=1)["cells"]
    assert (cell["state"], cell["missing_symbols"]) == ("fails", ["New"])


def test_compat_is_unsure_of_an_import_that_nothing_else_could_supply(symdb, folder):
    symdb.index(core(folder, "1", "Old"), app(folder, "Old", "Future", "puts"))
    (cell,) = symdb.json("compat", "app", "core", status=1)["cells"]
    assert (cell["state"], cell["missing_symbols"]) == ("unknown", ["Future"])


def test_a_baseline_does_not_accept_a_new_symbol(symdb, folder, tmp_path):
    alone = {"requires": (), "links": [], "rpath": None}
    flags = ("--baseline", tmp_path / "accepted.txt")
    symdb.run("check", app(folder, "m", "n", **alone), *flags, "--update-baseline")
    symdb.run("check", app(folder, "n", **alone), *flags)
    for name in "az":
        assert causes(symdb, app(folder, "m", "n", name, **alone), *flags) == ["unknown"]


def test_local_versions_are_builds_of_one_version(symdb, folder):
    for version in ("1.0", "2.0+cpu", "2.0+cu1", "3.0+cpu"):
        core(folder, version, "lib_base", *["lib_f"] * (version == "2.0+cpu"))
    symdb.index(folder)
    reply = symdb.json("check", app(folder, "lib_f"), status=1)
    assert reply["requirements"][0]["supported"] == "core>=2.0,<3.0"
    assert "build-variant" in [finding["cause"] for finding in reply["findings"]]


def test_a_provider_that_only_a_dependency_requires_is_checked(indexed, folder):
    indexed.index(wheel(folder, "mid", "1", {}, "py3-none-any", "Requires-Dist: core>=4\n"))
    assert causes(indexed, app(folder, "lib_f", requires=["mid"])) == ["provider-too-new"]


def test_a_requirement_by_address_allows_no_indexed_build(indexed, folder):
    indexed.run("check", app(folder, "lib_f", requires=["core @ file:///core.whl"]), status=2)


def test_a_module_for_another_python_is_a_finding(symdb, folder):
    assert causes(symdb, app(folder, tag="cp312-cp312-linux_x86_64")) == ["cpython-api"]


def test_a_baseline_of_the_first_release_accepts_a_cause_that_was_corrected(
    symdb, folder, tmp_path
):
    files = {"app/ext.cpython-311-aarch64-linux-gnu.so": module("ext")}
    package = wheel(folder, "app", "1", files)
    assert causes(symdb, package) == ["wrong-arch"]
    (tmp_path / "baseline").write_text("cpython-api ext\n")
    symdb.run("check", package, "--baseline", tmp_path / "baseline")
