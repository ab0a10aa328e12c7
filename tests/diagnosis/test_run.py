"""symdb run: the command's own streams and signals, and what only running shows."""

import json
import os
import pty
import subprocess

import pytest

from installed_pair import IMPORT, app, core
from venvs import SUFFIX, module, shared


def run(venv, code, *flags, status=1, **options):
    words = ["run", *flags, "--", venv.prefix / "bin/python", "-c", code]
    return venv.symdb.run(*words, status=status, env=venv.variables, **options)


def findings(venv, code, status=1):
    return json.loads(run(venv, code, "--json", status=status).stdout)["findings"]


def test_input_output_words_and_variables_pass_through(venv):
    venv.variables["LD_LIBRARY_PATH"] = "/own"
    code = "[print(input(), __import__('os').environ['LD_LIBRARY_PATH']), __import__('sys').stderr.write('e')]"
    result = run(venv, code, status=0, input="given\n")
    assert (result.stdout, result.stderr[0]) == ("given /own\n", "e")
    result = run(venv, "print('out'); exit(7)", "--json")
    assert (json.loads(result.stdout)["exit_status"], result.stderr) == (7, "out\n")


def test_a_terminal_stays_a_terminal(venv):
    outer, inner = pty.openpty()
    command = [*venv.symdb.command, "run", "--", "sh", "-c", "test -t 2"]
    assert subprocess.run(command, stderr=inner).returncode == 0
    assert subprocess.run(command, capture_output=True).returncode == 1
    os.close(outer), os.close(inner)


def test_a_command_that_cannot_start_is_an_error(symdb):
    assert "no program absent-program" in symdb.run("run", "--", "absent-program", status=2).stderr
    assert "after --" in symdb.run("run", "python", "-c", "1", status=2).stderr


def test_a_swallowed_error_is_found_and_proved(venv):
    wheels = [core(venv, "1", "f"), core(venv, "2"), app(venv, "1", "f")]
    venv.symdb.index(*wheels)
    venv.install(*wheels[1:])
    for code in (IMPORT, f"try: {IMPORT}\nexcept ImportError: pass"):
        (finding,) = findings(venv, code)
        assert (finding["cause"], finding["confidence"]) == ("provider-too-new", "proved")
        assert finding["fixes"][0]["version"] == "1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (shared("x.so", links=[shared("libabsent.so")]), "missing-library"),
        (b"junk" * 99, "loader-refusal"),
    ],
    ids=["missing", "refused"],
)
def test_a_library_that_is_opened_by_a_computed_name_is_seen(venv, tmp_path, content, cause):
    (tmp_path / "x.so").write_bytes(content)
    code = f"import ctypes\ntry: ctypes.CDLL('{tmp_path}/x' + '.so')\nexcept OSError: pass"
    assert [one["cause"] for one in findings(venv, code)] == [cause]


def test_probes_and_second_tries_are_no_findings(venv, tmp_path):
    (tmp_path / "liba.so").write_bytes(shared("liba.so", "f"))
    (tmp_path / "libb.so").write_bytes(shared("libb.so", calls=["f"]))
    code = f"""if 1:
        import contextlib, ctypes
        for name in "libabsent.so", "{tmp_path}/libb.so":
            with contextlib.suppress(OSError): ctypes.CDLL(name)
        assert not hasattr(ctypes.CDLL("{tmp_path}/liba.so", ctypes.RTLD_GLOBAL), "absent")
        ctypes.CDLL("{tmp_path}/libb.so")"""
    assert findings(venv, code, status=0) == []


def opening(names):
    return f"""if 1:
        import contextlib, ctypes
        for name in {names}:
            with contextlib.suppress(OSError): ctypes.CDLL(name)"""


def test_many_probes_get_a_note_and_hide_no_failure(venv, tmp_path):
    (tmp_path / "x.so").write_bytes(shared("x.so", links=[shared("libabsent.so")]))
    code = opening(f"[f'libprobe{{n}}.so' for n in range(1001)] + ['{tmp_path}/x.so']")
    reply = json.loads(run(venv, code, "--json").stdout)
    assert [one["cause"] for one in reply["findings"]] == ["missing-library"]
    assert "after the first 1000" in " ".join(run(venv, code).stdout.split())


def test_swallowed_errors_past_the_limit_get_a_note(venv, tmp_path):
    paths = [tmp_path / f"libjunk{number}.so" for number in range(52)]
    for path in paths:
        path.write_bytes(b"junk" * 99)
    assert "first 50 of 52 errors" in run(venv, opening(list(map(str, paths)))).stdout


@pytest.mark.parametrize(("lines", "noted"), [(1000, False), (300_000, True)])
def test_error_output_past_the_limit_gets_a_note(venv, lines, noted):
    result = run(venv, f"import sys; sys.exit('progress\\n' * {lines})")
    assert result.stderr.count("progress") == lines
    assert ("before its last 1 MiB" in " ".join(result.stdout.split())) == noted


def test_a_variable_that_the_command_sets_counts(venv, tmp_path):
    (tmp_path / "libcore.so").write_bytes(shared("libcore.so"))
    venv.install(core(venv, "1", "f"), app(venv, "1", "f"))
    words = ["env", f"LD_LIBRARY_PATH={tmp_path}", venv.prefix / "bin/python", "-c", IMPORT]
    reply = json.loads(venv.symdb.text("run", "--json", "--", *words, status=1))
    assert reply["findings"][0]["cause"] == "shadowed"


@pytest.mark.parametrize(
    ("body", "reason"), [("raise(4);", "illegal-instruction"), ("raise(11);", "crash")]
)
def test_a_fatal_signal_names_the_library_that_was_starting(venv, body, reason):
    source = f"int raise(int); __attribute__((constructor)) static void start(void) {{ {body} }}"
    venv.install(venv.publish("app", "1", {f"app/ext{SUFFIX}": module("ext", source)}))
    (finding,) = findings(venv, IMPORT)
    assert (finding["consumer_package"], finding["facts"][0]["reason"]) == (
        {"name": "app", "version": "1"},
        reason,
    )


def test_a_broken_requirement_explains_an_exception_that_it_has_a_part_in(venv):
    files = {"app/__init__.py": "from core import gone"}
    venv.install(core(venv, "3"), venv.publish("app", "1", files, ["core<3"]))
    (finding,) = findings(venv, "import app")
    assert (finding["cause"], finding["provider_package"]["version"]) == ("provider-too-new", "3")
    explained = venv.symdb.json("explain", input=venv.python("import app"), status=1)
    assert explained["findings"][0]["cause"] == "provider-too-new"
    assert findings(venv, "1 / 0") == []


def test_the_provider_may_be_named_only_by_an_earlier_exception_of_the_chain(venv):
    code = (
        "try: raise ImportError('Upgrade core')\nexcept ImportError: raise ImportError('Not built')"
    )
    venv.install(core(venv, "1"), venv.publish("app", "1", {"app/__init__.py": code}, ["core>=2"]))
    assert [finding["cause"] for finding in findings(venv, "import app")] == ["provider-too-old"]
