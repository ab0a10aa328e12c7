"""The verdicts of diff, compat and impact."""

import fnmatch
import string

import pytest
import yaml

from builders import conda, library, mach_o, wheel
from packaged_pair import EXTENSION, app, core
from venvs import shared

TEMPLATE = "template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }\n"
INSTANCE = "_Z5twiceIiET_S0_"


def snappy(folder, version, *names, soname="libsnappy.so.1", content=None, **options):
    files = {f"lib/{soname}": content or shared(soname, "base", *names)}
    return conda(folder, "snappy", version, files, **options)


def user(folder, name, requirement, *calls):
    content = shared(f"lib{name}.so", calls=calls, links=[shared("libsnappy.so.1")])
    return conda(folder, name, "1", {f"lib/lib{name}.so": content}, depends=[requirement])


@pytest.fixture
def released(symdb, folder):
    """Version 1.2.0 dropped `compress`, and 1.2.1 has it again."""
    snappy(folder, "1.1.10", "compress")
    snappy(folder, "1.2.0")
    snappy(folder, "1.2.1", "compress")
    user(folder, "loose", "snappy >=1.1.10,<2.0a0", "base", "compress")
    user(folder, "pinned", "snappy >=1.1.10,<1.2.0a0", "base", "compress")
    user(folder, "modest", "snappy", "base")
    copy = {"w.libs/libsnappy-0123abcd.so.1": shared("libsnappy-0123abcd.so.1", "compress")}
    wheel(
        folder, "w", "1", copy | {"w/ext.so": shared(None, calls=["compress"], links=copy.values())}
    )
    symdb.index(folder)
    return symdb


@pytest.mark.parametrize(
    ("new", "verdict", "status"),
    [
        ({"content": shared("libsnappy.so.1", "base", "compress", "more")}, "compatible", 0),
        ({}, "breaks", 1),
        ({"soname": "libsnappy.so.2"}, "rebuild", 0),
    ],
)
def test_files_get_a_verdict_without_an_index(symdb, folder, new, verdict, status):
    files = snappy(folder, "1", "compress"), snappy(folder, "2", **new)
    assert symdb.json("diff", *files)["verdict"] == verdict
    symdb.run("diff", *files, "--fail-on-break", status=status)


def test_a_weak_instance_is_a_break_only_if_something_imports_it(symdb, folder):
    for version, body in (("1", "twice(x)"), ("2", "x")):
        source = TEMPLATE + f"int base(int x) {{ return {body}; }}"
        snappy(
            folder, version, content=library(source, "-Wl,-soname,libsnappy.so.1", language="c++")
        )
    symdb.index(folder)
    reply = symdb.json("diff", "snappy==1", "snappy==2")
    assert (reply["verdict"], reply["warnings"]) == ("compatible", [])
    assert [(one["name"], one["harmless"]) for one in reply["removed"]] == [(INSTANCE, True)]
    symdb.index(user(folder, "lazy", "snappy", INSTANCE))
    assert symdb.json("diff", "snappy==1", "snappy==2")["verdict"] == "breaks"


def test_importers_are_those_that_link_it_and_allow_it(released):
    reply = released.json("diff", "snappy==1.1.10", "snappy==1.2.0")
    assert [one["package"] for one in reply["importers"]] == ["loose"]


def test_impact_names_who_breaks_and_a_bound_that_keeps_the_mended_release(released):
    reply = released.json("impact", "snappy==1.2.0", status=1)
    (broken,) = reply["broken"]
    assert (broken["package"], broken["missing_symbols"]) == ("loose", ["compress"])
    assert broken["requirement"] == "snappy >=1.1.10,<2.0a0,!=1.2.0"
    assert (reply["loading"], reply["excluding"]) == (1, 1)
    assert released.json("impact", "snappy==1.2.1")["broken"] == []


def test_impact_takes_a_release_that_is_not_out_yet(released, tmp_path):
    candidate = snappy(tmp_path, "1.3.0", "compress", soname="libsnappy.so.2")
    reply = released.json("impact", candidate, status=1)
    assert [(one["package"], one["missing_libraries"]) for one in reply["broken"]] == [
        ("loose", ["libsnappy.so.1"]),
        ("modest", ["libsnappy.so.1"]),
    ]
    assert reply["broken"][1]["requirement"].startswith("snappy <1.3")


def test_the_patch_changes_just_the_broken_record(released):
    (patch,) = yaml.safe_load_all(released.text("impact", "snappy==1.2.0", "--patch", status=1))
    assert patch["if"].pop("timestamp_lt") > 1.7e12
    assert patch["if"] == {
        "name": "loose",
        "subdir_in": "linux-64",
        "artifact_in": ["loose-1-0.conda"],
    }
    (change,) = (step["replace_depends"] for step in patch["then"])
    assert fnmatch.fnmatch("snappy >=1.1.10,<2.0a0", change["old"])
    assert string.Template(change["new"]).substitute() == "snappy >=1.1.10,<2.0a0,!=1.2.0"


