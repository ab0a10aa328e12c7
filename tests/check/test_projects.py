"""Each real installer breaks a project. Its fix is applied, and lasts through a fresh sync."""

import shutil

import pytest

from faulty_server import demand_login, faulty, with_login
from harness import need_micromamba
from installers import (
    BASE_PYTHON,
    MANIFEST,
    WHEEL_TOOLS,
    Channel,
    app_wheel,
    imports,
    installers,
    library_wheel,
    shell,
)
from projects import Project
from servers import write_simple_index


@pytest.fixture
def index(tmp_path):
    wheels = [
        library_wheel(tmp_path / "wheels", "core", version, *exports)
        for version, exports in [("6.5.0", ["f"]), ("6.6.1", ["f"]), ("6.7.0", []), ("6.8.0", [])]
    ]
    write_simple_index(tmp_path / "root", [*wheels, app_wheel(tmp_path / "wheels", "1", "f")])
    with faulty(tmp_path / "root") as server:
        yield f"{server.url}/simple"


@pytest.fixture
def channel(tmp_path):
    channel = Channel(tmp_path / "root/nested/label/one")
    for version, exports in [("6.5.0", ["f"]), ("6.6.1", ["f"]), ("6.7.0", []), ("6.8.0", [])]:
        channel.add_library("core", version, *exports)
    channel.add_app("1", "f")
    with faulty(tmp_path / "root") as server:
        channel.server, channel.url = server, f"{server.url}/nested/label/one"
        yield channel


@pytest.mark.parametrize("tool", WHEEL_TOOLS)
def test_a_project_of_wheels(tmp_path, index, tool):
    project = Project(tmp_path, installers())
    settings, install = WHEEL_TOOLS[tool]
    (project.folder / "pyproject.toml").write_text(MANIFEST + settings.format(index))
    project.run(install)
    locked = project.first_fix("check", f"{tool}.lock", "--fetch")
    reply = project.ask("doctor", "--fetch")
    prefix = tmp_path / reply["environment"]["prefix"]
    fix = reply["findings"][0]["fixes"][0]
    assert not imports(prefix) and locked["command"] == fix["command"]
    assert fix["verified"] and fix["resolves"] and fix["persist"] == f"{tool} add 'core<6.7'"

    # From another folder, the command names the project.
    shell(
        project.first_fix("doctor", project.folder, cwd=tmp_path)["command"]
        if tool != "poetry"
        else f"cd my*; {fix['command']}",
        tmp_path,
        project.variables,
    )
    assert imports(prefix)
    project.ask("check", f"{tool}.lock", "--strict", status=0)
    project.run(fix["persist"])
    shutil.rmtree(prefix)
    (project.folder / f"{tool}.lock").unlink()
    project.run(install)
    assert imports(prefix)


def test_a_requirements_file(tmp_path, index):
    project = Project(tmp_path)
    project.variables["PIP_INDEX_URL"] = index
    listing = project.folder / "requirements.txt"
    listing.write_text("app\n")
    install = f"{BASE_PYTHON} -m venv --clear --without-pip .venv; pip --python .venv install -r requirements.txt"
    project.run(install)
    fix = project.first_fix("doctor", "--fetch")
    project.run(fix["command"])
    assert imports(project.folder / ".venv")
    listing.write_text(f"app\n{fix['persist']}\n")
    project.run(install)
    assert imports(project.folder / ".venv")


@pytest.mark.parametrize("tool", ["conda", "mamba", "micromamba"])
def test_an_environment_file(tmp_path, channel, tool):
    project = Project(tmp_path, installers())
    channel.server.fault = demand_login
    (tmp_path / ".condarc").write_text(f"channels:\n  - {with_login(channel.url)}\n")
    listing, prefix = project.folder / "environment.yml", project.folder / "env"
    listing.write_text("dependencies:\n- app\n")
    install = f"{tool} env create -p ./env -f environment.yml"
    project.run(install)
    reply = project.ask("doctor", "env", "--fetch")
    fix = reply["findings"][0]["fixes"][0]
    assert not imports(prefix) and fix["resolves"] and "hush" not in str(reply)
    assert fix["command"].startswith(f"{tool} install") and " -c " not in fix["command"]
    project.run(fix["command"])
    assert imports(prefix)
    listing.write_text(f"{listing.read_text()}{fix['persist']}\n")
    shutil.rmtree(prefix)
    project.run(install)
    assert imports(prefix)


@pytest.mark.parametrize("login", [False, True])
@pytest.mark.parametrize("tool", ["conda", "micromamba"])
def test_a_conda_fix_against_a_requirement_runs(tmp_path, channel, tool, login):
    project = Project(tmp_path, installers())
    channel.add_app("2", "f", depends=["core >=6.7"])
    channel.server.fault = demand_login if login else channel.server.fault
    (tmp_path / ".condarc").write_text(
        f"channels: ['{with_login(channel.url) if login else channel.url}']\n"
    )
    project.run(f"{tool} create -p ./env app=2")
    project.ask("sync", "core", "--ecosystem", "conda", status=0)
    fix = project.first_fix("doctor", "env")
    assert fix["conflicts"] and fix["persist"] is None
    project.run(fix["command"])
    assert imports(project.folder / "env")


def test_a_pixi_project(tmp_path, channel):
    project = Project(tmp_path, installers())
    project.run(f"pixi init -c {channel.url}; pixi add app")
    prefix = project.folder / ".pixi/envs/default"
    # There is no conda here, and no setting names the channel.
    alone = {"PATH": "/usr/bin", "HOME": str(tmp_path)}
    reply = project.symdb.json("doctor", "--fetch", status=1, cwd=project.folder, env=alone)
    fix = reply["findings"][0]["fixes"][0]
    assert not imports(prefix) and fix["persist"] == "pixi add 'core<6.7'"
    assert project.first_fix("check", "pixi.lock", "--fetch")["command"] == fix["command"]
    project.run(fix["command"])
    assert imports(prefix)
    project.ask("check", "pixi.lock", "--strict", status=0)
    project.run(f"{fix['persist']}; rm -r .pixi pixi.lock; pixi install")
    assert imports(prefix)


def test_the_records_own_address_is_used_only_for_a_live_environment(tmp_path, channel):
    need_micromamba()
    project = Project(tmp_path)
    project.run(f"micromamba create -p ./env --no-rc -c {channel.url} app")
    project.ask("doctor", "env", "--report", "saved.gz")
    channel.server.seen.clear()
    reply = project.ask("doctor", "saved.gz", "--fetch")
    assert not channel.server.seen and "fetch" in [item["kind"] for item in reply["unchecked"]]
    fix = project.first_fix("doctor", "env", "--fetch")
    assert f"-c {channel.url} " in fix["command"] and fix["version"] == "6.6.1"
