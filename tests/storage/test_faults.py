"""Crashes, full disks, other processes and folders that are not ours."""

import fcntl
import json
import os
import pty
import random
import resource
import shlex
import signal
import subprocess
import time

import pytest

from builders import conda, exporting, wheel

COUNT = 24


@pytest.fixture(scope="module")
def slow_packages(tmp_path_factory):
    """Each has two libraries that export `f`, and takes a while to read."""
    folder = tmp_path_factory.mktemp("slow")
    noise = random.Random(0).randbytes(2_500_000)
    for n in range(COUNT):
        files = {"a.so": exporting("f", f"only_{n}"), "noise": noise, "b.so": exporting("f")}
        conda(folder, "p", f"1.{n}", files, extension=".tar.bz2")
    return folder


def start(symdb, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([*symdb.command, *map(str, arguments)], **options)


def whole_packages(symdb):
    """How many packages one query sees, after checking that each is whole."""
    reply = json.loads(start(symdb, "who-exports", "f", "--json", "--limit", "0").communicate()[0])
    assert reply["total"] == 2 * reply["searched"]["artifacts"]
    return reply["searched"]["artifacts"]


def finish(symdb, packages):
    before = whole_packages(symdb)
    symdb.run("verify")
    assert symdb.index(packages)["indexed"] == COUNT - before
    assert whole_packages(symdb) == COUNT
    assert len(list(symdb.db.glob("generation-*"))) == 1


def test_kill_9_during_commits_loses_nothing_that_was_published(symdb, folder):
    generator = random.Random(1)
    files = {"a.so": exporting("f"), "b.so": exporting("f", "g")}
    began = time.monotonic()
    symdb.index(wheel(folder, "p", "0", files))
    duration = time.monotonic() - began
    published = 1
    for n in range(1, 60):
        process = start(symdb, "index", wheel(folder, "p", str(n), files))
        time.sleep(generator.uniform(0, 1.5 * duration))
        process.kill()
        process.communicate()
        now = whole_packages(symdb)
        assert now in ((published + 1,) if process.returncode == 0 else (published, published + 1))
        published = now
    symdb.run("verify")
    assert symdb.index(folder)["indexed"] == 60 - published


def test_queries_see_whole_generations_and_a_kill_keeps_the_last(symdb, slow_packages, folder):
    symdb.index(folder)
    with start(symdb, "index", "-j", "1", slow_packages) as process:
        while (seen := whole_packages(symdb)) == 0:
            assert process.poll() is None or whole_packages(symdb) > 0
        process.kill()
    assert whole_packages(symdb) >= seen
    finish(symdb, slow_packages)


def test_ctrl_c_commits_what_was_read(symdb, slow_packages):
    with start(symdb, "index", "-j", "1", slow_packages) as process:
        assert process.stderr.readline().startswith(f"[1/{COUNT}] indexed ")
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate()[0]
    assert process.returncode == -signal.SIGINT
    assert 1 <= whole_packages(symdb) < COUNT
    finish(symdb, slow_packages)


def test_a_terminal_gets_a_progress_line(symdb, slow_packages):
    ours, theirs = pty.openpty()
    shown = b""
    environment = {**os.environ, "TERM": "xterm"}
    with start(symdb, "index", "-j", "1", slow_packages, stderr=theirs, env=environment) as process:
        os.close(theirs)
        while b"Indexing " not in shown:
            shown += os.read(ours, 1000)
        # The time left is first estimated after a second, by when a fast machine would be done.
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.1)
        process.send_signal(signal.SIGCONT)
        while b" left" not in shown:
            shown += os.read(ours, 1000)
        process.kill()
    os.close(ours)
    assert b"\rIndexing " in shown and b"B/s" in shown and b"\n" not in shown


def test_a_failed_write_leaves_the_index_as_it_was(symdb, folder):
    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    wheel(folder, "p", "2", {"a.so": exporting("f")})
    for limit in (0, 100, 1000):

        def restrict(limit=limit):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        assert "File too large" in symdb.run("index", folder, status=2, preexec_fn=restrict).stderr
        assert symdb.versions("f") == ["1"]
    symdb.index(folder)
    assert symdb.versions("f") == ["1", "2"]