def test_compat_takes_ranges_and_folds_equal_builds(symdb, folder):
    for version in range(1, 41):
        core(folder, str(version), "lib_base", *["lib_f"] * (version > 15))
        app(folder, "lib_f" if version > 30 else "lib_base", version=str(version))
    symdb.index(folder)
    reply = symdb.json("compat", "app>=39", "core>=15,<17")
    assert [cell["state"] for cell in reply["cells"]] == ["fails", "loads"] * 2
    lines = symdb.text("compat", "app", "core", "--grid").splitlines()
    assert len(lines) < 20 and max(map(len, lines)) <= 110
    assert [line.split()[-2:] for line in lines[1:3]] == [["ok", "ok"], ["1!", "ok"]]
    assert lines[2].startswith("31 to 40")


def test_compat_fetches_the_provider(symdb, folder, own_settings):
    core(folder, "1", "lib_base")
    core(folder, "2", "lib_base", "lib_f")
    reply = symdb.json("compat", app(folder, "lib_f"), "core", "--fetch", "--find-links", folder)
    assert [cell["state"] for cell in reply["cells"]] == ["fails", "loads"]


def test_a_library_fares_the_same_as_a_file_and_in_an_indexed_wheel(symdb, folder):
    core(folder, "1", "lib_base")
    core(folder, "2", "lib_base", "lib_f")
    content = shared(None, calls=["lib_base", "lib_f"], links=[shared("libcore.so")])
    wheel(folder, "app", "1", {EXTENSION: content})
    symdb.index(folder)
    (folder / "ext.so").write_bytes(content)
    for consumer in ("app", folder / "ext.so"):
        cells = symdb.json("compat", consumer, "core")["cells"]
        assert [cell["state"] for cell in cells] == ["fails", "loads"]


def test_a_weak_dylib_may_be_missing(symdb, folder):
    def dylib(name):
        return mach_o(f"void {name}() {{}}", f"-Wl,-install_name,@rpath/lib{name}.dylib")

    tag = "cp311-cp311-macosx_12_0_arm64"
    main, extra = dylib("main_part"), dylib("extra")
    (folder / "libextra.dylib").write_bytes(extra)
    source = "void main_part(); void f() { main_part(); }"
    extension = mach_o(
        source, f"-Wl,-fixup_chains,-weak_library,{folder}/libextra.dylib", links=[main]
    )
    files = {"core/libmain_part.dylib": main}
    symdb.index(
        wheel(folder, "core", "1", files | {"core/libextra.dylib": extra}, tag),
        wheel(folder, "core", "2", files, tag),
        wheel(folder, "app", "1", {"app/ext.so": extension}, tag),
    )
    assert [cell["state"] for cell in symdb.json("compat", "app", "core")["cells"]] == ["loads"] * 2


def test_absent_does_not_deny_hidden_code(released):
    assert "hidden" in released.text("who-exports", "compress", "--package", "modest", status=1)


def test_a_copy_in_an_old_release_does_not_make_a_library_the_providers(symdb, folder):
    own, runtime = shared("libcore.so", "lib_f"), shared("libcudart.so.12", "launch")
    copy = {"core/libcudart-0123abcd.so.9": shared("libcudart.so.9", "launch")}
    wheel(folder, "core", "1", {"core/libcore.so": own} | copy)
    wheel(folder, "core", "2", {"core/libcore.so": own})
    app(folder, "lib_f", "launch", links=[own, runtime], requires=["core", "runtime"])
    symdb.index(folder)
    assert symdb.json("impact", "core==2")["loading"] == 1


def test_a_wheels_copy_of_a_library_of_gcc_is_not_missed_in_another_release(symdb, folder):
    own, runtime = shared("libcore.so", "lib_f"), shared("libgomp.so.1", "GOMP_parallel")
    wheel(folder, "core", "1", {"core/libcore.so": own})
    wheel(folder, "core", "2", {"core/libcore.so": own, "core/libgomp.so.1": runtime})
    app(folder, "lib_f", "GOMP_parallel", links=[own, runtime])
    symdb.index(folder)
    assert symdb.json("impact", "core==1")["loading"] == 1


