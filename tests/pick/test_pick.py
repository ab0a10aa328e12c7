"""pick chooses by the binaries, with each real resolver and with none."""

import json
import sys
from urllib.parse import urlencode

import pytest
import symdb as package

from builders import wheel
from installers import BASE_PYTHON, UV, VERSION, shell, user_variables
from served import fetch, serve, validate
from venvs import SUFFIX, TAG, module, shared

# The functions of each release of core, and the one that each consumer calls.
CORE = {"1.0": ["a"], "2.0": ["a", "b"], "3.0": ["b", "c"], "4.0": ["c", "d"]}
CONSUMERS = {
    "left": {"1.0": "a", "2.0": "b"},
    "right": {"1.0": "a", "2.0": "c", "3.0": "d"},
    "old": {"1.0": "a"},
    "new": {"1.0": "d"},
}


class Shop:
    """A folder of wheels, and a user who has uv and no other source."""

    def __init__(self, home, symdb):
        self.home, self.symdb, self.wheels = home, symdb, home / "wheels"
        for version, names in CORE.items():
            library = shared("libcore.so", *(f"core_{name}" for name in names))
            self.publish("core", version, {"core/libcore.so": library})
        for name, releases in CONSUMERS.items():
            for version, function in releases.items():
                self.publish_consumer(name, version, function)
        self.variables = user_variables(home) | {
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.wheels),
            "UV_FIND_LINKS": str(self.wheels),
        }

    def publish(self, name, version, files, requires=(), tag=TAG, start=""):
        metadata = "".join(f"Requires-Dist: {line}\n" for line in requires)
        files = {f"{name}/__init__.py": start} | files
        return wheel(self.wheels, name, version, files, tag, metadata)

    def publish_consumer(self, name, version, function, requires=("core",)):
        extension = module(
            "_ext",
            calls=[f"core_{function}"],
            links=[shared("libcore.so")],
            rpath="$ORIGIN/../core",
            flags=["-Wl,-z,now"],
        )
        files = {f"{name}/_ext{SUFFIX}": extension}
        return self.publish(name, version, files, requires, start="from . import _ext")

    def run(self, *words, status=0):
        words = ("pick", *words, "--find-links", self.wheels)
        return self.symdb.run(*words, status=status, env=self.variables, cwd=self.home)

    def pick(self, *words, status=0):
        return validate("pick", json.loads(self.run(*words, "--json", status=status).stdout))

    def install(self, *requirements):
        prefix = self.home / "env"
        commands = f"{UV} venv -q --clear -p {BASE_PYTHON} env; "
        commands += f"{UV} pip install -q --no-index -p env {' '.join(requirements)}"
        shell(commands, self.home, self.variables | user_variables(self.home))
        return prefix

    def imports(self, *names):
        command = f"env/bin/python -c 'import {', '.join(names)}'"
        return shell(command, self.home, self.variables, check=False).returncode == 0


def pins(reply):
    return {pin["package"]: pin["version"] for pin in reply["pins"]}


@pytest.fixture
def empty_shop(tmp_path, symdb):
    return Shop(tmp_path, symdb)


@pytest.fixture
def shop(empty_shop):
    empty_shop.symdb.index(empty_shop.wheels)
    return empty_shop


