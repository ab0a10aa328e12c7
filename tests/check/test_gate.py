"""check as a gate: it fails on evidence only, and never passes what it could not look at."""

import json

import pytest

from builders import conda, wheel
from faulty_server import faulty
from packaged_pair import EXTENSION, app, causes, core
from servers import free_port
from venvs import module, shared

BASE = "_ZN6google4baseEv"
LOG = "_ZN6google3logEv"


@pytest.fixture
def indexed(symdb, folder):
    """Only version 2 has lib_f."""
    core(folder, "1", "lib_base")
    core(folder, "2", "lib_base", "lib_f")
    symdb.index(folder)
    return symdb


def test_a_name_that_an_unindexed_library_may_supply_is_not_blamed_on_its_namespace(symdb, folder):
    proto, glog = shared("libproto.so", BASE), shared("libglog.so", LOG)
    arrow = shared("libarrow.so", calls=[BASE, LOG], links=[proto, glog], rpath="$ORIGIN")
    symdb.index(conda(folder, "proto", "1", {"lib/libproto.so": proto}))
    package = conda(folder, "arrow", "1", {"lib/libarrow.so": arrow}, depends=["proto 1", "glog"])
    reply = symdb.json("check", package, status=2)
    assert reply["findings"] == []
    assert ("not-indexed", "glog") in [(one["kind"], one["subject"]) for one in reply["unchecked"]]
    assert symdb.json("check", package, "--strict", status=1)["error"]["code"] == "not-checked"
    symdb.index(conda(folder, "glog", "1", {"lib/libglog.so": glog}))
    symdb.run("check", package, "--strict")


@pytest.mark.parametrize("fault", ["down", "404", "500"])
def test_a_fetch_that_fails_is_no_pass(symdb, folder, own_settings, fault):
    with faulty(folder, lambda request: (int(fault), {})) as server:
        url = f"http://127.0.0.1:{free_port()}" if fault == "down" else server.url
        flags = ["--fetch", "--index-url", url, "--retries", "0"]
        result = symdb.run("check", app(folder, "lib_f"), *flags, status=2)
    assert "no problems" not in result.stdout and "core" in result.stderr


def test_fetch_tries_the_lowest_allowed_version_too(symdb, folder, own_settings):
    for version in range(1, 30):
        core(folder, str(version), "lib_base", *["lib_f"] * (version > 3))
    flags = ["--fetch", "--find-links", folder]
    reply = symdb.json("check", app(folder, "lib_f", requires=["core>=3"]), *flags, status=1)
    assert reply["requirements"][0]["failing"] == ["3"]


def test_a_dependency_with_the_same_version_is_not_a_part_of_the_provider(symdb, folder):
    for version, names in (("2.1.0", ["lib_base"]), ("2.4.0", ["lib_base", "lib_f"])):
        files = {"core/libcore.so": shared("libcore.so", *names)}
        wheel(folder, "core", version, files, metadata="Requires-Dist: triton==2.1.0\n")
    symdb.index(folder)
    assert causes(symdb, app(folder, "lib_f", requires=["core>=2.1"])) == ["provider-too-old"]


def test_a_pre_release_that_fails_is_only_a_note(indexed, folder):
    indexed.index(core(folder, "3.0rc1", "lib_base"))
    text = indexed.text("check", app(folder, "lib_f", requires=["core>=2"]))
    assert "note: " in text and "3.0rc1" in text


def test_a_requirement_of_which_nothing_works_is_worded_as_that(indexed, folder):
    reply = indexed.json("check", app(folder, "lib_f", requires=["core<2"]), status=1)
    (finding,) = reply["findings"]
    assert finding["confidence"] != "proved"
    assert "no indexed" in finding["summary"].lower()


def test_a_release_that_dropped_a_symbol_is_too_new_and_an_old_baseline_holds(indexed, folder):
    indexed.index(core(folder, "3", "lib_base"), core(folder, "4", "lib_base", "lib_f"))
    package = app(folder, "lib_f", requires=["core>=2"])
    assert causes(indexed, package) == ["provider-too-new"]
    (folder / "baseline").write_text("build-variant core lib_f\n")
    indexed.run("check", package, "--baseline", folder / "baseline")


def test_the_evidence_names_each_versions_own_file(venv):
    def release(version, *names):
        files = {f"core/libcore.so.{version}": shared("libcore.so.1", "lib_base", *names)}
        return venv.publish("core", version, files)

    release("1.1", "lib_f"), release("1.3", "lib_f")
    dropped = release("1.2")
    links = [shared("libcore.so.1")]
    extension = module("ext", calls=["lib_f"], links=links, rpath="$ORIGIN/../core")
    venv.install(dropped, venv.publish("app", "1", {EXTENSION: extension}, ["core"]))
    (venv.site / "core/libcore.so.1").symlink_to("libcore.so.1.2")
    venv.symdb.index(venv.wheels)
    evidence = "\n".join(venv.diagnose("import app.ext", "provider-too-new")["evidence"])
    assert "libcore.so.1.1 of core (wheel) 1.1" in evidence
    assert "libcore.so.1.3 of core (wheel) 1.3" in evidence


@pytest.fixture
def two_apps(indexed, folder):
    return app(folder, "lib_f", version="1"), app(folder, "lib_base", version="2")


def test_a_folder_is_checked_file_by_file(indexed, two_apps):
    for operands in (two_apps, [two_apps[0].parent]):
        files = indexed.json("check", *operands, status=1)["files"]
        assert [(one["file"], len(one["findings"])) for one in files] == [
            (str(two_apps[0]), 1),
            (str(two_apps[1]), 0),
        ]


