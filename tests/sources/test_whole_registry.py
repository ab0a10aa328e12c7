"""`sync --all`: its order, its budgets, and how little a later run asks for."""

import hashlib
import json
import os
import random
import re
import subprocess
import time
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from symdb import cluster

from builders import conda, exporting, run, wheel
from faulty_server import faulty
from harness import BUILD, Symdb, conda_environment
from served import validate

pytestmark = pytest.mark.usefixtures("own_settings")
PLATFORM = "manylinux_2_28_x86_64"


class Registry:
    """The Simple API in JSON, with a serial for each project."""

    def __init__(self, root):
        self.root = root
        self.pages = {}

    def add(self, name, version, pythons=("cp311",), noise=0):
        page = self.pages.setdefault(name, {"meta": {"api-version": "1.1"}, "files": []})
        for python in pythons:
            files = {"x.so": exporting("f"), "noise": random.Random(1).randbytes(noise)}
            tag = f"{python.rstrip('t')}-{python}-{PLATFORM}"
            path = wheel(self.root / "simple" / name, name, version, files, tag)
            content = path.read_bytes()
            listed = {"filename": path.name, "url": path.name, "size": len(content)}
            page["files"].append(
                listed | {"hashes": {"sha256": hashlib.sha256(content).hexdigest()}}
            )
        self.announce(name)

    def announce(self, name):
        page = self.pages[name]
        page["meta"]["_last-serial"] = page["meta"].get("_last-serial", 0) + 1
        self.write_page(name)
        projects = [
            {"name": one, "_last-serial": its["meta"]["_last-serial"]}
            for one, its in self.pages.items()
        ]
        root = {"meta": {"api-version": "1.1"}, "projects": projects}
        (self.root / "simple/index.html").write_text(json.dumps(root))

    def write_page(self, name):
        (self.root / "simple" / name / "index.html").write_text(json.dumps(self.pages[name]))


@pytest.fixture
def registry(tmp_path):
    registry = Registry(tmp_path / "root")
    with faulty(registry.root, lambda request: registry.fault(request)) as server:
        registry.fault = lambda request: None
        registry.server = server
        registry.everything = ["--all", "--index-url", f"{server.url}/simple"]
        yield registry


def asked(server):
    paths = [path for _, path, _ in server.seen]
    server.seen.clear()
    return paths


def builds(symdb):
    artifacts = symdb.json("list", "--limit", "0")["artifacts"]
    return sorted(" ".join(one["artifact"].split("-")[i] for i in (0, 1, 3)) for one in artifacts)


def test_a_budget_of_bytes_goes_to_the_newest_release_of_each_project_first(symdb, registry):
    for name in "abc":
        for version in ("1", "2", "3rc1"):
            registry.add(name, version, ["cp310", "cp311", "cp312"], noise=300_000)
    night = ["sync", *registry.everything, "--max-download", "1"]
    assert symdb.json(*night, "--dry-run")["total"] == 3
    reply = validate("sync", symdb.json(*night))
    assert builds(symdb) == ["a 2 cp311", "b 2 cp311", "c 2 cp311"] and reply["left"] == 24
    assert "Left for the next run: 21 files" in symdb.text(*night)
    symdb.run(*night)
    assert {build.split()[2] for build in builds(symdb)} == {"cp311"}
    assert symdb.json("sync", *registry.everything)["left"] == 0 and len(builds(symdb)) == 27


def test_a_file_that_is_larger_than_the_budget_holds_nothing_up(symdb, registry):
    registry.add("large", "1", noise=1_100_000)
    registry.add("small", "1")
    registry.add("small", "2")
    assert symdb.json("sync", *registry.everything, "--max-download", "1")["left"] == 1
    assert builds(symdb) == ["small 1 cp311", "small 2 cp311"]


def test_no_download_starts_after_the_time_is_up(symdb, registry):
    for number in range(30):
        registry.add(f"p{number}", "1")
    registry.fault = lambda request: time.sleep(2 * request.path.endswith(".whl"))
    flags = ["--max-hours", str(1.5 / 3600), "--connections", "2", "-j", "1"]
    reply = symdb.json("sync", *registry.everything, *flags)
    assert reply["indexed"] <= 3 and reply["indexed"] + reply["left"] + reply["unlisted"] == 30
    for hours in ("0", "soon", "nan"):
        said = symdb.run("sync", *registry.everything, "--max-hours", hours, status=2).stderr
        assert "above 0" in said


def test_one_python_takes_the_middle_one_of_each_version(symdb, registry):
    registry.add("p", "1", ["cp38"])
    registry.add("p", "2", ["cp312", "cp313", "cp313t", "cp314", "cp314t"])
    symdb.run("sync", *registry.everything, "--one-python")
    assert builds(symdb) == ["p 1 cp38", "p 2 cp313"]


def test_a_later_run_asks_only_for_the_projects_whose_serial_changed(symdb, registry):
    for name in "abcd":
        registry.add(name, "1")
    symdb.run("sync", *registry.everything)
    registry.add("b", "2")
    registry.pages["c"]["files"][0]["yanked"] = True
    registry.announce("c")
    asked(registry.server)
    reply = symdb.json("sync", *registry.everything)
    new = f"/simple/b/b-2-cp311-cp311-{PLATFORM}.whl"
    assert sorted(asked(registry.server)) == ["/simple/", "/simple/b/", new, "/simple/c/"]
    assert (reply["indexed"], reply["updated"]) == (1, 1)
    symdb.run("remove", "a")
    assert symdb.json("sync", *registry.everything)["indexed"] == 1
    assert len(asked(registry.server)) == 2