@pytest.fixture(params=["uv", "pip", None])
def resolver(request, shop, tmp_path):
    """Leaves on PATH only that one, and a Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("python3", f"python{VERSION}"):
        (folder / name).symlink_to(BASE_PYTHON)
    if request.param == "uv":
        (folder / "uv").symlink_to(UV)
    answer = f'exec {sys.executable} -m pip "$@"' if request.param == "pip" else "echo pip 23.0"
    (folder / "pip").write_text(f"#!/bin/sh\n{answer}\n")
    (folder / "pip").chmod(0o755)
    shop.variables["PATH"] = str(folder)
    return request.param


def test_it_takes_the_newest_set_that_loads(shop, resolver):
    reply = shop.pick("core", "left", "right")
    assert pins(reply) == {"core": "3.0", "left": "2.0", "right": "2.0"}
    assert reply["resolver"] == resolver
    assert ("not-resolved" in [item["kind"] for item in reply["unchecked"]]) == (resolver is None)
    reasons = {(one["package"], one["version"]): one["finding"] for one in reply["rejected"]}
    assert {key: (one["cause"], one["symbols"]) for key, one in reasons.items()} == {
        ("core", "4.0"): ("provider-too-new", ["core_b"]),
        ("right", "3.0"): ("provider-too-old", ["core_d"]),
    }


def test_the_pins_import_where_the_resolvers_own_choice_does_not(shop):
    shop.install("core", "left", "right")
    assert not shop.imports("left", "right")
    result = shop.run("left", "right")
    assert result.stdout == "left==2.0\nright==2.0\ncore==3.0\n"
    assert "core 4.0: left 2.0 needs core_b, which it lacks." in result.stderr
    shop.install(*result.stdout.split())
    assert shop.imports("left", "right")


def test_a_pin_moves_the_other_side(shop, resolver):
    assert pins(shop.pick("core==1.0", "left", "right")) == dict.fromkeys(
        ["core", "left", "right"], "1.0"
    )


def test_it_names_the_two_packages_that_cannot_meet(shop, resolver):
    reply = shop.pick("old", "new", "left", status=1)
    assert (reply["pins"], sorted(reply["conflict"]["packages"])) == ([], ["new", "old"])
    result = shop.run("old", "core==4.0", status=1)
    assert result.stdout == "" and "old and core cannot meet" in result.stderr


def test_a_declared_requirement_is_a_reason_too(shop, resolver):
    shop.symdb.index(shop.publish_consumer("strict", "1.0", "b", ["core<3"]))
    (one, other) = shop.pick("core", "strict")["rejected"]
    assert (one["version"], other["version"]) == ("4.0", "3.0")
    assert one["finding"]["summary"] == "strict 1.0 requires core<3."
    conflict = shop.pick("core>=3", "strict", status=1)["conflict"]
    assert conflict["packages"] == ["strict", "core"]


def test_a_release_that_is_not_indexed_is_no_pass(shop):
    shop.publish_consumer("left", "3.0", "a")
    reply = shop.pick("left")
    assert pins(reply)["left"] == "2.0"
    assert any("such as 3.0" in item["summary"] for item in reply["unchecked"])
    assert shop.pick("left==3.0", status=2)["error"]["code"] == "not-checked"
    assert pins(shop.pick("left", "--allow-unchecked")) == {"left": "3.0"}


def test_fetch_reads_only_the_candidates(empty_shop):
    reply = empty_shop.pick("left", "right", "--fetch")
    assert pins(reply) == {"left": "2.0", "right": "2.0", "core": "3.0"}
    read = {(one["package"], one["version"]) for one in empty_shop.symdb.json("list")["artifacts"]}
    assert read == {*pins(reply).items(), ("core", "4.0"), ("right", "3.0")}


def test_fetch_works_without_a_resolver(empty_shop):
    reply = empty_shop.pick("left", "right", "core", "--fetch", "--no-resolver")
    assert pins(reply) == {"left": "2.0", "right": "2.0", "core": "3.0"}


def test_what_is_installed_stays_unless_it_is_named(shop):
    prefix = shop.install("core==2.0", "left==1.0")
    # An installed package need not be in any source.
    next(shop.wheels.glob("core-2.0-*")).unlink()
    for flags in ([], ["--no-resolver"]):
        reply = shop.pick("right", "--env", prefix, *flags)
        assert (pins(reply), reply["resolver"]) == ({"right": "1.0"}, None if flags else "uv")
        conflict = shop.pick("core==3.0", "--env", prefix, *flags, status=1)["conflict"]
        assert conflict["packages"] == ["left", "core"]
        assert conflict["would_change"] == [{"package": "left", "version": "2.0"}]
    reply = shop.pick("core==3.0", "left", "--env", prefix)
    (step,) = reply["steps"]
    shell(" ".join(f"'{word}'" for word in [*step, "--no-index"]), shop.home, shop.variables)
    assert shop.imports("left") and list(prefix.glob("lib/*/*/core-3.0.dist-info"))


def test_each_resolver_keeps_what_is_installed(shop, resolver):
    prefix = shop.install("core==3.0")
    reply = shop.pick("right", "--env", prefix)
    assert (pins(reply), reply["resolver"]) == ({"right": "2.0"}, resolver)


def test_a_problem_that_the_environment_has_already_stands_in_no_way(shop):
    prefix = shop.install("core==4.0", "old")
    reply = shop.pick("right", "--env", prefix)
    assert pins(reply) == {"right": "3.0"}
    assert any("old had already" in item["summary"] for item in reply["unchecked"])


def test_a_project_gets_the_command_that_keeps_the_choice(shop):
    project = shop.home / "project"
    project.mkdir()
    (project / "pyproject.toml").write_text(
        f'[project]\nname = "mine"\nversion = "1"\nrequires-python = "=={VERSION}.*"\n'
        'dependencies = ["left", "right>=1", "absent; sys_platform == \'none\'"]\n'
        f'[tool.uv]\nno-index = true\nfind-links = ["{shop.wheels}"]\n'
    )
    shop.publish("absent", "1", {}, tag="py3-none-any")
    for step in shop.pick("-r", project)["steps"]:
        shell(" ".join(f"'{word}'" for word in step), shop.home, shop.variables)
    commands = "uv sync -q --upgrade; .venv/bin/python -c 'import left, right'"
    shell(commands, project, shop.variables)


def test_a_requirements_file_gets_its_lines(shop):
    (shop.home / "constraints.txt").write_text("core<3\n")
    (shop.home / "in.txt").write_bytes(
        b"\xef\xbb\xbfleft  # Mine.\r\n-c constraints.txt\r\nright\r\n"
    )
    result = shop.run("-r", "in.txt")
    assert result.stdout.split() == ["left==2.0", "right==1.0"]
    assert "put these in in.txt:\n  right==1.0" in result.stderr
    assert "give it with -r" in shop.run("in.txt", status=2).stderr


def test_no_code_of_a_package_runs(shop):
    mark = shop.home / "ran"
    pth = f"import pathlib; pathlib.Path({str(mark)!r}).touch()"
    shop.symdb.index(shop.publish("hook", "1", {"hook.pth": pth}, tag="py3-none-any"))
    prefix = shop.install("core==2.0", "hook")
    mark.unlink(missing_ok=True)
    shop.variables |= {"VIRTUAL_ENV": str(prefix), "PATH": f"{prefix}/bin:{shop.variables['PATH']}"}
    assert shop.pick("left", "--env", prefix)["resolver"] == shop.pick("left")["resolver"] == "uv"
    assert not mark.exists()


def test_python_and_http_answer_as_the_command_does(shop):
    expected = shop.pick("left", "right", "--no-resolver", "--python", VERSION)
    options = {"db": shop.symdb.db, "no_resolver": True, "python": VERSION}
    assert package.pick(["left", "right"], **options) == expected
    with serve(shop.symdb) as url:
        query = urlencode([("requirement", "left"), ("requirement", "right")])
        assert json.loads(fetch(f"{url}/api/v1/pick?{query}")[1]) == expected
        for name in ("env", "file", "root", "image", "fetch"):
            assert fetch(f"{url}/api/v1/pick?{query}&{name}=1")[0] == 400
