import base64
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pytest
from distributed import Client, LocalCluster
from symdb import cluster

from builders import conda, exporting, run, wheel
from faulty_server import faulty
from harness import Symdb, conda_environment, real_packages
from installed_pair import app, core
from servers import free_port, nginx, started, write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")
NOISE = random.Random(1).randbytes(3 << 20)


@pytest.fixture(scope="module")
def real():
    return {
        "wheels": real_packages("wheels", "torchtext-*", "pillow-*", "six-*", "numpy-*musllinux*"),
        "conda": real_packages("conda", "libffi-*", "libzlib-*", "krb5-1.19.1-*"),
        "conda-index": conda_environment("conda-index", "conda-index", "conda") / "bin/python",
    }


def locally(tmp_path, packages):
    symdb = Symdb(tmp_path / "local")
    symdb.index(*packages)
    return symdb.everything()


@pytest.fixture
def large(tmp_path, folder):
    """A wheel with bulky data, a library, and a bulky binary that is not named like one."""
    files = {
        "p/a.bin": NOISE,
        "p/x.so": exporting("f"),
        "p/tool": exporting("g") + NOISE,
        "p/b.bin": NOISE,
    }
    path = wheel(folder, "p", "1", files)
    write_simple_index(tmp_path / "root", [path])
    return path


def test_a_real_simple_index_gives_what_local_indexing_does(real, symdb, tmp_path, folder):
    for path in real["wheels"]:
        (folder / path.name).symlink_to(path)
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "pypiserver",
        "run",
        "-i",
        "127.0.0.1",
        "-p",
        port,
        "--disable-fallback",
        "--hash-algo",
        "sha256",
        folder,
    ]
    with started(command, port, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as url:
        assert symdb.json("sync", "--all", "--index-url", f"{url}/simple")["indexed"] == 4
        again = symdb.json("sync", "--all", "--index-url", f"{url}/simple")
    assert (again["indexed"], again["already_indexed"], again["received_bytes"] < 5000) == (
        0,
        4,
        True,
    )
    assert symdb.everything() == locally(tmp_path, real["wheels"])


def test_a_real_channel_gives_what_local_indexing_does(real, symdb, tmp_path):
    for path in real["conda"]:
        (tmp_path / "channel" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / "channel" / path.parent.name)
    run(real["conda-index"], "-m", "conda_index", "--zst", tmp_path / "channel")
    with nginx(tmp_path, tmp_path) as url:
        for _ in range(2):
            symdb.run("sync", "--all", "--channel", f"{url}/channel")
    assert symdb.everything() == locally(tmp_path, real["conda"])
    log = (tmp_path / "access.log").read_text()
    assert log.count('linux-64/repodata.json.zst HTTP/1.1" 304') == 1
    assert log.count("krb5") == 1


def test_ranges_skip_the_bulk_and_miss_no_binary(symdb, tmp_path, large):
    with nginx(tmp_path / "root", tmp_path) as url:
        reply = symdb.json("sync", "p", "--index-url", f"{url}/simple")
    assert reply["received_bytes"] < 0.45 * large.stat().st_size and reply["requests"] <= 8
    assert symdb.json("list")["artifacts"][0]["read_by_ranges"]
    assert symdb.everything() == locally(tmp_path, [large])


def at_first(fault, times=2):
    counts = Counter()

    def choose(request):
        counts[request.path] += 1
        return fault if counts[request.path] <= times else None

    return choose


@pytest.mark.parametrize(
    "fault",
    [
        lambda: lambda request: "no ranges",
        lambda: lambda request: (501, {}) if "Range" in request.headers else None,
        lambda: lambda request: "wrong range" if "Range" in request.headers else None,
        lambda: at_first((500, {})),
        lambda: at_first("cut", 3),
    ],
)
def test_a_server_that_stumbles_changes_nothing(symdb, tmp_path, large, fault):
    with faulty(tmp_path / "root", fault()) as server:
        symdb.run("sync", "p", "--index-url", f"{server.url}/simple")
    assert symdb.everything() == locally(tmp_path, [large])


def test_retry_after_is_waited_for(symdb, tmp_path, large):
    with faulty(
        tmp_path / "root", lambda r: (429, {"Retry_After": 2}) if len(r.server.seen) == 1 else None
    ) as server:
        symdb.run("sync", "p", "--index-url", f"{server.url}/simple")
    assert server.seen[1][0] - server.seen[0][0] >= 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("flip", "SHA-256"),
        ((500, {}), "HTTP 500"),
        ((404, {}), "does not have"),
        ((302, {"Location": "file:///nowhere"}), "no web address"),
    ],
)
def test_a_package_that_cannot_be_had_fails_and_is_taken_next_time(
    symdb, tmp_path, folder, fault, cause
):
    write_simple_index(
        tmp_path / "root", [wheel(folder, "p", v, {"x.so": exporting("f")}) for v in "12"]
    )
    with faulty(
        tmp_path / "root", lambda request: fault if "p-2" in request.path else None
    ) as server:
        flags = ("sync", "p", "--retries", "1", "--index-url", f"{server.url}/simple")
        (failure,) = symdb.json(*flags, status=1)["failed"]
        assert cause in failure["cause"] and symdb.versions("f") == ["1"]
        server.fault = lambda request: None
        assert symdb.json(*flags)["indexed"] == 1