def test_impact_does_not_advise_to_exclude_the_one_pinned_version(symdb, folder):
    own = shared("libcore.so", "lib_f")
    wheel(folder, "core", "1", {"core/libcore.so": own})
    wheel(folder, "core", "2", {"core/libcore.so": shared("libcore.so", "lib_g")})
    user = shared("libapp.so", calls=["lib_f"], links=[own])
    wheel(folder, "app", "1", {"app/libapp.so": user}, metadata="Requires-Dist: core==2\n")
    symdb.index(folder)
    text = symdb.text("impact", "core==2", status=1)
    assert "another pin or a rebuild" in text and "!=" not in text


def test_a_library_that_may_have_moved_to_a_new_dependency_is_not_blamed(symdb, folder):
    own, extra = shared("libcore.so", "lib_f"), shared("libextra.so", "more")
    wheel(folder, "core", "1", {"core/libcore.so": own, "core/libextra.so": extra})
    wheel(folder, "core", "2", {"core/libcore.so": own})
    wheel(folder, "core", "3", {"core/libcore.so": own}, metadata="Requires-Dist: more>=7\n")
    app(folder, "lib_f", "more", links=[own, extra])
    symdb.index(folder)
    cells = symdb.json("compat", "app", "core")["cells"]
    assert [cell["state"] for cell in cells] == ["loads", "fails", "unknown"]


def test_a_release_without_a_file_of_its_soname_breaks(released, folder):
    files = {"lib/libsnappy.so.1.5": shared("libsnappy.so.1", "base", "compress")}
    release = conda(folder, "snappy", "1.5", files)
    assert released.json("diff", "snappy==1.2.1", release)["verdict"] == "breaks"
    assert len(released.json("impact", release, status=1)["broken"]) == 2


def test_impact_does_not_pass_a_release_that_it_cannot_read(released, folder):
    release = snappy(folder, "1.5", content=shared("libsnappy.so.1", "base")[:900])
    assert release.name in released.run("impact", release, "--patch", status=2).stderr


def test_an_import_without_a_version_does_not_miss_one(released, folder):
    for version in "89":
        snappy(
            folder,
            version,
            content=shared("libsnappy.so.1", "base", script=f"V{version} {{ global: *; }};"),
        )
    released.index(folder)
    assert released.json("diff", "snappy==8", "snappy==9")["importers"] == []


def test_a_consumer_that_declares_nothing_is_judged(symdb, folder):
    core(folder, "1", "lib_base", "lib_f")
    core(folder, "2", "lib_base")
    app(folder, "lib_f", requires=[])
    symdb.index(folder)
    (broken,) = symdb.json("impact", "core==2", status=1)["broken"]
    assert (broken["package"], broken["declared"], broken["requirement"]) == ("app", "", "core<2")
    assert "nothing of core" in symdb.text("impact", "core==2", status=1)


@pytest.mark.parametrize(("python", "allowed"), [("3.10", False), ("3.11", None)])
def test_a_condition_of_conda_binds_only_its_pythons(released, folder, python, allowed):
    package = user(folder, "modern", 'snappy[version="<1.2",when="python<3.11"]', "base")
    (cell,) = released.json("compat", package, "snappy==1.2.0", "--python", python)["cells"]
    assert cell["allowed"] is allowed


def test_an_add_on_with_the_version_of_its_host_does_not_answer_for_it(symdb, folder):
    for version, names in (("1", ["lib_f"]), ("2", [])):
        core(folder, version, "lib_base", *names)
        files = {"core_npu/libcore_npu.so": shared("libcore_npu.so", "npu_f")}
        wheel(folder, "core_npu", version, files, metadata=f"Requires-Dist: core=={version}\n")
    symdb.index(folder)
    assert symdb.json("diff", "core-npu==1", "core-npu==2")["verdict"] == "compatible"


def test_check_and_compat_leave_out_what_two_markers_rule_out_together(symdb, folder):
    core(folder, "1", "lib_base", "lib_f")
    core(folder, "2", "lib_base")
    symdb.index(folder)
    requires = ['core>=1; sys_platform == "linux"', 'core<2; python_version >= "3.9"']
    package = app(folder, "lib_f", requires=requires)
    assert symdb.json("check", package)["findings"] == []
    cells = symdb.json("compat", package, "core")["cells"]
    assert [cell["allowed"] for cell in cells] == [True, False]


def test_every_bound_on_an_indirect_provider_counts(symdb, folder):
    core(folder, "1.0", "lib_base", "lib_f")
    core(folder, "2.0", "lib_base")
    wheel(folder, "loose", "7", {}, metadata="Requires-Dist: core\n")
    wheel(folder, "tight", "7", {}, metadata="Requires-Dist: core<2\n")
    symdb.index(folder)
    assert symdb.json("check", app(folder, "lib_f", requires=["loose", "tight"]))["findings"] == []
    symdb.run("check", app(folder, "lib_f", requires=["loose"]), status=1)


