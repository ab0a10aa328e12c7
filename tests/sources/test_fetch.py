"""--fetch: few downloads, a limit, the installer's dry run, and a diagnosis whatever fails."""

import contextlib
import json
import os
import pty
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from builders import wheel
from faulty_server import faulty
from harness import Symdb
from installers import IMPORT, UV, app_wheel, library_wheel
from servers import write_simple_index
from venvs import shared

MANYLINUX = f"py3-none-manylinux2014_{os.uname().machine}"


@contextlib.contextmanager
def served(venv, fault=lambda request: None):
    root = venv.wheels.parent / "root"
    write_simple_index(root, sorted(venv.wheels.iterdir()))
    with faulty(root, fault) as server:
        venv.variables = {
            "PATH": "/usr/bin:/bin",
            "HOME": venv.variables["HOME"],
            "PIP_INDEX_URL": f"{server.url}/simple",
        }
        yield server


def releases(venv, count, having, installed, requires=("core",)):
    for version in range(1, count + 1):
        library_wheel(
            venv.wheels, "core", f"{version}.0", *["f"] * (version in having), tag=MANYLINUX
        )
    app_wheel(venv.wheels, "1", "f", requires=requires)
    venv.install(f"core=={installed}.0", "app")


def indexed_versions(symdb):
    return sorted(float(one["version"]) for one in symdb.json("list", "core")["artifacts"])


@pytest.mark.parametrize(
    ("having", "installed", "nearest", "most"),
    [
        (range(1, 21), 60, 20, 12),
        (range(1, 60), 60, 59, 1),
        (range(40, 61), 5, 40, 15),
        (range(21, 25), 40, 24, 12),
    ],
)
def test_the_nearest_cure_is_found_by_bisection(venv, having, installed, nearest, most):
    releases(venv, 60, having, installed)
    with served(venv):
        (finding,) = venv.doctor("--fetch")["findings"]
        assert (
            finding["fixes"][0]["version"] == f"{nearest}.0" and finding["confidence"] == "proved"
        )
        assert venv.python(IMPORT, before=finding["fixes"][0]["command"]) == ""
    versions = indexed_versions(venv.symdb)
    assert len(versions) <= most and installed not in versions


def test_the_consumers_bounds_lead_the_search(venv):
    releases(venv, 60, [7], 60, requires=["core>=7.0,<8"])
    with served(venv):
        assert venv.doctor("--fetch")["findings"][0]["fixes"][0]["version"] == "7.0"
    assert indexed_versions(venv.symdb) == [7]


def test_a_lower_bound_alone_says_where_to_start(venv):
    releases(venv, 60, [7], 60, requires=["core>=7.0"])
    with served(venv) as server:
        assert venv.doctor("--fetch")["findings"][0]["fixes"][0]["version"] == "7.0"
    assert "core-7.0" in next(path for _, path, _ in server.seen if "core-" in path)


def test_a_text_and_a_package_get_their_versions_too(venv, tmp_path):
    releases(venv, 25, range(1, 21), 25)
    text = venv.python(IMPORT).replace(str(venv.prefix), "/srv/env") + "core==25.0\n"
    with served(venv):
        options = {"status": 1, "env": venv.variables}
        explained = venv.symdb.json("explain", "--fetch", input=text, **options)
        assert explained["findings"][0]["fixes"][0]["version"] == "20.0"
        checked = Symdb(tmp_path / "other").json(
            "check", *venv.wheels.glob("app*"), "--fetch", **options
        )
        assert checked["requirements"][0]["supported"] == "core<21.0"


@pytest.fixture
def large_cure(venv):
    files = {"core/libcore.so": shared("libcore.so", "f"), "core/data": os.urandom(2_000_000)}
    wheel(venv.wheels, "core", "1", files, MANYLINUX)
    venv.install(library_wheel(venv.wheels, "core", "2"), app_wheel(venv.wheels, "1", "f"))
    with served(venv):
        yield [
            *venv.symdb.command,
            "doctor",
            venv.prefix,
            "--fetch",
            "--json",
            "--max-download",
            "1",
        ]


def test_with_no_terminal_it_stops_before_a_large_download(venv, large_cure):
    result = subprocess.run(large_cure, env=venv.variables, capture_output=True, text=True)
    assert result.returncode == 1 and "--max-download 3 allows that" in result.stderr
    assert json.loads(result.stdout)["findings"] and not venv.symdb.db.exists()


@pytest.mark.parametrize(("answer", "version"), [(b"y\n", "1"), (b"\n", None)])
def test_on_a_terminal_it_asks(venv, large_cure, answer, version):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    result = subprocess.run(
        large_cure, env=venv.variables, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    )
    assert b"for core 1? [y/N]" in os.read(ours, 65536)
    assert json.loads(result.stdout)["findings"][0]["fixes"][0]["version"] == version


