"""A command behaves under `symdb run` as it does alone, and one that was not watched is no pass."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from builders import compiled
from installers import IMPORT, app_wheel, library_wheel

SHOW_FOLDER = 'dirname "$LD_DEBUG_OUTPUT"'


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def watching(symdb, *words):
    # A shell makes its background jobs ignore SIGINT, and their children inherit that.
    return ["env", "--default-signal", *symdb.command, "run", "--", *map(str, words)]


@pytest.mark.parametrize("output", ["pipe", "file", "terminal"])
def test_an_error_on_standard_output_is_read(symdb, tmp_path, output):
    """pytest prints it there, and this one leaves no mark in the loader's trace."""
    error = "numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88 from PyObject"
    (tmp_path / "test_it.py").write_text(f"raise ValueError({error!r})")
    command = watching(symdb, sys.executable, "-m", "pytest", "-q", "--tb=line", "test_it.py")
    outer, inner = pty.openpty()
    with open(tmp_path / "out", "w+") as file:
        stream = {"file": file, "terminal": inner, "pipe": subprocess.PIPE}[output]
        printed = subprocess.run(command, cwd=tmp_path, stdout=stream, text=True).stdout
    os.close(inner)
    if output == "terminal":
        printed = subprocess.run(["cat"], stdin=outer, capture_output=True, text=True).stdout
    os.close(outer)
    assert "numpy-abi" in (printed or (tmp_path / "out").read_text())


def test_each_stream_keeps_its_kind_and_two_into_one_keep_their_order(symdb, tmp_path):
    script = "test -f /dev/stdout; test -p /dev/stderr; echo out"
    with open(tmp_path / "out", "w") as file:
        subprocess.run(
            watching(symdb, "sh", "-ec", script), stdout=file, stderr=subprocess.PIPE, check=True
        )
    assert (tmp_path / "out").read_text() == "out\n"
    script = "for n in $(seq 200); do echo $n; echo $n >&2; done"
    lines = subprocess.check_output(
        watching(symdb, "sh", "-c", script), stderr=subprocess.STDOUT
    ).split()
    assert [int(line) for line in lines[:400]] == sorted([*range(1, 201)] * 2)


def test_a_job_that_outlives_the_command_gets_no_trace_in_its_output(symdb, tmp_path):
    job = f"until test -e go; do sleep 0.02; done; /bin/echo result; {SHOW_FOLDER} > folder"
    symdb.run(
        "run", "--", "sh", "-c", f"nohup sh -c '{job}' > result.csv 2> /dev/null &", cwd=tmp_path
    )
    (tmp_path / "go").touch()
    wait_until(lambda: (tmp_path / "folder").exists() and (tmp_path / "folder").read_text())
    assert (tmp_path / "result.csv").read_text() == "result\n"
    wait_until(lambda: not Path((tmp_path / "folder").read_text().strip()).parent.exists())


def test_a_job_that_outlives_the_command_can_still_write(symdb, tmp_path):
    script = "(until test -e go; do sleep 0.02; done; echo late >&2; touch alive) &"
    command = watching(symdb, "sh", "-c", script)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(30) == 0
        (tmp_path / "go").touch()
        assert process.stderr.read().endswith("late\n") and (tmp_path / "alive").exists()


@pytest.mark.skipif(os.getuid() != 0, reason="only root can start a process as another user")
def test_a_child_of_another_user_gets_no_trace_in_its_output(symdb):
    as_nobody = "umask 077; setpriv --reuid 65534 --regid 65534 --clear-groups /bin/echo result"
    assert symdb.text("run", "--", "sh", "-c", as_nobody) == "result\n"