def test_damage_within_a_range_fails_its_crc(symdb, tmp_path, folder):
    path = wheel(folder, "p", "1", {"x.so": exporting("f"), "a.bin": NOISE + NOISE[::-1]}, method=0)
    write_simple_index(tmp_path / "root", [path])
    with faulty(
        tmp_path / "root", lambda request: "flip" if ".whl" in request.path else None
    ) as server:
        (failure,) = symdb.json("sync", "p", "--index-url", f"{server.url}/simple", status=1)[
            "failed"
        ]
    assert "CRC" in failure["cause"]


def test_credentials_stay_with_their_host(symdb, tmp_path, large):
    with faulty(tmp_path / "root") as files:
        redirect = lambda r: (302, {"Location": files.url + r.path}) if ".whl" in r.path else None  # noqa: E731
        with faulty(tmp_path / "root", redirect) as index:
            url = index.url.replace("//", "//me:hush%40@") + "/simple"
            result = symdb.run("sync", "p", "absent", "--index-url", url, status=1)
    expected = "Basic " + base64.b64encode(b"me:hush@").decode()
    assert {headers.get("Authorization") for _, _, headers in index.seen} == {expected}
    assert {headers.get("Authorization") for _, _, headers in files.seen} == {None}
    assert "hush" not in result.stdout + result.stderr + symdb.text("show", "p", "--json")
    assert not list(tmp_path.glob("cache/symdb/*"))


