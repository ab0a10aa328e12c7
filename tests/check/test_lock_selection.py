"""`check` judges the packages that the lock's tool would install, and passes none that it did not see.

test_generated_projects.py holds that to the real tools on generated projects. Here are the formats and
the targets that those do not reach.
"""

import json
import os
import subprocess

import pytest

from builders import wheel
from faulty_server import faulty
from harness import BUILD
from installers import BASE_PYTHON, SUBDIR, VERSION, app_wheel, library_wheel, shell, user_variables
from servers import write_simple_index


def judged(symdb, path, *flags):
    command = [*symdb.command, "check", path, "--json", *flags]
    reply = json.loads(
        subprocess.run(
            command, capture_output=True, env={"HOME": str(path.parent), "PATH": "/usr/bin"}
        ).stdout
    )
    assert "locked" in reply, reply
    return sorted(f"{one['package']} {one['version']}" for one in reply["locked"])


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.fixture
def uv(tmp_path):
    wheels = [wheel(tmp_path / "wheels", "a", version, {}, "py3-none-any") for version in "12"]
    write_simple_index(tmp_path / "root", wheels)
    with faulty(tmp_path / "root") as server:
        variables = user_variables(tmp_path) | {
            "UV_DEFAULT_INDEX": f"{server.url}/simple",
            "UV_PYTHON": str(BASE_PYTHON),
        }
        yield lambda command: shell(f"uv {command}", tmp_path, variables)


def test_a_scripts_lock_with_a_fork(symdb, tmp_path, uv):
    needs = ["a<2; python_version < '3.12'", "a>=2; python_version >= '3.12'"]
    written(
        tmp_path,
        "job.py",
        f'# /// script\n# requires-python = ">=3.10"\n# dependencies = {json.dumps(needs)}\n# ///\n',
    )
    uv("lock --script job.py")
    assert judged(symdb, tmp_path / "job.py.lock", "--python", "3.11") == ["a 1"]
    assert judged(symdb, tmp_path / "job.py.lock", "--python", "3.12") == ["a 2"]


def test_a_lock_for_other_environments_is_refused(symdb, tmp_path, uv):
    manifest = '[project]\nname = "mine"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["a"]\n'
    written(
        tmp_path,
        "pyproject.toml",
        manifest + """[tool.uv]\nenvironments = ["sys_platform == 'darwin'"]\n""",
    )
    uv("lock")
    pylock = 'lock-version = "1.0"\nenvironments = ["sys_platform == \'darwin\'"]\n[[packages]]\nname = "a"\nversion = "1"\n'
    for path in (tmp_path / "uv.lock", written(tmp_path, "pylock.toml", pylock)):
        assert "only for `sys_platform == 'darwin'`" in symdb.run("check", path, status=2).stderr


def test_a_group_of_a_pylock_is_named_whole(symdb, tmp_path):
    text = (
        'lock-version = "1.0"\ndependency-groups = ["gpu", "no-gpu"]\ndefault-groups = ["no-gpu"]\n'
    )
    for group in ("gpu", "no-gpu"):
        text += f'[[packages]]\nname = "for-{group}"\nversion = "1"\nmarker = "\'{group}\' in dependency_groups"\n'
    assert judged(symdb, written(tmp_path, "pylock.toml", text)) == ["for-no-gpu 1"]


def test_a_lock_of_poetry_1(symdb, tmp_path):
    constraints = '[{ version = "<2", python = "<3.10" }, { version = ">=2", python = ">=3.10" }]'
    written(
        tmp_path,
        "pyproject.toml",
        f'[tool.poetry.dependencies]\npython = "~3.10"\na = {constraints}\n',
    )
    text = "".join(
        f'[[package]]\nname = "a"\nversion = "{version}"\noptional = false\npython-versions = "*"\nfiles = []\n'
        for version in "12"
    )
    lock = written(
        tmp_path,
        "poetry.lock",
        text + '[metadata]\nlock-version = "2.0"\npython-versions = "~3.10"\ncontent-hash = "0"\n',
    )
    assert judged(symdb, lock) == ["a 2"]
    assert "not for 3.11" in symdb.run("check", lock, "--python", "3.11", status=2).stderr


