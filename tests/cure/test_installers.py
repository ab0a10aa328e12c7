"""Each real installer's environment is cured, put back, and put back after a kill."""

import shutil
import subprocess
import time

import pytest

from faulty_server import faulty
from installers import (
    BASE_PYTHON,
    MANIFEST,
    SITE,
    WHEEL_TOOLS,
    Channel,
    app_wheel,
    imports,
    installers,
    library_wheel,
)
from patients import files_of, wait_for
from projects import Project
from servers import write_simple_index

RELEASES = [("6.5.0", ["f"]), ("6.6.1", ["f"]), ("6.7.0", [])]


def install_wheels(project, tool, url):
    """Gives the command that makes the environment from the project's files."""
    wheels = project.home / "wheels"
    cores = [library_wheel(wheels, "core", version, *exports) for version, exports in RELEASES]
    write_simple_index(project.home / "root", [*cores, app_wheel(wheels, "1", "f")])
    if tool == "pip":
        project.variables["PIP_INDEX_URL"] = f"{url}/simple"
        (project.folder / "requirements.txt").write_text("app\n")
        return f"{BASE_PYTHON} -m venv .venv; .venv/bin/pip install -r requirements.txt"
    project.variables["POETRY_VIRTUALENVS_IN_PROJECT"] = "true"
    settings, install = WHEEL_TOOLS[tool]
    (project.folder / "pyproject.toml").write_text(MANIFEST + settings.format(f"{url}/simple"))
    return install


def install_conda(project, tool, url):
    channel = Channel(project.home / "root/one")
    for version, exports in RELEASES:
        channel.add_library("core", version, *exports)
    channel.add_app("1", "f")
    if tool == "pixi":
        project.run(f"pixi init -c {url}/one; pixi add --no-install app")
        return "pixi install"
    (project.home / ".condarc").write_text(f"channels: ['{url}/one']\n")
    (project.folder / "environment.yml").write_text("dependencies:\n- app\n")
    return f"{tool} env create -p ./env -f environment.yml"


def undo_once_the_installer_has_ended(project, prefix):
    command = [*project.symdb.command, "fix", "--undo", "--env", prefix]
    while True:
        result = subprocess.run(command, env=project.variables, capture_output=True, text=True)
        if "is at work" not in result.stderr:
            return result
        time.sleep(0.05)


def kill_when(condition, project, prefix):
    command = [*project.symdb.command, "fix", "--yes", "--env", prefix, "app._app"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=project.variables, cwd=project.folder, **pipes) as process:
        wait_for(condition, process)
        process.kill()
    return undo_once_the_installer_has_ended(project, prefix)


@pytest.mark.parametrize("tool", ["pip", "uv", "poetry", "pdm", "conda", "micromamba", "pixi"])
def test_cure_undo_and_kill(tmp_path, tool):
    project = Project(tmp_path, installers())
    is_conda = tool in ("conda", "micromamba", "pixi")
    place = {"pixi": ".pixi/envs/default"}.get(tool, "env" if is_conda else ".venv")
    prefix = project.folder / place
    (tmp_path / "root").mkdir()
    with faulty(tmp_path / "root") as server:
        install = (install_conda if is_conda else install_wheels)(project, tool, server.url)
        project.run(install)
        if is_conda:  # The channel's Python does not know its own prefix.
            project.variables["PYTHONPATH"] = str(prefix / SITE)
        assert not imports(prefix)
        before = files_of(project.folder)

        undone = kill_when((prefix / ".symdb/trial/prefix").exists, project, prefix)
        assert "no fix to undo" in undone.stderr and not (prefix / ".symdb").exists()
        assert files_of(project.folder) == before

        # The old package's record is gone once the installer is half way.
        (record,) = [*prefix.glob("conda-meta/core-*"), *prefix.glob(f"{SITE}/core-*")]
        assert kill_when(lambda: not record.exists(), project, prefix).returncode == 0
        assert files_of(project.folder) == before

        reply = project.ask("fix", "--yes", "--env", prefix, "app._app", status=0)
        (change,) = reply["cure"]["changes"]
        assert (change["package"], change["to"]) == ("core", "6.6.1") and imports(prefix)
        cured = files_of(project.folder)
        project.ask("fix", "--undo", "--env", prefix, status=0)
        assert files_of(project.folder) == before and not imports(prefix)

        # What it has recorded lasts through a fresh install.
        shutil.rmtree(prefix)
        for path in project.folder.glob("*.lock"):
            path.unlink()
        recorded = project.folder / reply["cure"]["recorded_in"]
        recorded.write_bytes(cured[recorded])
        project.run(install)
        assert imports(prefix)
