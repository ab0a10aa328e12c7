"""Many builds of one package, and many packages with one name."""

import contextlib
import json
import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from builders import AARCH64, conda, edited, exporting, run, wheel
from harness import BUILD, Symdb
from served import serve


@pytest.fixture(scope="module")
def shaped(tmp_path_factory):
    symdb = Symdb(tmp_path_factory.mktemp("shaped"))
    run(BUILD / "symdb-shapes", symdb.db, 3000)
    return symdb


def test_a_roster_follows_additions_and_removals(symdb, folder):
    old, new = exporting("f"), exporting("f", "g")
    for version in range(70):
        wheel(
            folder,
            "p",
            f"1.{version}",
            {"x.so": new if version >= 9 else old},
            f"cp3{8 + version % 2}-none-linux_x86_64",
        )
    symdb.index(folder)
    assert symdb.versions("g", "--limit", "3") == ["1.9", "1.10", "1.11"]
    symdb.index(wheel(folder, "p", "1.9.1", {"x.so": new}))
    symdb.run("remove", "p==1.10")
    assert symdb.versions("g", "--limit", "3") == ["1.9", "1.9.1", "1.11"]
    reply = symdb.json("who-exports", "g", "--python", "3.8", "--limit", "1")
    assert (reply["total"], reply["absent"][0]["versions"]) == (
        29,
        ["1.0", "1.2", "1.4", "1.6", "1.8"],
    )
    symdb.run("verify")
    symdb.run("remove", *(f"p==1.{version}" for version in range(11, 69)))
    assert symdb.versions("g") == ["1.9", "1.9.1", "1.69"]
    symdb.run("verify")


def test_a_filter_finds_the_few_among_many_packages(symdb, folder):
    x86, arm = exporting("f"), exporting("f", compiler=AARCH64)
    for number in range(120):
        python = "cp39" if number % 25 == 3 else "cp311"
        content, arch = (arm, "aarch64") if number in (2, 53, 54, 119) else (x86, "x86_64")
        wheel(folder, f"p{number:03}", "1", {"x.so": content}, f"{python}-{python}-linux_{arch}")
    symdb.index(folder)

    def found(*flags):
        return [
            int(m["package"][1:])
            for m in json.loads(symdb.listing("who-exports", "f", *flags))["matches"]
        ]

    assert found("--arch", "aarch64") == [2, 53, 54, 119]
    assert found("--python", "3.9") == [3, 28, 53, 78, 103]
    assert found("--python", "3.9", "--arch", "aarch64", "--kind", "shared") == [53]
    assert len(found("--os", "linux")) == 120
    assert found("--os", "windows") == found("--kind", "static") == found("--python", "2.7") == []


def test_the_home_comes_first_and_its_copies_share_a_line(symdb, folder):
    content = exporting("pack")
    for name in "abcd":
        conda(folder, name, "1", {f"lib/lib{name}{name}.so": content})
    conda(folder, "zip", "1", {"lib/libzz.so.1": content})
    user = exporting("g", imports=["pack"])
    symdb.index(folder)
    assert "Also" not in symdb.text("who-exports", "pack")  # Nothing says which is the home.
    symdb.index(
        conda(
            folder,
            "user",
            "1",
            {"lib/libuser.so": edited(user, "patchelf", "--add-needed", "libzz.so.1")},
        )
    )
    for limit, copies in (("100", "a, b, c, d."), ("3", "a, b, c.")):
        lines = symdb.text("who-exports", "pack", "--limit", limit).splitlines()
        assert lines[2].startswith("  zip ") and lines[5].startswith(f"  Also exported by {copies}")
    assert [m["package"] for m in symdb.json("who-exports", "pack")["matches"]] == [*"abcd", "zip"]


def status_of(url):
    try:
        with urllib.request.urlopen(url, timeout=60) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


SLOW = "/api/v1/explain?text=undefined+symbol:+copied_open"


def test_a_slow_question_is_answered_unless_it_passes_the_limit(shaped):
    with serve(shaped, "--time-limit-ms", "50000") as url, ThreadPoolExecutor(4) as pool:
        assert {
            status for status, _ in pool.map(status_of, [f"{url}{SLOW}+{n}" for n in range(4)])
        } == {200}
        status, text = status_of(
            f"{url}/api/v1/compat?consumer=many-builds&provider=many-builds&python=3.9"
        )
        assert status == 422 and "140,000 cells" in text
    with serve(shaped, "--time-limit-ms", "1") as url:
        status, text = status_of(url + SLOW)
        assert status == 422 and "time limit" in text


def test_slow_clients_make_room_for_others(shaped):
    with serve(shaped) as url, contextlib.ExitStack() as stack:
        clients = []
        for _ in range(700):
            clients.append(
                stack.enter_context(socket.create_connection(("127.0.0.1", int(url.split(":")[2]))))
            )
            clients[-1].sendall(b"GET /healthz HTTP/1.1\r\n")
        assert urllib.request.urlopen(f"{url}/healthz", timeout=10).status == 200
        clients[0].settimeout(10)
        with contextlib.suppress(ConnectionResetError):
            assert clients[0].recv(1) == b""