def test_two_platforms_of_one_subdir_are_not_merged(symdb, tmp_path):
    places = [f"http://127.0.0.1/c/{SUBDIR}/{name}-1-0.conda" for name in ("on-gpu", "on-cpu")]
    text = f"version: 7\nplatforms:\n- name: gpu\n  subdir: {SUBDIR}\n  virtual-packages:\n  - __cuda=12\n- name: cpu\n  subdir: {SUBDIR}\n"
    text += f"environments:\n  default:\n    packages:\n      gpu:\n      - conda: {places[0]}\n      cpu:\n      - conda: {places[1]}\n"
    text += "packages:\n" + "".join(f"- conda: {place}\n" for place in places)
    assert len(judged(symdb, written(tmp_path, "pixi.lock", text), "--python", VERSION)) == 1


CONDA_LOCK = f"""version: 1
metadata:
  content_hash:
    {SUBDIR}: '0'
  platforms: [{SUBDIR}, osx-arm64]
package:
- {{name: a, version: '1', manager: conda, platform: {SUBDIR}, url: 'http://127.0.0.1/c/{SUBDIR}/a-1-0.conda', category: main}}
- {{name: a, version: '2', manager: conda, platform: osx-arm64, url: 'http://127.0.0.1/c/osx-arm64/a-2-0.conda', category: main}}
- {{name: b, version: '2', manager: pip, platform: {SUBDIR}, url: 'http://127.0.0.1/b-2-py3-none-any.whl', category: main}}
"""
PIPFILE_LOCK = {
    "_meta": {"requires": {"python_version": "3.11"}},
    "default": {
        "a": {"version": "==1"},
        "B": {"version": "==2"},
        "c": {"version": "==3", "markers": "os_name == 'nt'"},
    },
    "develop": {"d": {"version": "==4"}},
}


@pytest.mark.parametrize(
    "text",
    [
        CONDA_LOCK,
        json.dumps(PIPFILE_LOCK, indent=4),
        "Package Version\n------- -------\na       1\nB       2\n",
        'List of packages in environment: "/x"\n\n  Name Version Build Channel\n──────\n  a 1 0 c\n  b 2 0 c\n',
        f'List of packages in environment: "/x"\n\nhttp://127.0.0.1/c/{SUBDIR}/a-1-0.conda\nhttp://127.0.0.1/c/noarch/b-2-0.conda\n',
        '[{"name": "a", "version": "1"}, {"name": "B", "version": "2"}]',
    ],
    ids=[
        "conda-lock.yml",
        "Pipfile.lock",
        "pip list",
        "micromamba list",
        "micromamba list --explicit",
        "pip list as JSON",
    ],
)
def test_other_ordinary_files_are_read(symdb, tmp_path, text):
    assert judged(symdb, written(tmp_path, "file", text), "--python", "3.11") == ["a 1", "b 2"]


@pytest.mark.parametrize(
    "text", ["# ours\n3.10\n", "3.10\n3.12\n", "cpython@3.10", "3.10.4 # ours\r\n", "\ufeff3.10"]
)
def test_the_python_is_the_one_that_the_project_pins(symdb, tmp_path, text):
    written(tmp_path, ".python-version", text)
    assert symdb.json("check", written(tmp_path, "list", "a==1"), status=2)["python"] == "3.10"


@pytest.mark.parametrize("flags", [[], ["--python", "3.14t"]])
def test_a_free_threaded_python_takes_its_own_wheels(symdb, tmp_path, flags):
    arch = os.uname().machine
    written(tmp_path, ".python-version", "3.10" if flags else "3.14t")
    lock = written(tmp_path, "list", "core==1")
    symdb.index(library_wheel(tmp_path, "core", "1", "f", tag=f"cp314-cp314-linux_{arch}"))
    symdb.run("check", lock, *flags, status=2)
    symdb.index(library_wheel(tmp_path, "core", "1", "f", tag=f"cp314-cp314t-linux_{arch}"))
    symdb.run("check", lock, *flags)


@pytest.mark.parametrize("way", ["-f", "PIP_EXTRA_INDEX_URL"])
def test_a_pin_takes_a_local_version_from_another_source(symdb, tmp_path, way):
    write_simple_index(
        tmp_path / "root/usual",
        [library_wheel(tmp_path / "a", "core", "1.0", "f"), app_wheel(tmp_path / "a", "1", "f")],
    )
    write_simple_index(tmp_path / "root/more", [library_wheel(tmp_path / "b", "core", "1.0+cu1")])
    symdb.index(tmp_path / "a")
    lock = written(tmp_path, "list", "-f b\n" * (way == "-f") + "app==1\ncore==1.0\n")
    with faulty(tmp_path / "root") as server:
        variables = user_variables(tmp_path) | {"PIP_INDEX_URL": f"{server.url}/usual/simple"}
        variables |= {} if way == "-f" else {way: f"{server.url}/more/simple"}
        assert "core-1.0+cu1" in shell("pip install --dry-run -r list", tmp_path, variables).stdout
        symdb.run("check", lock, status=2, env=variables)
        (finding,) = symdb.json("check", lock, "--fetch", status=1, env=variables)["findings"]
    assert finding["provider_package"]["version"] == "1.0+cu1"


