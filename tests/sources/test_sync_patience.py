"""sync against servers that are down, slow or not what they seem, and its choices from the index."""

import json
import signal
import subprocess
import time

import pytest

from builders import conda, exporting, wheel
from faulty_server import faulty
from servers import write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")


def serve_wheels(tmp_path, folder, *releases):
    paths = [
        wheel(folder, name, version, {"x.so": exporting("f")}, metadata=metadata)
        for name, version, metadata in releases
    ]
    write_simple_index(tmp_path / "root", paths)
    return paths


def indexed(symdb):
    return [
        (one["package"], one["version"], one["yanked"]) for one in symdb.json("list")["artifacts"]
    ]


@pytest.mark.parametrize(
    "page", ["<h1>Down for maintenance</h1>", '<a href="/login">Sign in</a>', ""]
)
def test_a_page_that_is_no_listing_changes_nothing(page, symdb, folder, tmp_path):
    serve_wheels(tmp_path, folder, ("p", "1", ""))
    with faulty(tmp_path / "root") as server:
        command = ["sync", "p", "--index-url", f"{server.url}/simple"]
        symdb.run(*command)
        (tmp_path / "root/simple/p/index.html").write_text(page)
        symdb.run(*command, status=1)
    assert indexed(symdb) == [("p", "1", False)]


def test_it_stops_after_many_failures_in_a_row(symdb, tmp_path):
    with faulty(tmp_path, lambda request: (503, {})) as server:
        names = [f"p{number}" for number in range(500)]
        result = symdb.run("sync", *names, "--retries", "0", "--index-url", server.url, status=1)
    assert "failures in a row" in result.stderr and len(server.seen) < 50


def test_it_says_why_it_waits_and_stops_at_ctrl_c(symdb, tmp_path):
    with faulty(tmp_path, lambda request: (503, {"Retry_After": 280})) as server:
        command = [*symdb.command, "sync", "p", "--index-url", server.url]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert "pause of 280 s" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT


def test_a_server_that_drips_bytes_is_given_up(symdb, tmp_path):
    def drip(request):
        request.send_response(200)
        request.send_header("Content-Length", "100000")
        request.end_headers()
        while True:
            request.wfile.write(b" ")
            time.sleep(0.25)

    with faulty(tmp_path, drip) as server:
        server.handle_error = lambda *_: None
        result = symdb.run(
            "sync", "p", "--retries", "0", "--timeout", "2", "--index-url", server.url, status=1
        )
    assert "Timeout" in result.stderr


def test_indexed_refreshes_only_what_the_index_has(symdb, folder, tmp_path):
    first, *_ = serve_wheels(tmp_path, folder, ("p", "1", ""), ("p", "2", ""), ("q", "1", ""))
    symdb.index(first, wheel(folder, "private", "1", {}))
    with faulty(tmp_path / "root") as server:
        symdb.run("sync", "--indexed", "--index-url", f"{server.url}/simple")
    assert [one[:2] for one in indexed(symdb)] == [("p", "1"), ("p", "2"), ("private", "1")]


def test_the_dependants_of_a_wheel_are_those_that_the_index_knows(symdb, folder, tmp_path):
    needs = "Requires-Dist: p\n"
    paths = serve_wheels(
        tmp_path,
        folder,
        ("a", "1", needs),
        ("b", "1", ""),
        ("a", "2", needs),
        ("b", "2", ""),
        ("p", "1", ""),
    )
    symdb.index(*paths[:2])
    with faulty(tmp_path / "root") as server:
        symdb.run("sync", "p", "--dependants", "--index-url", f"{server.url}/simple")
    assert [one[:2] for one in indexed(symdb)] == [("a", "1"), ("a", "2"), ("b", "1"), ("p", "1")]


def test_a_channel_says_who_depends_on_a_package(symdb, tmp_path):
    records = {}
    for name, depends in {"p": [], "a": ["p >=1"], "b": ["pp"]}.items():
        path = conda(
            tmp_path / "channel/linux-64", name, "1", {"lib/x.so": exporting(name)}, depends=depends
        )
        records[path.name] = {"name": name, "version": "1", "build": "0", "depends": depends}
    (tmp_path / "channel/linux-64/repodata.json").write_text(
        json.dumps({"packages.conda": records})
    )
    with faulty(tmp_path) as server:
        result = symdb.run("sync", "p", "--dependants", "-c", f"{server.url}/channel")
    assert [one[0] for one in indexed(symdb)] == ["a", "p"]
    assert "[2/2]" in result.stderr