@pytest.mark.parametrize("page", ["lagging", "log-in"])
def test_a_page_that_is_not_the_announced_one_is_asked_for_again(symdb, registry, page):
    registry.add("p", "1")
    old = (registry.root / "simple/p/index.html").read_text()
    registry.add("p", "2")
    (registry.root / "simple/p/index.html").write_text(old if page == "lagging" else "Log in")
    symdb.run("sync", *registry.everything, status=int(page == "log-in"))
    registry.write_page("p")
    symdb.run("sync", *registry.everything)
    assert builds(symdb) == ["p 1 cp311", "p 2 cp311"]


def test_a_requirements_hashes_choose_its_files(symdb, registry, tmp_path):
    registry.add("p", "1", ["cp311", "cp312"])
    sha256 = registry.pages["p"]["files"][1]["hashes"]["sha256"]
    (tmp_path / "pins").write_text(f"p==1 \\\n  --hash=sha256:{sha256}\n")
    symdb.run("sync", "-r", tmp_path / "pins", *registry.everything[1:])
    assert builds(symdb) == ["p 1 cp312"]


def test_a_cluster_takes_only_what_the_index_lacks(symdb, registry):
    for name in "abc":
        registry.add(name, "1", ["cp310", "cp311", "cp312"])
    options = {"n_workers": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**options) as local, Client(local) as client:

        def fill(*flags):
            arguments = [*registry.everything, *flags]
            return cluster.fill(client, symdb.db, arguments, program=symdb.command[0])

        assert fill("--one-python") == [] and len(builds(symdb)) == 3
        asked(registry.server)
        assert fill() == [] and len(builds(symdb)) == 9
        assert sum(path.endswith(".whl") for path in asked(registry.server)) == 6
        assert fill() == [] and asked(registry.server) == ["/simple/"]


def test_the_nightly_recipe_takes_a_registry_in_shards(registry, tmp_path):
    for number in range(8):
        registry.add(f"p{number}", "1")
    run("minisign", "-G", "-W", "-p", tmp_path / "key.pub", "-s", tmp_path / "key")
    script = Path(__file__).parents[2] / "examples/nightly.sh"
    recipe = [script, "--all", "index", "site", "key", *registry.everything[1:]]
    variables = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "SHARDS": "3"}
    run(*recipe, cwd=tmp_path, env=variables)
    registry.add("p0", "2")
    asked(registry.server)
    run(*recipe, cwd=tmp_path, env=variables)
    assert len(asked(registry.server)) == 3 + 2
    assert len(builds(Symdb(f"file://{tmp_path}/site"))) == 9
    registry.fault = lambda request: (404, {})
    assert subprocess.run(recipe, cwd=tmp_path, env=variables).returncode == 2


@pytest.fixture(scope="module")
def conda_index():
    return conda_environment("conda-index", "conda-index", "conda") / "bin/python"


@pytest.fixture
def channel(tmp_path, conda_index):
    def add(*packages):
        for name, version in packages:
            record = {"build_number": 0, "depends": ["base >=1"]}
            conda(tmp_path / "root/c/linux-64", name, version, {"x.so": exporting("f")}, **record)
        run(conda_index, "-m", "conda_index", "--write-shards", tmp_path / "root/c")

    add(("a", "1"), ("b", "1"), ("c", "1"))
    with faulty(tmp_path / "root") as server:
        server.add = add
        server.flags = ["--channel", f"{server.url}/c", "--os", "linux", "--arch", "x86_64"]
        yield server


def shards_among(paths):
    return [path for path in paths if re.search(r"/[0-9a-f]{64}\.msgpack\.zst", path)]


def test_only_the_shards_of_a_channel_that_changed_are_asked_for(symdb, channel):
    symdb.run("sync", "a", *channel.flags)
    paths = asked(channel)
    assert len(shards_among(paths)) == 1 and not any("repodata.json" in path for path in paths)
    assert symdb.json("sync", "--all", *channel.flags)["indexed"] == 2
    assert len(shards_among(asked(channel))) == 2
    channel.add(("b", "2"))
    assert symdb.json("sync", "--all", *channel.flags)["indexed"] == 1
    assert len(shards_among(asked(channel))) == 1
    assert symdb.json("show", "b==2")["artifacts"][0]["dependencies"] == ["base >=1"]


@pytest.mark.parametrize("fault", ["no shard", "no index", "wrong shard"])
def test_damaged_shards_lose_nothing_silently(symdb, channel, tmp_path, fault):
    subdir = tmp_path / "root/c/linux-64"
    shards = [path for path in subdir.rglob("*.msgpack.zst") if "repodata" not in path.name]
    if fault == "wrong shard":
        shards[0].write_bytes(shards[1].read_bytes())
        (failure,) = symdb.json("sync", "--all", *channel.flags, status=1)["failed"]
        assert "does not have its hash" in failure["cause"]
        return
    if fault == "no shard":
        shards[0].unlink()
    else:
        (subdir / "repodata_shards.msgpack.zst").write_text("<html>Log in</html>")
    assert symdb.json("sync", "--all", *channel.flags)["indexed"] == 3