def test_the_address_proxy_and_password_come_from_the_users_settings(
    symdb, tmp_path, large, monkeypatch
):
    monkeypatch.delenv("PIP_NO_INDEX")
    with faulty(tmp_path / "root") as proxy:
        (tmp_path / "pip.conf").write_text(
            f"[global]\nindex_url = http://127.0.0.1:1/simple\nproxy={proxy.url}\n"
        )
        (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password word\n")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        assert symdb.json("sync", "p")["indexed"] == 1
    assert (
        proxy.seen[0][1] == "http://127.0.0.1:1/simple/p/" and "Authorization" in proxy.seen[0][2]
    )


def test_filters_shards_and_a_dry_run(symdb, folder):
    tags = [
        "cp311-cp311-manylinux_2_17_aarch64",
        "cp310-cp310-linux_x86_64",
        "cp38-abi3-win_amd64",
        "cp311-cp311-linux_ppc64le",
    ]
    paths = [wheel(folder, "p", version, {}, tag) for version in ("1", "2", "10") for tag in tags]

    def listed(*flags):
        return [
            file["artifact"]
            for file in symdb.json("sync", "-n", "--find-links", folder, *flags)["files"]
        ]

    assert len(listed("p")) == 9 and len(listed("p>=2", "--python", "3.11")) == 4
    assert listed("p", "--newest", "1", "--os", "linux", "--arch", "arm64") == [paths[8].name]
    assert sorted(sum((listed("p", "--shard", f"{n}/3") for n in (1, 2, 3)), [])) == sorted(
        listed("p")
    )
    assert (
        symdb.json("sync", "-n", "--find-links", folder, "p==1", "--os", "windows")["total_bytes"]
        == paths[2].stat().st_size
    )
    assert not symdb.db.exists()


def test_a_json_listing_marks_what_is_yanked_and_doctor_does_not_offer_it(symdb, tmp_path, venv):
    wheels = [core(venv, "1", "f"), core(venv, "2", "f"), core(venv, "3")]
    venv.install(wheels[2], app(venv, "1", "f"))
    page = tmp_path / "simple/core/index.html"
    page.parent.mkdir(parents=True)
    with faulty(tmp_path) as server:
        for yanked in (False, "broken"):
            files = [
                {
                    "filename": w.name,
                    "url": f"/wheels/{w.name}",
                    "hashes": {},
                    "yanked": w == wheels[1] and yanked,
                }
                for w in wheels
            ]
            page.write_text(json.dumps({"meta": {"api-version": "1.1"}, "files": files}))
            reply = symdb.json("sync", "core", "--index-url", f"{server.url}/simple/")
        assert (reply["indexed"], reply["updated"]) == (0, 1)
    (fix,) = venv.doctor()["findings"][0]["fixes"]
    assert fix["version"] == "1" and f"--index-url {server.url}/simple/" in fix["command"]


def test_an_environment_file_and_patched_dependencies(symdb, tmp_path, folder):
    package = conda(tmp_path / "forge/linux-64", "c", "1.2", {}, depends=["old"])
    wheel(folder, "w", "1", {})
    record = {
        "name": "c",
        "version": "1.2",
        "build": "0",
        "depends": ["patched <2"],
        "sha256": None,
    }
    listing = tmp_path / "forge/linux-64/repodata.json"
    listing.write_text(json.dumps({"packages.conda": {package.name: record}}))
    (tmp_path / "forge/noarch").mkdir()
    (tmp_path / "forge/noarch/repodata.json").write_text("")
    text = f"name: x\nchannels: [forge]\ndependencies:\n  - c=1  # note\n  - pip:\n    - -f {folder}\n    - w\n"
    (tmp_path / "environment (1).txt").write_text(text.replace("\n", "\r\n"), encoding="utf-16")
    with faulty(tmp_path) as server:
        (tmp_path / ".condarc").write_text(f"channel_alias: {server.url}\n")
        assert symdb.json("sync", "-r", tmp_path / "environment (1).txt")["indexed"] == 2
        assert symdb.json("show", "c")["artifacts"][0]["dependencies"] == ["patched <2"]
        listing.write_text(json.dumps({"removed": [package.name]}))
        symdb.run("sync", "--all", "-c", "forge")
    assert symdb.json("list", "c")["artifacts"][0]["yanked"]


@pytest.mark.parametrize(
    "page", ["", "<html>", '{"files": []}', "{", '<a href="file:///x/p-1-py3-none-any.whl">']
)
def test_an_empty_or_bad_listing_is_reported(symdb, tmp_path, page):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/index.html").write_text(page)
    with faulty(tmp_path) as server:
        assert len(symdb.json("sync", "p", "--index-url", server.url, status=1)["failed"]) == 1


def test_a_cluster_that_loses_a_worker_gives_the_same_answers(real, symdb, tmp_path, monkeypatch):

    write_simple_index(
        tmp_path / "root",
        real["wheels"]
        + [wheel(tmp_path / "w", f"p{n}", "1", {"x.so": exporting(f"f{n}")}) for n in range(9)],
    )
    killed = []
    options = {
        "n_workers": 3,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with LocalCluster(**options) as local, Client(local) as client:

        def kill_a_busy_worker(request):
            if "numpy" in request.path and ".whl" in request.path and not killed:
                killed.append(
                    next(address for address, tasks in client.processing().items() if tasks)
                )
                (nanny,) = (n for n in local.workers.values() if n.worker_address == killed[0])
                os.kill(nanny.pid, signal.SIGKILL)

        with faulty(tmp_path / "root", kill_a_busy_worker) as server:
            arguments = ["--all", "--index-url", f"{server.url}/simple"]
            outcome = cluster.sync(client, arguments, shard_bytes=64, program=symdb.command[0])
    assert killed and outcome.failed == []
    (tmp_path / "snapshot").write_bytes(outcome.snapshot)
    symdb.run("merge", tmp_path / "snapshot")
    assert symdb.everything() == locally(tmp_path, list((tmp_path / "root/files").iterdir()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_requirements_file_is_decoded_and_not_cleaned(symdb, tmp_path, encoding):
    links = tmp_path / "Bob\N{RIGHT SINGLE QUOTATION MARK}s"
    wheel(links, "p", "1", {"x.so": exporting("f")})
    (tmp_path / "list.txt").write_text(f"--find-links {links}\np\n", encoding)
    assert symdb.json("sync", "-r", tmp_path / "list.txt")["indexed"] == 1