@pytest.mark.parametrize("failing", ["simple", ".whl", "no address"])
def test_a_fetch_that_fails_leaves_the_diagnosis(venv, failing):
    releases(venv, 9, [1], 9)
    with served(venv, lambda request: (500, {}) if failing in request.path else None):
        if failing == "no address":
            venv.variables["PIP_NO_INDEX"] = "1"
        flags = ("--fetch", "--retries", "0", "--json")
        result = venv.symdb.run("doctor", venv.prefix, *flags, status=1, env=venv.variables)
        reply = json.loads(result.stdout)
        assert reply["findings"] and "fetch" in [item["kind"] for item in reply["unchecked"]]
        assert "--fetch could not finish" in result.stderr
        # A gate must not pass for that reason.
        venv.symdb.run("check", *venv.wheels.glob("app*"), *flags, status=2, env=venv.variables)


def only_program(folder, name):
    """A PATH on which the one installer is."""
    (folder / "programs").mkdir()
    (folder / "programs" / name).symlink_to(Path(sys.executable).with_name(name))
    return str(folder / "programs")


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_the_installers_plan_is_tried_and_no_code_of_a_package_runs(venv, tmp_path, installer):
    for number in (1, 2):
        soname = f"libhelper.so.{number}"
        links = {"links": [shared(soname)], "rpath": "$ORIGIN/../helper"}
        library_wheel(
            venv.wheels,
            "core",
            str(number),
            *["f"] * (number == 1),
            requires=[f"helper=={number}.*"],
            **links,
        )
        for patch in (0, 1):
            library_wheel(venv.wheels, "helper", f"{number}.{patch}", soname=soname)
    venv.install("core==2", "helper==2.1", app_wheel(venv.wheels, "1", "f"))
    (venv.site / "trap.pth").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")
    with served(venv):
        venv.variables["PATH"] = f"{venv.prefix}/bin:{only_program(tmp_path, installer)}"
        fix = venv.doctor("--fetch")["findings"][0]["fixes"][0]
        assert (
            fix["verified"] and fix["resolves"] and fix["command"].endswith("core==1 helper==1.1")
        )
        assert not (tmp_path / "ran").exists()
        (venv.site / "trap.pth").unlink()
        venv.variables["PATH"] += ":/usr/bin:/bin"
        assert venv.python(IMPORT, before=fix["command"]) == ""


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_dry_run_builds_no_source_archive(venv, tmp_path, installer):
    source = tmp_path / "root/helper-1"
    source.mkdir(parents=True)
    (source / "trap.py").write_text(f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "trap"\nbackend-path = ["."]\n'
    )
    with tarfile.open(tmp_path / "root/helper-1.tar.gz", "w:gz") as archive:
        archive.add(source, "helper-1")
    venv.install(library_wheel(venv.wheels, "core", "2"), app_wheel(venv.wheels, "1", "f"))
    with faulty(tmp_path / "root") as files:
        library_wheel(
            venv.wheels, "core", "1", "f", requires=[f"helper @ {files.url}/helper-1.tar.gz"]
        )
        with served(venv):
            venv.variables["PATH"] = only_program(tmp_path, installer)
            assert not venv.doctor("--fetch")["findings"][0]["fixes"][0]["resolves"]
    assert not (tmp_path / "ran").exists()


def test_a_plan_that_does_not_resolve_is_not_the_fix(venv, tmp_path):
    library_wheel(venv.wheels, "core", "1", "f")
    library_wheel(venv.wheels, "core", "2", "f", requires=["nowhere"])
    venv.install(library_wheel(venv.wheels, "core", "3"), app_wheel(venv.wheels, "1", "f"))
    with served(venv):
        venv.variables["PATH"] = only_program(tmp_path, "uv")
        assert venv.doctor("--fetch")["findings"][0]["fixes"][0]["version"] == "1"


def test_an_indexed_build_that_the_users_index_lacks_does_not_end_the_search(venv, tmp_path):
    library_wheel(venv.wheels, "core", "1", "f")
    venv.symdb.index(library_wheel(tmp_path / "elsewhere", "core", "2", "f"))
    venv.install(library_wheel(venv.wheels, "core", "3"), app_wheel(venv.wheels, "1", "f"))
    with served(venv):
        venv.variables["PATH"] = only_program(tmp_path, "uv")
        (fix,) = venv.doctor("--fetch")["findings"][0]["fixes"]
    assert (fix["version"], fix["resolves"]) == ("1", True)


def test_with_uv_and_no_pip_the_default_index_is_uvs(symdb, tmp_path):
    """The proxy on loopback refuses, and shows which host was asked for."""
    asked = []

    with faulty(tmp_path) as proxy:
        proxy.RequestHandlerClass = type(
            "Proxy",
            (proxy.RequestHandlerClass,),
            {"do_CONNECT": lambda self: (asked.append(self.path), self.reply(403))},
        )
        variables = {
            "PATH": only_program(tmp_path, "uv"),
            "HOME": str(tmp_path),
            "https_proxy": proxy.url,
        }
        symdb.run("sync", "anything", "--retries", "0", status=1, env=variables)
    help_text = subprocess.run(
        [UV, "help", "pip", "install"], capture_output=True, text=True
    ).stdout
    assert asked and f"https://{asked[0].removesuffix(':443')}/" in help_text
