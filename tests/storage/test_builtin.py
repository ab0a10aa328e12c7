"""The index that comes with symdb, and how it stands beside the user's own."""

import csv
import os
import re
import sys
from pathlib import Path

import pytest

from builders import exporting, run, wheel
from harness import BUILD, Symdb
from images import PREFIX, Image, ext, lib
from installed_pair import app, core
from venvs import TAG, shared

ROOT = Path(__file__).parents[2]
OLD_STRING = "_ZN5torch3jit17parseSchemaOrNameERKSs"


@pytest.fixture
def usual(tmp_path, monkeypatch):
    """A user with an empty home, who names no index."""
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("SYMDB_DB", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    user = Symdb(tmp_path / "home/.local/share/symdb")
    user.command = user.command[:1]
    return user


def numbers(version):
    return tuple(map(int, version.split(".")))


def test_a_new_user_gets_both_sides_of_a_break_and_nothing_is_written(usual, tmp_path):
    for symbol, package, last in (
        (OLD_STRING, "torch", "2.3.1"),
        ("iJIT_NotifyEvent", "mkl", "2024.0.0"),
    ):
        reply = usual.json("who-exports", symbol, "--os", "linux")
        having = {match["version"] for match in reply["matches"] if match["package"] == package}
        indexed = {
            one["version"] for one in usual.json("list", package, "--os", "linux")["artifacts"]
        }
        assert having == {v for v in indexed if (1, 1) <= numbers(v) <= numbers(last)}
        assert {v for part in reply["absent"] for v in part["versions"]} == indexed - having
    assert "built-in index (20" in usual.text("who-exports", "nobody_has_this", status=1)
    assert not any((tmp_path / "home").iterdir())


def test_a_first_index_that_fails_hides_nothing(usual, folder):
    (folder / "bad-1.0-py3-none-any.whl").write_text("junk")
    usual.index(folder, status=1)
    assert usual.json("stats")["origin"]["kind"] == "builtin"


def test_a_dropped_name_points_to_the_version_wherever_the_module_lies(usual):
    text = "ImportError: /x/attn.cpython-310-x86_64-linux-gnu.so: undefined symbol: _ZN3c104cuda9SetDeviceEi"
    finding = usual.json("explain", input=text, status=1)["findings"][0]
    assert (finding["cause"], finding["fixes"][0]["version"]) == ("provider-too-new", "2.2.2")


def test_it_holds_what_is_pinned_with_no_address_and_within_its_size():
    with (ROOT / "builtin/pins.tsv").open() as file:
        pinned = sorted(row["file"] for row in csv.DictReader(file, delimiter="\t"))
    artifacts = Symdb("@builtin").json("list", "--limit", "0")["artifacts"]
    assert sorted(one["artifact"] for one in artifacts) == pinned
    assert {one["source"] for one in artifacts} == {None}
    for folder, limit in ((ROOT / "builtin/snapshots", 30e6), (BUILD / "builtin-index", 80e6)):
        assert sum(path.stat().st_size for path in folder.rglob("*")) <= limit
    assert (ROOT / "builtin/snapshots/date").read_text().strip() in (
        ROOT / "docs/builtin.md"
    ).read_text()


def test_an_index_of_the_users_own_hides_nothing(usual, folder):
    def answers():
        found = usual.json("who-exports", "PyInit__multiarray_umath", "--package", "numpy")
        return found["matches"], usual.json("impact", "numpy==2.0.2", status=1)["broken"]

    before = answers()
    assert usual.index(wheel(folder, "p", "1", {"x.so": exporting("f")}))["indexed"] == 1
    assert answers() == before and usual.json("stats")["artifacts"] == 1
    assert "your own index with the built-in" in usual.text("search", "nobody_has_this", status=1)
    assert "2 of 2 symbols" in usual.run("who-exports", "-", input="f\nffi_call\n").stderr
    assert "builtin" not in Symdb(usual.db).text("who-exports", OLD_STRING, status=1)
    assert "cannot be written" in Symdb("@builtin").run("index", folder, status=2).stderr


@pytest.mark.parametrize(
    ("symbol", "package"),
    [
        ("cublasGemmEx", "nvidia-cublas-cu12"),
        ("ncclAllReduce", "nvidia-nccl-cu12"),
        ("curl_easy_init", "libcurl"),
        ("MPI_Init", "openmpi"),
    ],
)
def test_it_knows_the_homes_of_common_symbols(usual, symbol, package):
    assert f"\n  {package}  " in usual.text("who-exports", symbol)


@pytest.mark.parametrize("post", sorted(ROOT.glob("tests/posts/*.txt")), ids=lambda path: path.stem)
def test_it_alone_explains_the_posts(usual, post):
    causes = [finding["cause"] for finding in usual.json("explain", post, status=1)["findings"]]
    expected = post.name.split(".")[0]
    assert expected.removeprefix("listed-") in (causes if "listed-" in expected else causes[:1])


def test_diagnosis_uses_both_indexes(usual, tmp_path):
    """Only the built-in index has the provider's history, and only the user's the consumer's."""
    image = Image(tmp_path)
    provider = image.publish(
        "torch", "2.4.0", {"torch/lib/libtorch_cpu.so": lib("libtorch_cpu.so")}
    )
    linked = {"links": [lib("libtorch_cpu.so")], "rpath": "$ORIGIN/../torch/lib"}
    versions = {"1": ext(calls=[OLD_STRING], **linked), "2": ext(**linked)}
    old, new = (
        image.publish("app", v, {"app/ext.abi3.so": c}, ["torch"]) for v, c in versions.items()
    )
    image.install(provider, old)
    usual.index(new)
    (finding,) = usual.json("doctor", PREFIX, "--root", image.root, status=1)["findings"]
    assert finding["cause"] == "provider-too-new" and "2.3.1" in " ".join(finding["evidence"])
    assert ("app", "2") in [(fix["package"], fix["version"]) for fix in finding["fixes"]]


def test_check_judges_the_builds_of_both_indexes(usual, tmp_path):
    image = Image(tmp_path)
    library = {"torch/lib/libtorch_cpu.so": lib("libtorch_cpu.so", OLD_STRING)}
    usual.index(image.publish("torch", "2.3.5", library))
    module = ext(calls=[OLD_STRING], links=[lib("libtorch_cpu.so")], rpath="$ORIGIN/../torch/lib")
    package = image.publish("app", "1", {"app/ext.abi3.so": module}, ["torch>=2.3,<2.5"])
    (found,) = usual.json("check", package, status=1)["requirements"]
    assert (found["working"], found["failing"]) == (["2.3.0", "2.3.1", "2.3.5"], ["2.4.0", "2.4.1"])


@pytest.mark.parametrize(("bound", "offered"), [(">=3.8", ["1"]), ("<3.9", [])])
def test_another_pythons_build_is_evidence_and_no_proof(venv, tmp_path, bound, offered):
    builds = [core(venv, "1", "f"), core(venv, "2")]
    venv.install(builds[1], app(venv, "1", "f"))
    other = "cp38-cp38-" + TAG.split("-")[2]
    for version, exports in (("1", ["f"]), ("2", [])):
        files = {"core/libcore.so": exporting(*exports, flags=["-Wl,-soname,libcore.so"])}
        venv.symdb.index(
            wheel(tmp_path, "core", version, files, other, f"Requires-Python: {bound}\n")
        )
    (finding,) = venv.doctor()["findings"]
    assert (finding["cause"], finding["confidence"]) == ("provider-too-new", "likely")
    assert "other-python" in [fact["kind"] for fact in finding["facts"]]
    fixes = [fix for fix in finding["fixes"] if fix["other_python"]]
    assert [(fix["version"], fix["verified"]) for fix in fixes] == [(v, False) for v in offered]
    for fix in fixes:
        assert venv.python("import app.ext", before=fix["command"]) == ""


def test_a_refresh_downloads_what_is_new_and_rewrites_only_that(tmp_path, folder):
    wheels = [wheel(folder, name, v, {"x.so": exporting("f")}) for name in "pq" for v in "12"]
    snapshots = tmp_path / "snapshots"

    def refresh(*files):
        rows = [f"wheel\t{file.name[0]}\t\t{file.name}\n" for file in files]
        (tmp_path / "pins.tsv").write_text("ecosystem\tname\tsubdir\tfile\n" + "".join(rows))
        command = [sys.executable, ROOT / "builtin/refresh.py", "--symdb", BUILD / "symdb"]
        command += [
            "--pins",
            tmp_path / "pins.tsv",
            "--snapshots",
            snapshots,
            "--work",
            tmp_path / "w",
        ]
        variables = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
        return re.findall(r"\S+\.whl", run(*command, env=variables, text=True).stdout)

    assert len(refresh(wheels[0], wheels[2])) == 2
    untouched = (snapshots / "wheel-q.symdb").stat().st_mtime_ns
    assert refresh(wheels[1], wheels[2]) == [wheels[1].name]
    assert (snapshots / "wheel-q.symdb").stat().st_mtime_ns == untouched
    merged = Symdb(tmp_path / "merged")
    merged.run("merge", *snapshots.glob("*.symdb"))
    assert merged.versions("f") == ["2", "1"] and not any((tmp_path / "w").iterdir())


def test_a_build_whose_companion_is_not_indexed_is_offered_with_its_requirements(venv):
    def helper(version):
        name = f"libhelper.so.{version}"
        return venv.publish("helper", version, {f"helper/{name}": shared(name)})

    def provider(version, *exports):
        links = [shared(f"libhelper.so.{version}")]
        library = shared("libcore.so", *exports, links=links, rpath="$ORIGIN/../helper")
        return venv.publish("core", version, {"core/libcore.so": library}, [f"helper=={version}"])

    helper("1")
    venv.symdb.index(provider("1", "f"), provider("2"))
    venv.install(helper("2"), provider("2"), app(venv, "1", "f"))
    (fix,) = venv.doctor()["findings"][0]["fixes"]
    assert (fix["package"], fix["version"], fix["verified"]) == ("core", "1", False)
    assert venv.python("import app.ext", before=fix["command"]) == ""
