"""A fix in a project that has several sides changes the installed one, and all that is in its way."""

import json
import shutil

import pytest

from builders import wheel
from faulty_server import faulty
from installers import (
    BASE_PYTHON,
    SUBDIR,
    VERSION,
    Channel,
    app_wheel,
    imports,
    installers,
    library_wheel,
)
from projects import Project
from servers import write_simple_index

HEAD = f'[project]\nname = "mine"\nversion = "1"\nrequires-python = ">={VERSION}"\n'
SYNC = f"uv sync -p {BASE_PYTHON}"


@pytest.fixture
def url(tmp_path):
    """Each index has core 1.0, 1.5 and a broken 2.0, with its own local version."""
    for name, local in [("usual", ""), ("cpu", "+cpu"), ("gpu", "+gpu")]:
        folder = tmp_path / name
        wheels = [library_wheel(folder, "core", version + local, "f") for version in ("1.0", "1.5")]
        wheels += [library_wheel(folder, "core", f"2.0{local}"), app_wheel(folder, "1", "f")]
        wheels += [wheel(folder, one, "1", {}, "py3-none-any") for one in ("left", "right")]
        write_simple_index(tmp_path / "root" / name, wheels)
    with faulty(tmp_path / "root") as server:
        yield server.url


def uv_project(tmp_path, url, main, cpu, gpu, by_index=False):
    text = f"{HEAD}dependencies = {json.dumps(main)}\n"
    text += f"[project.optional-dependencies]\ncpu = {json.dumps(cpu)}\ngpu = {json.dumps(gpu)}\n"
    text += '[tool.uv]\nconflicts = [[{ extra = "cpu" }, { extra = "gpu" }]]\n'
    if by_index:
        text += (
            'sources.core = [{ index = "cpu", extra = "cpu" }, { index = "gpu", extra = "gpu" }]\n'
        )
    for name in ("cpu", "gpu", "usual"):
        role = "default" if name == "usual" else "explicit"
        text += f'[[tool.uv.index]]\nname = "{name}"\nurl = "{url}/{name}/simple"\n{role} = true\n'
    project = Project(tmp_path)
    (project.folder / "pyproject.toml").write_text(text)
    return project


def installed(project):
    return sorted(path.stem for path in project.folder.glob(".venv/lib/*/*/*.dist-info"))


@pytest.mark.parametrize(
    ("lists", "by_index", "expected"),
    [
        ((["app"], ["core>=2"], ["core>=2"]), True, ["app-1", "core-1.5+gpu"]),
        ((["app", "core>=2"], ["core"], ["core"]), True, ["app-1", "core-1.5+gpu"]),
        (([], ["app", "left"], ["app", "right"]), False, ["app-1", "core-1.5", "right-1"]),
        (([], ["app", "core==1.0"], ["app", "core==2.0"]), False, ["app-1", "core-1.5"]),
    ],
)
def test_of_two_conflicting_extras_the_installed_one_is_cured(
    tmp_path, url, lists, by_index, expected
):
    project = uv_project(tmp_path, url, *lists, by_index)
    project.run(f"{SYNC} --extra gpu")
    project.run(project.first_fix("doctor", "--fetch")["command"])
    assert installed(project) == expected
    shutil.rmtree(project.folder / ".venv")
    project.run(f"rm uv.lock; {SYNC} --extra gpu")
    assert installed(project) == expected and imports(project.folder / ".venv")


def test_a_drift_is_synced_with_the_installed_extra(tmp_path, url):
    project = uv_project(tmp_path, url, ["app"], ["core<2"], ["core<2"], by_index=True)
    project.run(
        f"{SYNC} --extra gpu; uv pip install --no-config --default-index {url}/gpu/simple core==2.0"
    )
    project.run(project.first_fix("doctor")["command"])
    assert installed(project) == ["app-1", "core-1.5+gpu"]


def test_a_lock_that_is_out_of_date_is_no_cure(tmp_path, url):
    project = uv_project(tmp_path, url, ["app", "core<2"], [], [])
    project.run(f"{SYNC}; sed -i 's/core<2/core>=2/' pyproject.toml; uv pip install core==2.0")
    project.run(project.first_fix("doctor", "--fetch")["command"])
    assert imports(project.folder / ".venv")


def test_an_override_of_pdms_gives_way(tmp_path, url):
    project = Project(tmp_path, installers())
    settings = '[tool.pdm]\ndistribution = false\nresolution.overrides.core = "2.0"\n'
    settings += f'[[tool.pdm.source]]\nname = "pypi"\nurl = "{url}/usual/simple"\n'
    (project.folder / "pyproject.toml").write_text(f'{HEAD}dependencies = ["app"]\n{settings}')
    project.run(f"uv venv -p {BASE_PYTHON}; pdm install")
    project.run(project.first_fix("doctor", "--fetch")["command"])
    assert imports(project.folder / ".venv")


@pytest.fixture
def channel(tmp_path):
    channel = Channel(tmp_path / "root/team")
    channel.add_library("core", "1", "f")
    channel.add_library("core", "2")
    channel.add_app("1", "f")
    with faulty(tmp_path / "root") as server:
        yield f"{server.url}/team"


def test_a_feature_of_another_pixi_environment_gives_way(tmp_path, channel):
    project = Project(tmp_path, installers())
    text = f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["{SUBDIR}"]\n[environments]\ndev = ["a"]\n'
    text += '[dependencies]\napp = "*"\ncore = ">=2"\n[feature.a.dependencies]\ncore = "2.*"\n'
    (project.folder / "pixi.toml").write_text(text)
    project.run("pixi install")
    project.run(project.first_fix("doctor", "--fetch")["command"])
    assert imports(project.folder / ".pixi/envs/default")


def test_a_pin_of_a_conda_environment_gives_way(tmp_path, channel):
    project = Project(tmp_path, installers())
    project.run(
        f"mamba create -p ./env -c {channel} --override-channels app; echo 'core 2.*' > env/conda-meta/pinned"
    )
    project.run(project.first_fix("doctor", "./env", "--fetch")["command"] + " --override-channels")
    assert imports(project.folder / "env")


def test_the_advice_names_the_included_file_that_has_the_pin(tmp_path, url):
    project = Project(tmp_path)
    (project.folder / "base.txt").write_text(f"-i {url}/usual/simple\ncore==2.0\n")
    (project.folder / "requirements.txt").write_text("-r base.txt\napp==1\n")
    text = project.symdb.text(
        "check", "requirements.txt", "--fetch", status=1, cwd=project.folder, env=project.variables
    )
    assert "put this in base.txt, in place of core==2.0" in text