def with_private_mounts(script):
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs permission to make a mount namespace")
    result = subprocess.run([*unshare, "bash", "-ec", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_a_full_disk_is_reported_and_a_rerun_finishes(symdb, folder):
    first, second = (wheel(folder, "p", v, {"a.so": exporting("f", f"g{v}")}) for v in "12")
    symdb.db.mkdir()
    run, db = shlex.join(symdb.command), symdb.db
    result = with_private_mounts(f"""
        mount -t tmpfs -o size=1m none {db}
        {run} index {first}
        cat /dev/zero > {db}/filler 2>/dev/null || true
        until {run} index {second}; do
          [ $? = 2 ]; {run} verify; {run} who-exports g1; {run} who-exports g2 && exit 1
          truncate -s -4096 {db}/filler
        done
        {run} who-exports g1 g2; {run} verify""")
    assert result.stderr.count("No space left on device") >= 3


def test_a_read_only_mount_answers(symdb, folder):
    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    run, db = shlex.join(symdb.command), symdb.db
    result = with_private_mounts(f"""
        mount --bind {db} {db}; mount -o remount,bind,ro {db}
        {run} who-exports f; {run} verify; {run} index {folder} || [ $? = 2 ]""")
    assert "exported by  1" in result.stdout
    assert "Read-only file system" in result.stderr


def test_a_second_writer_is_told_so_and_readers_go_on(symdb, folder):
    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    with open(symdb.db / "symdb.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another symdb process" in symdb.run("index", folder, status=2).stderr
        assert symdb.json("remove", "p", status=2)["error"]["code"] == "busy"
        assert symdb.versions("f") == ["1"]


def test_a_folder_that_is_no_index_is_never_written_into(symdb, folder):
    wheel(folder, "p", "1", {})
    assert symdb.json("list", status=2)["error"]["code"] == "no-index"
    symdb.run("remove", "p", status=2)
    symdb.run("index", folder / "missing", status=2)
    assert not symdb.db.exists()
    symdb.db.mkdir()
    (symdb.db / "thesis.tex").touch()
    for command in (["index", folder], ["remove", "p"], ["verify"], ["list"]):
        assert symdb.json(*command, status=2)["error"]["code"] == "not-an-index"
    assert os.listdir(symdb.db) == ["thesis.tex"]


def test_a_newer_format_is_refused_by_name(symdb, folder):
    symdb.index(wheel(folder, "p", "1", {}))
    head = symdb.db / "symdb.head"
    head.write_text(head.read_text().replace("format 3", "format 99"))
    for command in (["list"], ["index", folder]):
        assert "has format 99" in symdb.run(*command, status=2).stderr


@pytest.mark.parametrize("pattern", ["*/*.sst", "*/MANIFEST*", "*/CURRENT", "symdb.head"])
@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_verify_finds_damage_and_queries_never_answer_wrongly(symdb, folder, pattern, harm):
    for version in "12":
        symdb.index(wheel(folder, "p", version, {"a.so": exporting("f")}))
    path = sorted(symdb.db.glob(pattern))[-1]
    content = bytearray(path.read_bytes())
    content[min(len(content) - 3, 40)] ^= 1
    if harm == "delete":
        path.unlink()
    else:
        path.write_bytes(content if harm == "flip" else path.read_bytes()[:-9])
    assert "index the packages again" in symdb.text("verify", status=1)
    reply = json.loads(start(symdb, "who-exports", "f", "--json").communicate()[0])
    assert reply["error"]["code"] == "damaged" if "error" in reply else reply["total"] == 2


@pytest.mark.parametrize("harm", ["delete", "replace"])
def test_a_lookup_notices_that_an_older_run_is_gone(symdb, folder, harm):
    for version in "12":
        symdb.index(wheel(folder, "p", version, {"a.so": exporting("f")}))
    older, newer = sorted(symdb.db.glob("*/*.sst"))
    older.unlink()
    if harm == "replace":
        older.write_bytes(newer.read_bytes())
    assert "the index is damaged" in symdb.run("who-exports", "f", status=2).stderr


def test_a_lookup_needs_rocksdbs_manifest_or_the_run_list_but_not_both(symdb, folder):
    for version in "12":
        symdb.index(wheel(folder, "p", version, {"a.so": exporting("f")}))
    for pattern in ("*/MANIFEST*", "*/symdb.runs"):
        (path,) = symdb.db.glob(pattern)
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        assert symdb.versions("f") == ["1", "2"]
        path.write_bytes(content)


def test_indexing_goes_on_when_nobody_reads_its_progress(symdb, folder):
    for version in range(20):
        wheel(folder, "p", str(version), {"x.so": exporting("f")})
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*symdb.command, "index", folder], stdout=writer, stderr=writer)
    os.close(writer)
    assert len(symdb.versions("f")) == 20


def test_a_commit_takes_the_folders_permissions_and_not_the_umask(symdb, folder):
    symdb.db.mkdir()
    symdb.db.chmod(0o750)
    for version in "12":
        symdb.index(wheel(folder, "p", version, {"x.so": exporting("f")}), umask=0o077)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in symdb.db.rglob("*")}
    assert modes == {(True, 0o750), (False, 0o640)}