def test_the_trace_needs_no_temporary_folder(venv, tmp_path):
    venv.install(library_wheel(venv.wheels, "core", "1"), app_wheel(venv.wheels, "1", "f"))
    swallowing = f"try: {IMPORT}\nexcept ImportError: pass"
    variables = venv.variables | {"TMPDIR": "/proc"}
    reply = venv.symdb.run(
        "run", "--json", "--", venv.prefix / "bin/python", "-c", swallowing, status=1, env=variables
    )
    assert json.loads(reply.stdout)["findings"][0]["symbols"] == ["f"]


def test_a_link_in_the_folder_of_the_trace_is_not_followed(symdb, tmp_path):
    thesis = tmp_path / "thesis"
    thesis.write_text("a line\n")
    script = f"ln -s {thesis} $({SHOW_FOLDER})/trace.1; sleep 0.2"
    assert "could not be watched" in symdb.run("run", "--", "sh", "-c", script, status=2).stderr
    assert thesis.read_text() == "a line\n"


def test_the_trace_of_processes_that_have_ended_takes_no_room(symdb):
    script = f"for n in $(seq 300); do /bin/true; done; sleep 1; du -sk $({SHOW_FOLDER})"
    assert int(symdb.text("run", "--", "sh", "-c", script).split()[0]) < 100


@pytest.mark.parametrize("how", ["static", "env -i", "child", "file size limit", "own trace"])
def test_a_command_that_could_not_be_watched_is_no_pass(symdb, tmp_path, how):
    static = tmp_path / "static"
    static.write_bytes(compiled("int main(void) { return 0; }", "-static"))
    static.chmod(0o755)
    start_child = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import time; time.sleep(1)'], env={})"
    words = {
        "static": [static],
        "env -i": ["env", "-i", sys.executable, "-c", ""],
        "child": [sys.executable, "-c", start_child],
    }
    before = {"file size limit": "ulimit -f 1;", "own trace": "export LD_DEBUG=statistics;"}
    command = [
        *symdb.command,
        "run",
        "--json",
        "--",
        *words.get(how, ["sh", "-c", "echo ${LD_DEBUG-none}"]),
    ]
    result = subprocess.run(
        ["sh", "-c", f'{before.get(how, "")} exec "$@"', "sh", *command],
        capture_output=True,
        text=True,
    )
    reply = json.loads(result.stdout)
    assert (result.returncode, reply["exit_status"], reply["error"]["code"]) == (
        2,
        0,
        "not-checked",
    )
    assert [item["kind"] for item in reply["unchecked"]] == ["trace"]
    assert "files,libs" not in result.stderr


def test_a_script_needs_no_first_line_that_names_its_shell(symdb, tmp_path):
    (tmp_path / "script").write_text('echo "$1"\n')
    (tmp_path / "script").chmod(0o755)
    assert symdb.text("run", "--", tmp_path / "script", "a b") == "a b\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_is_passed_on_and_leaves_no_trace_behind(symdb, number):
    command = watching(symdb, "sh", "-c", f"echo $$ $({SHOW_FOLDER}); exec sleep 60")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        child, folder = process.stdout.readline().split()
        process.send_signal(number)
        assert process.wait(30) == -number
    assert not os.path.exists(f"/proc/{child}") and not Path(folder).parent.exists()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(symdb, send):
    code = """if True:
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        for _ in range(10):
            print("ready", flush=True)
            signal.sigwait([signal.SIGTERM])
            assert not signal.sigtimedwait([signal.SIGTERM], 0.1)"""
    command = watching(symdb, sys.executable, "-c", code)
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        for _ in range(10):
            assert process.stdout.readline() == b"ready\n"
            send(process.pid, signal.SIGTERM)
        assert process.wait(30) == 0


def test_a_reader_that_leaves_ends_the_command_and_leaves_no_trace_behind(symdb):
    command = watching(symdb, "sh", "-c", f"{SHOW_FOLDER}; exec yes")
    folder = subprocess.check_output(
        ["sh", "-c", '"$@" | head -1', "sh", *command], text=True, timeout=30
    )
    assert folder.startswith("/") and not Path(folder.strip()).parent.exists()