def test_a_folder_without_packages_is_no_pass(indexed, tmp_path):
    (tmp_path / "dist").mkdir()
    assert "holds no" in indexed.run("check", tmp_path / "dist", status=2).stderr


def test_each_format_has_the_finding_and_its_file(indexed, two_apps):
    def written(name):
        return indexed.text("check", *two_apps, "--format", name, status=1)

    (run,) = json.loads(written("sarif"))["runs"]
    (result,) = (one for one in run["results"] if one["level"] == "error")
    assert result["ruleId"] == "provider-too-old"
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert place.endswith(two_apps[0].name)
    (line,) = (line for line in written("github").splitlines() if line.startswith("::error"))
    assert two_apps[0].name in line and "core>=2" in line
    assert "core>=2" in written("markdown").replace("\\", "").replace("&gt;", ">")


def test_package_text_stays_text_in_each_format(indexed, folder):
    evil = "x\n##[error]<img src=x>[a](b)"
    extension = module("ext", rpath=f"/home/{evil}")
    package = wheel(folder, "app", "1", {"app/ext.so": extension})
    annotations = indexed.text("check", package, "--format", "github", status=1)
    assert all(line.startswith("::") for line in annotations.splitlines()[:-1])
    markdown = indexed.text("check", package, "--format", "markdown", status=1)
    assert r"\<img src=x\>\[a\](b)" in markdown and "[a](b)" not in markdown


@pytest.mark.parametrize("mishap", ["moved", "renamed", "pure"])
def test_a_release_whose_library_is_no_longer_found_fails(venv, mishap):
    library = shared("libcore.so.1", "lib_f")
    venv.publish("core", "1", {"core/libcore.so.1": library})
    files = {
        "moved": {"core/lib/libcore.so.1": library},
        "renamed": {"core/libcore.so.1.2": library},
    }
    tag = {"tag": "py3-none-any"} if mishap == "pure" else {}
    release = venv.publish("core", "2", files.get(mishap, {}), **tag)
    extension = module("ext", calls=["lib_f"], links=[library], rpath="$ORIGIN/../core")
    package = venv.publish("app", "1", {EXTENSION: extension}, ["core"])
    venv.install(package, release)
    assert "cannot open shared object" in venv.python("import app.ext")
    venv.symdb.index(venv.wheels)
    (requirement,) = venv.symdb.json("check", package, status=1)["requirements"]
    assert (requirement["working"], requirement["failing"]) == (["1"], ["2"])
    for operand in ("core==2", release):
        (broken,) = venv.symdb.json("impact", operand, status=1)["broken"]
        assert broken["requirement"] == "core<2"


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.invalid/spec/v1\n"])
def test_a_module_that_is_no_binary_is_a_finding(indexed, folder, content):
    assert causes(indexed, wheel(folder, "p", "1", {EXTENSION: content})) == ["loader-refusal"]


@pytest.mark.parametrize("name", ["ext.so", "libp.so.1", "ext.pyd", "p.dll", "libp.dylib"])
def test_a_git_lfs_pointer_in_place_of_any_library_is_a_finding(indexed, folder, name):
    files = {f"p/{name}": b"version https://git-lfs.invalid/spec/v1\n"}
    assert causes(indexed, wheel(folder, "p", "1", files)) == ["loader-refusal"]


def test_a_release_that_no_longer_links_a_system_library_breaks_who_relied_on_that(venv):
    zlib = shared("libz.so.1", "zlibVersion")
    library = shared("libcore.so", "lib_f", links=[zlib])
    extension = module(
        "ext", calls=["lib_f", "zlibVersion"], links=[library], rpath="$ORIGIN/../core"
    )
    package = venv.publish("app", "1", {EXTENSION: extension}, ["core"])
    venv.install(package, venv.publish("core", "1", {"core/libcore.so": library}))
    assert venv.python("import app.ext") == ""
    venv.install(venv.publish("core", "2", {"core/libcore.so": shared("libcore.so", "lib_f")}))
    # Some builds of Python link libz themselves.
    has_zlib = venv.python("import ctypes; ctypes.CDLL(None).zlibVersion") == ""
    assert has_zlib or "undefined symbol: zlibVersion" in venv.python("import app.ext")
    venv.symdb.index(venv.wheels)
    (requirement,) = venv.symdb.json("check", package, status=1)["requirements"]
    assert (requirement["working"], requirement["failing"]) == (["1"], ["2"])
    (broken,) = venv.symdb.json("impact", "core==2", status=1)["broken"]
    assert broken["requirement"] == "core<2"
    reply = venv.symdb.json("diff", "core==1", "core==2", "--fail-on-break", status=1)
    assert reply["importers"][0]["symbols"] == ["zlibVersion"]


def test_an_abi3_wheel_needs_a_module_for_later_pythons(indexed, folder):
    package = wheel(folder, "p", "1", {EXTENSION: module("ext")}, "cp311-abi3-linux_x86_64")
    assert causes(indexed, package) == ["cpython-api"]


def test_an_unindexed_dependency_may_bring_what_a_stranger_also_holds(indexed, folder):
    assert (
        indexed.json("check", app(folder, "lib_f", requires=["unseen"]), status=2)["findings"] == []
    )


def test_this_machines_library_says_nothing_of_condas(indexed, folder):
    content = shared("libp.so", calls=["inflateTomorrow"], links=[shared("libz.so.1")])
    package = conda(folder, "p", "1", {"lib/libp.so": content}, depends=["libzlib"])
    assert indexed.json("check", package, status=2)["findings"] == []
