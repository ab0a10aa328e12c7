"""A package is looked for only where its own tool would look, and a fix keeps it there.

The private index has a broken core 2.0 and a sound 1.0. The public one has a stranger's core 1.5.
test_generated_projects.py has the projects of each tool.
"""

import shutil

import pytest

from faulty_server import faulty
from harness import Symdb
from installers import BASE_PYTHON, SUBDIR, VERSION, Channel, app_wheel, imports, library_wheel
from projects import Project
from servers import write_simple_index

HEAD = f'[project]\nname = "mine"\nversion = "1"\nrequires-python = ">={VERSION}"\n'
VENV = f"uv venv -q -p {BASE_PYTHON}"


@pytest.fixture
def server(tmp_path):
    private = [
        library_wheel(tmp_path / "ours", "core", "1.0", "f"),
        library_wheel(tmp_path / "ours", "core", "2.0"),
    ]
    public = [
        library_wheel(tmp_path / "theirs", "core", "1.5", "f"),
        app_wheel(tmp_path / "theirs", "1", "f"),
    ]
    write_simple_index(tmp_path / "root/team", private)
    write_simple_index(tmp_path / "root/public", public)
    with faulty(tmp_path / "root") as server:
        server.private, server.public = f"{server.url}/team/simple", f"{server.url}/public/simple"
        yield server


def asked(server):
    return {path for _, path, _ in server.seen}


def versions_offered(reply):
    return [
        fix["version"]
        for finding in reply["findings"]
        for fix in finding["fixes"]
        if fix["package"] == "core"
    ]


def uv_project(tmp_path, server, more=""):
    project = Project(tmp_path)
    indexes = f'[[tool.uv.index]]\nname = "team"\nurl = "{server.private}"\n{more}'
    indexes += f'[[tool.uv.index]]\nurl = "{server.public}"\ndefault = true\n'
    (project.folder / "pyproject.toml").write_text(f'{HEAD}dependencies = ["app"]\n{indexes}')
    project.run(f"uv sync -p {BASE_PYTHON}")
    server.seen.clear()
    return project


@pytest.mark.parametrize("ignores", [False, True])
def test_like_uv_it_stops_at_an_index_that_refuses(tmp_path, server, ignores):
    project = uv_project(tmp_path, server, "ignore-error-codes = [403]\n" * ignores)
    (project.folder / "uv.lock").unlink()
    server.fault = lambda request: (403, {}) if "/team/" in request.path else None
    project.run("uv lock --no-cache --dry-run || true")
    by_uv = "/public/simple/app/" in asked(server)
    server.seen.clear()
    reply = project.ask("doctor", "--fetch")
    assert ("/public/simple/core/" in asked(server)) == by_uv == ignores
    assert versions_offered(reply) == []


@pytest.mark.parametrize("learned_from", ["the public index", "a file", "a published index"])
def test_an_indexed_namesake_is_never_a_tested_fix(tmp_path, server, learned_from):
    project = uv_project(tmp_path, server)
    if learned_from == "a file":
        project.symdb.index(tmp_path / "theirs")
    else:
        project.ask("sync", "core", "--index-url", server.public, status=0)
    if learned_from == "a published index":
        project.symdb.run("publish", tmp_path / "root/site")
        project.symdb = Symdb(f"{server.url}/site")
    fixes = project.ask("doctor")["findings"][0]["fixes"]
    assert not any(fix["verified"] or "public" in (fix["command"] or "") for fix in fixes)
    if learned_from != "a published index":
        assert versions_offered(project.ask("doctor", "--fetch")) == ["1.0"]


def test_among_pips_indexes_the_one_with_the_installed_version_counts(tmp_path, server):
    project = Project(tmp_path)
    project.variables |= {"PIP_INDEX_URL": server.public, "PIP_EXTRA_INDEX_URL": server.private}
    project.run(f"{BASE_PYTHON} -m venv .venv; .venv/bin/pip install app")
    project.ask("sync", "core==1.5", status=0)
    assert versions_offered(project.ask("doctor")) == []
    reply = project.ask("doctor", "--fetch")
    assert versions_offered(reply) == ["1.0"]
    project.run(reply["findings"][0]["fixes"][0]["command"])
    assert imports(project.folder / ".venv")


def test_an_index_that_lacks_the_installed_version_is_not_its_home(tmp_path, server):
    project = Project(tmp_path)
    project.variables["UV_DEFAULT_INDEX"] = server.public
    project.run(f"{VENV}; uv pip install app --index {server.private}")
    result = project.symdb.run(
        "doctor", "--fetch", status=1, cwd=project.folder, env=project.variables
    )
    assert "1.5" not in result.stdout and "--index-url names" in result.stderr
    project.run(project.first_fix("doctor", "--fetch", "--index-url", server.private)["command"])
    assert imports(project.folder / ".venv")


def test_the_index_of_a_requirements_file_is_in_the_command(tmp_path, server):
    project = Project(tmp_path)
    project.variables["PIP_INDEX_URL"] = server.public
    (project.folder / "requirements.txt").write_text(f"--index-url {server.private}\ncore\n")
    project.run(
        f"{BASE_PYTHON} -m venv .venv; .venv/bin/pip install -r requirements.txt app --find-links ../theirs/"
    )
    server.seen.clear()
    project.run(project.first_fix("doctor", "--fetch")["command"])
    assert imports(project.folder / ".venv") and "/public/simple/core/" not in asked(server)


