"""From where people are: a real Jupyter kernel, `python -m symdb`, and old Pythons."""

import contextlib
import json
import subprocess
import sysconfig

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from harness import BUILD, conda_environment
from installers import BASE_PYTHON


class Kernel:
    """It runs in the patient's environment, which is not activated."""

    def __init__(self, client):
        self.client = client

    def run(self, cell, *answers):
        printed, answers = [], list(answers)

        def answer(message):
            printed.append(message["content"]["prompt"])
            self.client.input(answers.pop(0))

        def show(message):
            printed.append(message["content"].get("text") or message["content"].get("ename", ""))

        self.client.execute_interactive(
            cell, allow_stdin=bool(answers), stdin_hook=answer, output_hook=show, timeout=120
        )
        assert not answers
        return " ".join("".join(printed).split())


@contextlib.contextmanager
def kernel_of(patient, folder):
    # The kernel finds IPython and symdb by itself, and no child of it does.
    extra = [sysconfig.get_path("purelib"), str(BUILD / "python")]
    (folder / "own_kernel.py").write_text(
        f"import sys; sys.path += {extra}\nfrom ipykernel import kernelapp\n"
        "kernelapp.launch_new_instance()"
    )
    argv = [str(patient.prefix / "bin/python"), "-m", "own_kernel", "-f", "{connection_file}"]
    (folder / "kernels/own").mkdir(parents=True, exist_ok=True)
    (folder / "kernels/own/kernel.json").write_text(
        json.dumps({"argv": argv, "language": "python"})
    )
    specs = KernelSpecManager(kernel_dirs=[str(folder / "kernels")])
    manager = KernelManager(kernel_name="own", kernel_spec_manager=specs)
    variables = patient.variables | {"PATH": f"{BUILD}:{patient.variables['PATH']}"}
    manager.start_kernel(env=variables, cwd=folder)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield Kernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_magic_cures_the_last_error(patient):
    patient.break_by_removed_name()
    with kernel_of(patient, patient.folder) as kernel:
        assert str(patient.prefix) in kernel.run("!symdb doctor")
        kernel.run("%load_ext symdb")
        assert kernel.run("x = 1\nimport app") == "ImportError"
        assert "No cure was tried" in kernel.run("%symdb") and not patient.works("import app")
        text = kernel.run("%symdb", "y", "y")
        assert "core 1.7 -> 1.2" in text and text.endswith("old packages in its memory.")
        assert patient.works("import app")
        kernel.run("%symdb --undo")
        assert kernel.run("from core import old") == "ImportError"
        assert "Cured" in kernel.run("%symdb --yes")


def test_python_m_symdb_means_that_interpreter(patient, tmp_path):
    patient.uv("venv", "-p", BASE_PYTHON, tmp_path / "active")
    variables = {"PYTHONPATH": str(BUILD / "python"), "VIRTUAL_ENV": str(tmp_path / "active")}
    command = [patient.prefix / "bin/python", "-m", "symdb", "doctor", "--json"]
    reply = subprocess.check_output(command, env=patient.variables | variables)
    assert json.loads(reply)["environment"]["prefix"] == str(patient.prefix)


def test_the_package_works_on_python_3_8():
    python = conda_environment("python-3.8", "python=3.8") / "bin/python"
    code = (
        "import symdb, symdb._notebook; print(symdb.Index('@builtin').history('crc32')['schema'])"
    )
    variables = {"PYTHONPATH": str(BUILD / "python"), "PYTHONDONTWRITEBYTECODE": "1"}
    assert subprocess.check_output([python, "-c", code], env=variables) == b"1\n"


def test_the_probe_works_on_python_3_6(symdb, tmp_path):
    prefix = conda_environment("python-3.6", "python=3.6")
    (tmp_path / "calendar.py").write_text("from email._parseaddr import nothing")
    words = ("fix", "--env", prefix, "--", "python", "-c", "from calendar import timegm")
    assert "/my_calendar.py" in symdb.text(*words, status=1, cwd=tmp_path)


def test_symdb_alone_shows_three_commands(symdb):
    lines = symdb.run(status=2).stderr.splitlines()
    commands = [line.split()[1] for line in lines if line.startswith("  symdb ")]
    assert commands == ["fix", "doctor", "explain"]
