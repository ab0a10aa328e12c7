"""The Python package's child processes: under threads, fork, signals and a broken environment."""

import gc
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import symdb as package

from builders import library, run
from faulty_server import faulty
from harness import BUILD
from served import NEW, OLD


def sessions(parent):
    listing = subprocess.run(
        ["pgrep", "-P", str(parent), "-f", "symdb --session"], capture_output=True
    )
    return set(map(int, listing.stdout.split()))


def version_with(index, symbol):
    return index.who_exports(symbol)["matches"][0]["version"]


def test_each_thread_gets_its_own_answer_from_the_index_first_chosen(indexed, monkeypatch):  # noqa: F811
    monkeypatch.chdir(indexed.db.parent)
    index = package.Index(indexed.db.name)
    monkeypatch.chdir("/")
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda name: version_with(index, name), [OLD, NEW] * 200))
            == ["1", "2"] * 200
        )


def test_a_child_that_died_is_replaced_and_none_outlives_its_index(indexed):  # noqa: F811
    gc.collect()
    before = sessions(os.getpid())
    index = package.Index(indexed.db)
    (child,) = sessions(os.getpid()) - before
    os.kill(child, signal.SIGKILL)
    with pytest.raises(package.Error, match="without an answer"):
        index.who_exports(OLD)
    assert version_with(index, OLD) == "1"
    del index
    gc.collect()
    assert sessions(os.getpid()) == before


def test_both_sides_of_a_fork_can_ask(indexed):  # noqa: F811
    script = f"""if 1:
        import os, symdb
        index = symdb.Index({str(indexed.db)!r})
        child = os.fork()
        name, version = ({OLD!r}, "1") if child else ({NEW!r}, "2")
        for _ in range(200):
            assert index.who_exports(name)["matches"][0]["version"] == version
        if child:
            print(os.wait()[1], index.who_exports(name)["total"])"""
    result = run(sys.executable, "-W", "error", "-c", script, cwd=BUILD / "python")
    assert (result.stdout, result.stderr) == (b"0 1\n", b"")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_long_call_ends_with_its_caller(symdb, folder, own_settings, how):
    with faulty(folder, lambda request: time.sleep(4)) as server:
        script = f"import symdb; symdb.sync('p', index_url={server.url!r}, db={str(symdb.db)!r})"
        with subprocess.Popen(
            [sys.executable, "-c", script], cwd=BUILD / "python", stderr=subprocess.DEVNULL
        ) as caller:
            while not server.seen:
                assert caller.poll() is None
                time.sleep(0.01)
            (child,) = sessions(caller.pid)
            caller.send_signal(how)
        command_line = Path(f"/proc/{child}/cmdline")
        while subprocess.run(["grep", "-qs", "session", command_line]).returncode == 0:
            time.sleep(0.01)
        assert len(server.seen) == 1


def test_a_broken_library_on_the_search_path_does_not_reach_it(indexed, tmp_path, monkeypatch):  # noqa: F811
    (tmp_path / "libstdc++.so.6").write_bytes(library("int nothing;"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert version_with(package.Index(indexed.db), OLD) == "1"