def test_a_hash_of_another_kind_rules_nothing_out(symdb, tmp_path):
    symdb.index(library_wheel(tmp_path, "core", "1"), app_wheel(tmp_path, "1", "f"))
    text = "".join(f"{name}==1 --hash=sha512:{'0' * 128}\n" for name in ("app", "core"))
    assert symdb.json("check", written(tmp_path, "list", text), status=1)["findings"]


@pytest.fixture
def half_indexed(symdb, tmp_path):
    symdb.index(library_wheel(tmp_path, "core", "1", "f"), app_wheel(tmp_path, "1", "f"))
    return written(tmp_path, "requirements.txt", "# Ours.\napp==1\ncore==1\nunseen==3\n")


def test_a_package_that_was_not_looked_at_is_no_pass_until_it_is_accepted(
    symdb, tmp_path, half_indexed
):
    result = symdb.run("check", half_indexed, status=2)
    assert "no problems" not in result.stdout and "--allow-unchecked" in result.stderr
    assert symdb.json("check", half_indexed, status=2)["error"]["code"] == "not-checked"
    assert "error" not in symdb.json("check", half_indexed, "--allow-unchecked")
    baseline = ["--baseline", tmp_path / "accepted"]
    symdb.run("check", half_indexed, *baseline, "--update-baseline")
    symdb.run("check", half_indexed, *baseline, "--strict")
    half_indexed.write_text(f"{half_indexed.read_text()}another==1\n")
    assert "another could not" in symdb.run("check", half_indexed, *baseline, status=2).stderr


def test_a_version_that_the_source_lacks_is_no_pass(symdb, tmp_path, half_indexed):
    write_simple_index(tmp_path / "root", [library_wheel(tmp_path, "unseen", "2")])
    symdb.run("check", half_indexed, "--fetch", "--index-url", tmp_path / "root/simple", status=2)


def test_sarif_has_its_rules_and_each_result_on_its_packages_line(symdb, tmp_path, half_indexed):
    symdb.index(library_wheel(tmp_path, "core", "2"))
    half_indexed.write_text(half_indexed.read_text().replace("core==1", "core==2"))
    log = json.loads(symdb.text("check", half_indexed, "--format", "sarif", status=1))
    (run,) = log["runs"]
    lines = {
        one["ruleId"]: one["locations"][0]["physicalLocation"]["region"]["startLine"]
        for one in run["results"]
    }
    assert lines == {"provider-too-new": 3, "not-checked": 4} and log["$schema"].endswith(
        "2.1.0.json"
    )
    rules = run["tool"]["driver"]["rules"]
    assert {rule["id"] for rule in rules} == set(lines)
    assert all(
        rule[key]["text"]
        for rule in rules
        for key in ("shortDescription", "fullDescription", "help")
    )


@pytest.fixture
def fetching(tmp_path):
    write_simple_index(
        tmp_path / "root",
        [library_wheel(tmp_path, "core", "1", "f"), app_wheel(tmp_path, "1", "f")],
    )
    return [
        "check",
        written(tmp_path, "list", "app==1\ncore==1\n"),
        "--fetch",
        "--index-url",
        tmp_path / "root/simple",
    ]


def test_checks_that_share_an_index_wait_for_each_other(symdb, fetching):
    processes = [subprocess.Popen([*symdb.command, *fetching]) for _ in range(6)]
    assert [process.wait(60) for process in processes] == [0] * 6


def test_a_home_that_cannot_be_written_does_not_stop_a_fetch(tmp_path, fetching):
    (tmp_path / "temporary").mkdir()
    variables = {"HOME": "/proc/self", "PATH": "/usr/bin", "TMPDIR": str(tmp_path / "temporary")}
    subprocess.run([BUILD / "symdb", *fetching], env=variables, check=True)
    assert not any((tmp_path / "temporary").iterdir())


def test_syncing_what_a_missing_index_has_is_an_error(symdb, tmp_path):
    assert (
        symdb.json("sync", "--indexed", "--index-url", tmp_path, status=2)["error"]["code"]
        == "no-index"
    )