def test_an_old_dependency_may_allow_a_provider_that_a_new_one_does_not(symdb, folder):
    core(folder, "1.0", "lib_base")
    core(folder, "2.0", "lib_base", "lib_f")
    wheel(folder, "kit", "7", {}, metadata="Requires-Dist: core>=1\n")
    wheel(folder, "kit", "8", {}, metadata="Requires-Dist: core>=2\n")
    symdb.index(folder)
    (finding,) = symdb.json("check", app(folder, "lib_f", requires=["kit"]), status=1)["findings"]
    assert finding["cause"] == "provider-too-old"
    symdb.run("check", app(folder, "lib_f", requires=["kit>=8"]))


def test_impact_names_the_packages_that_are_indexed_only_for_another_python(symdb, folder):
    symdb.index(core(folder, "1", "lib_f"), app(folder, "lib_f"))
    files = {"core/libcore.so": shared("libcore.so")}
    release = wheel(folder, "core", "2", files, "cp312-cp312-linux_x86_64")
    reply = symdb.json("impact", release, status=2)
    assert reply["unchecked"] == [{"kind": "other-python", "subject": "app"}]
    assert reply["error"]["code"] == "not-checked"


def test_impact_is_no_pass_if_one_build_may_break(symdb, folder):
    whole = shared("libcore.so", "lib_f", "lib_g")
    wheel(folder, "core", "1", {"core/libcore.so": whole})
    thin = shared("libcore.so", "lib_f", links=[shared("libparts.so", "lib_g")])
    wheel(folder, "core", "2", {"core/libcore.so": thin}, metadata="Requires-Dist: parts\n")
    for name, symbol in (("safe", "lib_f"), ("unsure", "lib_g")):
        files = {f"{name}/libuse.so": shared("libuse.so", calls=[symbol], links=[whole])}
        wheel(folder, name, "1", files, metadata="Requires-Dist: core\n")
    symdb.index(folder)
    reply = symdb.json("impact", "core==2", status=2)
    assert reply["loading"] == 1 and "unsure could not be judged" in reply["error"]["message"]
    assert "error" not in symdb.json("impact", "core==2", "--allow-unchecked")


def test_impact_is_no_pass_for_a_release_whose_own_library_cannot_load(symdb, folder):
    symdb.index(core(folder, "1", "lib_f"), app(folder, "lib_f"))
    for calls, status in (([], 0), (["lib_forgotten"], 2)):
        files = {"core/libcore.so": shared("libcore.so", "lib_f", calls=calls)}
        reply = symdb.json("impact", wheel(folder, "core", "2", files), status=status)
        assert (reply["loading"], "error" in reply) == (1, bool(calls))


def test_a_new_soname_fails_the_gate_if_an_indexed_build_allows_it(released, folder):
    release = snappy(folder, "1.3.0", "compress", soname="libsnappy.so.2")
    reply = released.json("diff", "snappy==1.2.1", release, "--fail-on-break", status=1)
    assert reply["verdict"] == "rebuild" and reply["importers"]


def test_a_symbol_that_another_dependency_may_pass_on_is_not_called_missing(symdb, folder):
    base, status = (
        shared("libabsl_base.so", "absl_base"),
        shared("libabsl_status.so", "absl_status"),
    )
    conda(folder, "absl", "1", {"lib/libabsl_base.so": base, "lib/libabsl_status.so": status})
    links, calls = [base, shared("libproto.so")], ["absl_base", "absl_status"]
    files = {"lib/libarrow.so": shared("libarrow.so", calls=calls, links=links, rpath="$ORIGIN")}
    conda(folder, "arrow", "1", files, depends=["absl", "proto"])

    def state():
        symdb.index(folder)
        return symdb.json("compat", "arrow", "absl", status=1)["cells"][0]["state"]

    assert state() == "unknown"
    conda(folder, "proto", "1", {"lib/libproto.so": shared("libproto.so")})
    assert state() == "fails"
    conda(folder, "proto", "2", {"lib/libproto.so": shared("libproto.so", links=[status])})
    assert state() == "unknown"


def test_a_library_of_the_system_needs_no_search_path(symdb, folder):
    runtime = shared("libstdc++.so.6", "cxx_f")
    conda(folder, "libstdcxx", "1", {"lib/libstdc++.so.6": runtime})
    own = shared("libown.so", calls=["cxx_f"], links=[runtime], rpath="$ORIGIN")
    conda(folder, "own", "1", {"targets/lib/libown.so": own}, depends=["libstdcxx"])
    symdb.index(folder)
    assert symdb.json("compat", "own", "libstdcxx")["cells"][0]["state"] == "loads"