def test_a_package_from_an_address_is_not_replaced_by_one_from_an_index(tmp_path, server):
    project = Project(tmp_path)
    project.variables["UV_DEFAULT_INDEX"] = server.public
    (wheel,) = (tmp_path / "ours").glob("core-2*")
    project.run(f"{VENV}; uv pip install app {server.url}/team/files/{wheel.name}")
    server.seen.clear()
    assert versions_offered(project.ask("doctor", "--fetch")) == []
    assert "/public/simple/core/" not in asked(server)


@pytest.mark.parametrize("way", ["published", "copied", "merged"])
def test_no_command_has_an_address_from_someone_elses_index(tmp_path, server, way):
    theirs = Symdb(tmp_path / "their index")
    theirs.run("sync", "core", "--index-url", server.public, env={"HOME": str(tmp_path)})
    project = Project(tmp_path)
    project.run(f"{VENV}; uv pip install --no-index ../ours/core-2* ../theirs/app*")
    if way == "published":
        theirs.run("publish", tmp_path / "root/site")
        project.symdb = Symdb(f"{server.url}/site")
    elif way == "copied":
        shutil.copytree(theirs.db, project.symdb.db)
    else:
        project.symdb.run("merge", theirs.db)
    fix = project.first_fix("doctor")
    assert fix["version"] == "1.5" and server.url not in (fix["command"] or "")


def test_a_lock_gets_the_token_of_the_condarc(tmp_path):
    project = Project(tmp_path)
    package = Channel(tmp_path / "root/team").add_library("core", "1", "f")
    with faulty(
        tmp_path / "root", lambda request: None if "/t/hush/" in request.path else (401, {})
    ) as server:
        (tmp_path / ".condarc").write_text(f"channels:\n- {server.url}/t/hush/team\n")
        (project.folder / "list").write_text(
            f"@EXPLICIT\n{server.url}/team/{SUBDIR}/{package.name}\n"
        )
        assert project.ask("sync", "-r", "list", status=0)["indexed"] == 1


@pytest.mark.parametrize("nodefaults", [False, True])
def test_an_environment_files_channels_come_before_those_of_the_condarc(tmp_path, nodefaults):
    project = Project(tmp_path)
    Channel(tmp_path / "root/one").add_library("core", "1", "f")
    Channel(tmp_path / "root/two").add_library("more", "1", "g")
    with faulty(tmp_path / "root") as server:
        (tmp_path / ".condarc").write_text(f"channels:\n- {server.url}/two\n")
        channels = f"- {server.url}/one\n" + "- nodefaults\n" * nodefaults
        (project.folder / "environment.yml").write_text(
            f"channels:\n{channels}dependencies:\n- core\n- more\n"
        )
        reply = project.ask("sync", "-r", "environment.yml", status=int(nodefaults))
    assert reply["indexed"] == 2 - nodefaults


@pytest.mark.parametrize("status", [400, 401, 406])
def test_a_channel_that_refuses_the_packed_listing_is_asked_for_the_plain_one(tmp_path, status):
    Channel(tmp_path / "root/team").add_library("core", "1", "f")
    with faulty(
        tmp_path / "root", lambda request: (status, {}) if request.path.endswith(".zst") else None
    ) as server:
        assert (
            Project(tmp_path).ask("sync", "core", "-c", f"{server.url}/team", status=0)["indexed"]
            == 1
        )


@pytest.fixture
def channels(tmp_path):
    """team has app, a sound core 1 and a broken 2. public has a stranger's sound 1.5 and 2."""
    team, public = Channel(tmp_path / "root/team"), Channel(tmp_path / "root/public")
    team.add_library("core", "1", "f")
    team.add_library("core", "2")
    team.add_app("1", "f")
    for version in ("1.5", "2"):
        public.add_library("core", version, "f")
    with faulty(tmp_path / "root") as server:
        yield f"{server.url}/team", f"{server.url}/public"


def test_a_file_with_no_hash_is_not_judged_by_another_channels_of_its_name(tmp_path, channels):
    project = Project(tmp_path)
    project.ask("sync", "core", "-c", channels[1], status=0)
    names = [f"python-{VERSION}.0", "pip-1", "app-1", "core-2"]
    (project.folder / "list").write_text(
        "@EXPLICIT\n" + "".join(f"{channels[0]}/{SUBDIR}/{name}-0.conda\n" for name in names)
    )
    assert versions_offered(project.ask("check", "list", "--fetch")) == ["1"]


def test_a_list_that_names_no_packages_channel_takes_it_from_the_first_that_has_the_build(
    tmp_path, channels
):
    project = Project(tmp_path)
    text = f"channels: [{channels[0]}, {channels[1]}]\ndependencies:\n- python={VERSION}.0=0\n- app=1=0\n- core=2=0\n"
    (project.folder / "environment.yml").write_text(text)
    assert versions_offered(project.ask("check", "environment.yml", "--fetch")) == ["1"]
