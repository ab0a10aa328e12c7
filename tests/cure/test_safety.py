"""Until a cure is applied, nothing changes, however `fix` ends."""

import os
import pty
import shlex
import signal
import subprocess
import sys

import pytest

from installers import shell
from patients import files_of, wait_for


@pytest.fixture
def before(patient):
    patient.break_by_removed_name()
    return files_of(patient.prefix)


def test_with_nobody_to_ask_it_only_diagnoses(patient, before):
    reply = patient.fix("app", status=1)
    assert (reply["state"], reply["obstacle"], reply["tried"]) == ("not-cured", "not-allowed", [])
    assert "cannot import name 'old'" in reply["message"] and files_of(patient.prefix) == before


@pytest.mark.parametrize(("answers", "trials", "status"), [("n", 0, 1), ("yn", 1, 1), ("yy", 1, 0)])
def test_it_asks_before_it_tries_and_before_it_applies(patient, before, answers, trials, status):
    ours, theirs = pty.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode())
    process = patient.start("app", stdin=theirs, stderr=theirs)
    assert process.wait() == status
    asked = os.read(ours, 1 << 16).decode()
    assert (asked.count("[y/N]"), asked.count("Trial 1:")) == (len(answers), trials)
    assert (files_of(patient.prefix) == before) == bool(status)


def test_a_terminal_shows_the_cure_once(patient, before):
    ours, theirs = pty.openpty()
    os.write(ours, b"y\ny\n")
    assert patient.start("app", stdin=theirs, stdout=theirs, stderr=theirs).wait() == 0
    shown = os.read(ours, 1 << 16).decode()
    assert (shown.count("  Cure  "), shown.count("Cured: ")) == (1, 1)


@pytest.mark.parametrize("mode", ["hardlink", "copy", "symlink"])
def test_a_dry_run_gives_steps_that_work(patient, before, mode):
    patient.variables["UV_LINK_MODE"] = mode
    reply = patient.fix("--yes", "--dry-run", "app", status=1)
    assert reply["state"] == "cure-found" and files_of(patient.prefix) == before
    assert not (patient.prefix / ".symdb").exists()
    shell(" && ".join(map(shlex.join, reply["cure"]["steps"])), patient.folder, patient.variables)
    assert patient.works("import app")


@pytest.mark.parametrize(("option", "obstacle"), [("trials", "trial"), ("download", "download")])
def test_a_limit_ends_the_search_and_says_so(patient, option, obstacle):
    for version in range(1, 5):
        files = {"app/__init__.py": "raise KeyError", "app/data": str(version) * 1_100_000}
        patient.publish("app", f"1.{version}", files=files)
    patient.install("app==1.3")
    reply = patient.fix("--yes", f"--max-{option}", "1", "app", status=1)
    assert reply["obstacle"] == f"{obstacle}-limit" and len(reply["tried"]) == 1


def test_an_import_that_hangs_has_failed(patient):
    patient.publish("app", "1", "import time; time.sleep(600)")
    patient.publish("app", "2")
    patient.install("app==1")
    reply = patient.fix("--yes", "--time-limit", "3", "app")
    assert "did not end within 3 seconds" in reply["message"] and reply["state"] == "cured"


def test_an_index_that_cannot_be_reached_is_named_as_the_cause(patient, before, tmp_path):
    (tmp_path / "uv.toml").write_text('index-url = "http://127.0.0.1:1/simple"\n')
    patient.variables["UV_HTTP_RETRIES"] = "0"
    reply = patient.fix("--yes", "app", status=1)
    assert reply["obstacle"] == "unreachable" and len(reply["tried"]) == 1


def test_an_installer_that_always_fails_is_named_as_the_cause(patient, before):
    patient.variables["UV_PRERELEASE"] = "perhaps"
    summary = patient.fix("--yes", "app", status=1)["summary"]
    assert "the installer failed in every trial" in summary and "perhaps" in summary


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_during_a_trial(patient, number):
    mark = patient.folder / "started"
    patient.publish("app", "1", "raise KeyError")
    patient.publish("app", "2", f"import time; open({str(mark)!r}, 'w'); time.sleep(600)")
    patient.install("app==1")
    before = files_of(patient.prefix)
    process = patient.start("--yes", "app")
    wait_for(mark.exists, process)
    process.send_signal(number)
    assert process.wait() == -number
    assert files_of(patient.prefix) == before and not (patient.prefix / ".symdb").exists()


def test_a_cure_that_works_only_in_the_copy_is_taken_back(patient):
    patient.publish("app", "1", "raise KeyError")
    patient.publish("app", "2", "assert '.symdb' in __file__")
    patient.install("app==1")
    before = files_of(patient.prefix)
    reply = patient.fix("--yes", "app", status=1)
    assert (reply["state"], reply["obstacle"]) == ("not-cured", "rolled-back")
    assert files_of(patient.prefix) == before


def test_undo_does_not_lose_a_later_change(patient, before):
    patient.cure("app")
    patient.publish("later", "1")
    patient.install("later")
    assert "would lose that change" in patient.run("--undo", status=2).stderr
    assert patient.works("import app, later")


def test_a_full_disk(patient, before, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace, for a small disk")
    small = tmp_path / "small"
    small.mkdir()
    script = f"""mount -t tmpfs -o size=20m none {small}; cp -a "$0" {small}/env
        "$@" fix --yes app --env {small}/env || diff -r "$0" {small}/env"""
    command = ["unshare", "-rm", "bash", "-ec", script, patient.prefix, *patient.symdb.command]
    output = subprocess.check_output(command, env=patient.variables, text=True)
    assert "is nearly full" in " ".join(output.split())


def test_the_systems_python_is_not_changed(symdb, tmp_path):
    if not os.path.exists("/usr/bin/python3"):
        pytest.skip("needs a system Python")
    words = ("fix", "--dry-run", "--env", "/usr/bin/python3", "nowhere")
    reply = symdb.json(*words, status=1, cwd=tmp_path)
    assert (reply["obstacle"], reply["tried"]) == ("system-python", [])


def test_what_is_no_modules_name_is_not_run(symdb):
    result = symdb.run("fix", "--env", sys.executable, "os; print('ran')", status=2)
    assert "is no name as in" in result.stderr and not result.stdout
