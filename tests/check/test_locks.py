"""check of a lock file: what doctor would say, before anything is installed."""

import platform
import shutil
from pathlib import Path

import pytest

from builders import wheel
from faulty_server import faulty
from harness import BUILD
from installers import (
    BASE_PYTHON,
    IMPORT,
    SUBDIR,
    VERSION,
    Channel,
    app_wheel,
    installers,
    library_wheel,
    shell,
    user_variables,
)
from servers import write_simple_index
from venvs import PYTHON, SUFFIX, module, shared

ARCH = platform.machine()
MANIFEST = f"""[project]
name = "mine"
version = "1"
requires-python = ">={VERSION}"
dependencies = ["app", "other; sys_platform == 'win32'", "plain"]
optional-dependencies = {{ more = ["other"] }}
"""
LOCKS = ["uv.lock", "pylock.toml", "requirements.txt"]


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A project in which app needs what core has dropped, locked in three formats by uv."""
    home = tmp_path_factory.mktemp("locked")
    wheels = home / "wheels"
    library_wheel(wheels, "core", "1", "f")
    library_wheel(wheels, "core", "2")
    app_wheel(wheels, "1", "f")
    app_wheel(wheels, "1", "g", name="other", tag="py3-none-any")
    wheel(wheels, "plain", "1", {"plain.py": ""}, "py3-none-any")
    write_simple_index(home / "root", sorted(wheels.iterdir()))
    (home / "pyproject.toml").write_text(MANIFEST)
    with faulty(home / "root") as server:
        variables = user_variables(home) | {
            "UV_DEFAULT_INDEX": f"{server.url}/simple",
            "UV_PYTHON": str(BASE_PYTHON),
        }
        shell("uv lock; uv export -o pylock.toml; uv export -o requirements.txt", home, variables)
        (home / "uv.toml").write_text(f'index-url = "{server.url}/simple"\n')
        yield home


def check(symdb, path, *flags, status=1):
    variables = {"HOME": str(path.parent), "PATH": "/usr/bin"}
    return symdb.json(
        "check", path, "--python", VERSION, *flags, status=status, cwd=path.parent, env=variables
    )


def subjects(reply, kind):
    return sorted(item["subject"] for item in reply["unchecked"] if item["kind"] == kind)


@pytest.mark.parametrize("name", LOCKS)
def test_it_has_doctors_finding_and_the_pin_that_cures_it(locked, venv, name):
    venv.symdb.index(locked / "wheels")
    venv.install(*locked.glob("wheels/app*"), *locked.glob("wheels/core-2*"))
    installed = venv.diagnose(IMPORT, "provider-too-new")
    (finding,) = check(venv.symdb, locked / name, "--strict")["findings"]
    for field in ("cause", "confidence", "summary", "symbols", "provider_package"):
        assert finding[field] == installed[field]
    assert finding["fixes"][0]["verified"] and finding["fixes"][0]["requirements"] == ["core<2"]


@pytest.mark.parametrize("name", LOCKS)
def test_what_is_not_indexed_is_listed_and_fetch_fills_it(locked, symdb, name):
    expected = ["app", "core", "plain"] if name == "requirements.txt" else ["app", "core"]
    assert subjects(check(symdb, locked / name, status=2), "not-indexed") == expected
    check(symdb, locked / name, "--strict")
    assert "no problems" not in symdb.text("check", locked / name, status=2)
    reply = check(symdb, locked / name, "--fetch")
    assert reply["findings"][0]["fixes"][0]["version"] == "1" and not subjects(reply, "not-indexed")


@pytest.mark.parametrize("name", LOCKS)
def test_sync_takes_the_same_files(locked, symdb, name):
    symdb.run("sync", "-r", name, "--os", "linux", cwd=locked, env={"HOME": str(locked)})
    assert not subjects(check(symdb, locked / name), "not-indexed")


def test_a_provider_that_is_not_indexed_is_never_blamed(locked, symdb):
    symdb.index(*locked.glob("wheels/app*"), *locked.glob("wheels/core-1*"))
    assert subjects(check(symdb, locked / "uv.lock", status=2), "not-indexed") == ["core"]


def test_extras_are_said_to_be_left_out(locked, symdb):
    text = symdb.text("check", locked / "uv.lock", "--allow-unchecked")
    assert "leaves out (more)" in " ".join(text.split())


VARIANTS = {
    "CRLF and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "indented": lambda text: "".join(f"  {line}\n" for line in text.splitlines()).encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", LOCKS)
def test_a_renamed_and_resaved_file_reads_like_the_clean_one(
    locked, symdb, tmp_path, name, variant
):
    symdb.index(locked / "wheels")
    copy = tmp_path / "Lock (1).TXT"
    copy.write_bytes(VARIANTS[variant]((locked / name).read_text()))
    assert (
        check(symdb, copy)["findings"][0]["summary"]
        == check(symdb, locked / name)["findings"][0]["summary"]
    )


@pytest.mark.parametrize("letter", "§éΩЖ中")
def test_a_continued_text_may_go_on_with_any_letter(symdb, tmp_path, letter):
    lock = (
        f'version = 1\n[[package]]\nname = "a"\ndependencies = [{{ name = """b\\\n {letter}""" }}]'
    )
    (tmp_path / "uv.lock").write_text(lock)
    assert f"no entry for b{letter}" in symdb.run("check", tmp_path / "uv.lock", status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no package"),
        ("core==1\ncore==2", "both core==1 and core==2"),
        ("app>=1\ncore==2", "uv pip compile"),
        ("dependencies:\n- app=1\n", "pixi lock"),
        (MANIFEST, "uv lock"),
        ("[tool.poetry]\nname = 'x'", "poetry lock"),
        ('version = 1\n[[package]]\nname = "a', "line 3 is no TOML"),
        ('[[package]]\nnamé = "a"', "line 2 is no TOML"),
        ("[[package]]\n[=]", "line 2 is no TOML"),
        ("[[package]]\nname = [}]", "line 2 is no TOML"),
        ('version = 9\n[[package]]\nname = "a"', "symdb reads up to 1"),
        ('version = 1\n[[package]]\nname = "a"\ndependencies = [{ name = "b" }]', "no entry for b"),
        ("<<<<<<< HEAD\napp==1\n=======\napp==2\n>>>>>>> x", "merge conflict"),
        ("<!DOCTYPE html><html>", "web page"),
        ('{"_meta": {}}', "names no package"),
        ('{"name": "a"}', "neither a Pipfile.lock"),
        ("a\0p\0p\0", "UTF-16"),
        ("[[a]]\n" + "a." * 50_000 + "a = 1", "dots"),
        ("Some notes of mine.", "no lock file or package"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_usable_lock_gets_its_cause(symdb, tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    assert cause in symdb.run("check", tmp_path / "file", status=2).stderr


PIXI_HEAD = "version: 6\nenvironments:\n default:\n  packages:\n   linux-64:\n"
PAST_A_LIMIT = {
    "size": (lambda: "#" * (64 << 20) + "\n", "67,108,864"),
    "explicit packages": (lambda: "@EXPLICIT\n" + "/c/linux-64/a-1-0.conda\n" * 20_001, "20,000 packages"),
    "TOML packages": (lambda: "version = 1\n" + '[[package]]\nname = "a"\n' * 20_001, "20,000 packages"),
    "includes": (lambda: "-r file", "too deeply"),
    "TOML depth": (lambda: "[[a]]\nb = " + "[" * 300 + "]" * 300, "256"),
    "YAML depth": (lambda: "dependencies: " + "[" * 101 + "]" * 101, "100 deep"),
    "the YAML parser's depth": (lambda: "dependencies: " + "[" * 9000, "100 deep"),
    "an alias within itself": (lambda: "dependencies: &a [*a]", "100 deep"),
    "aliases": (lambda: f"x: &p [{'p==1,' * 3000}]\ndependencies:\n" + "- pip: *p\n" * 3000, "aliases expand"),
    "a record named often": (
        lambda: PIXI_HEAD + "   - conda: a-1-0.conda\n" * 3000 + f"packages:\n- conda: a-1-0.conda\n  depends: [{'b,' * 3000}]",
        "records pass the limit",
    ),
}  # fmt: skip


@pytest.mark.parametrize("command", [["check"], ["sync", "-n", "-r"]], ids=["check", "sync"])
@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_list_past_a_limit_is_refused(symdb, tmp_path, command, limit):
    text, cause = PAST_A_LIMIT[limit]
    (tmp_path / "file").write_text(text())
    assert cause in symdb.run(*command, tmp_path / "file", status=2).stderr


def pins(folder, text):
    (folder / "requirements.txt").write_text(text)
    return folder / "requirements.txt"


def test_glibc_chooses_the_wheel_and_bounds_the_versions(symdb, folder, tmp_path):
    library_wheel(folder, "core", "1", "f", tag=f"py3-none-manylinux_2_17_{ARCH}")
    library_wheel(folder, "core", "1", tag=f"py3-none-manylinux_2_28_{ARCH}")
    app_wheel(folder, "1", "f")
    modern = module("_new", source="#include <sys/random.h>\nvoid g(void) { getrandom(0, 0, 0); }")
    wheel(folder, "new", "1", {f"new/_new{SUFFIX}": modern}, f"py3-none-linux_{ARCH}")
    symdb.index(folder)
    lock = pins(tmp_path, "app==1\ncore==1\nnew==1")
    check(symdb, lock, "--glibc", "2.27", status=0)
    assert check(symdb, lock, "--glibc", "2.28")["findings"][0]["symbols"] == ["f"]
    assert [one["cause"] for one in check(symdb, lock, "--glibc", "2.17")["findings"]] == [
        "runtime-too-old"
    ]
    other = {"x86_64": "aarch64", "aarch64": "x86_64"}[ARCH]
    assert subjects(check(symdb, lock, "--arch", other, status=2), "not-indexed") == [
        "app",
        "core",
        "new",
    ]


def test_another_pythons_build_stands_in_and_proves_nothing(symdb, folder, tmp_path):
    library_wheel(folder, "core", "1", "f")
    library_wheel(folder, "core", "2")
    app_wheel(folder, "1", "f")
    symdb.index(folder)
    later = f"3.{int(PYTHON[1:]) + 1}"
    reply = symdb.json("check", pins(tmp_path, "app==1\ncore==2"), "--python", later, status=1)
    assert reply["findings"][0]["confidence"] == "likely" and subjects(reply, "not-indexed") == [
        "app",
        "core",
    ]


def test_a_library_is_missing_only_if_nothing_could_supply_it(symdb, folder, tmp_path):
    app_wheel(folder, "1", "f", requires=[])
    app_wheel(folder, "2", "f", requires=["core"])
    desktop = module("_gui", calls=["draw"], links=[shared("libxcb-icccm.so.4")])
    wheel(folder, "gui", "1", {f"gui/_gui{SUFFIX}": desktop}, f"py3-none-linux_{ARCH}")
    symdb.index(folder)
    assert check(symdb, pins(tmp_path, "app==1"))["findings"][0]["cause"] == "missing-library"
    assert subjects(check(symdb, pins(tmp_path, "app==2"), status=2), "not-indexed") == ["core"]
    reply = check(symdb, pins(tmp_path, "gui==1"), status=0)
    assert any(
        "libxcb-icccm" in item["summary"] for item in reply["unchecked"] if item["kind"] == "host"
    )


def test_condas_own_lists(symdb, tmp_path):
    channel = Channel(tmp_path / "root/c")
    channel.add_library("core", "1", "f")
    channel.add_library("core", "2")
    channel.add_app("1", "f")
    variables = user_variables(tmp_path, installers())
    with faulty(tmp_path / "root") as server:
        (tmp_path / ".condarc").write_text(f"channels: [{server.url}/c]")
        lists = "conda list -p ./e --explicit --sha256 > a; conda list -p ./e -e > b; conda env export -p ./e > c"
        shell(f"micromamba create -p ./e app; {lists}", tmp_path, variables)
        for name in "abc":
            shutil.rmtree(symdb.db, ignore_errors=True)
            (finding,) = check(symdb, tmp_path / name, "--fetch", "--strict")["findings"]
            assert (finding["cause"], finding["fixes"][0]["requirements"]) == (
                "provider-too-new",
                ["core<2"],
            )
    assert SUBDIR in (tmp_path / "a").read_text()


def test_this_machines_library_does_not_answer_for_a_conda_package_that_is_not_indexed(
    symdb, tmp_path
):
    channel = Channel(tmp_path / "c")
    extension = module("_app", calls=["zlib_of_the_future"], links=[shared("libz.so.1")])
    app = channel.add(
        "app", "1", {f"lib/python{VERSION}/site-packages/app/_app{SUFFIX}": extension}
    )
    zlib = channel.add("libzlib", "9", {"lib/libz.so.1": shared("libz.so.1", "zlib_of_the_future")})
    symdb.index(app)
    reply = check(symdb, pins(tmp_path, f"@EXPLICIT\n{app}\n{zlib}"), status=2)
    assert subjects(reply, "not-indexed") == ["libzlib"]


def test_a_pinned_list_gets_a_pin_in_place_of_its_own(locked, symdb, tmp_path):
    symdb.index(locked / "wheels")
    fix = check(symdb, pins(tmp_path, "app==1\ncore==2"))["findings"][0]["fixes"][0]
    assert (fix["persist"], fix["replaces"]) == ("core==1", ["core==2"])
    assert check(symdb, locked / "requirements.txt")["findings"][0]["fixes"][0]["persist"] is None


def test_a_baseline_accepts_a_finding(locked, symdb, tmp_path):
    symdb.index(locked / "wheels")
    check(
        symdb,
        locked / "uv.lock",
        "--baseline",
        tmp_path / "accepted",
        "--update-baseline",
        status=0,
    )
    check(symdb, locked / "pylock.toml", "--baseline", tmp_path / "accepted", status=0)


def test_the_pre_commit_hook_stops_a_broken_lock(locked, symdb, tmp_path):
    root = Path(__file__).parents[2]
    for name in ("hooks", "project"):
        (tmp_path / name).mkdir(parents=True)
    shutil.copy(root / ".pre-commit-hooks.yaml", tmp_path / "hooks")
    shutil.copy(locked / "uv.lock", tmp_path / "project")
    shutil.copy(locked / "requirements.txt", tmp_path / "project")
    variables = user_variables(tmp_path, installers(), BUILD) | {"SYMDB_DB": str(symdb.db)}
    commit = "git init -q; git add .; git -c user.name=a -c user.email=a@localhost commit -qm a"
    for name in ("hooks", "project"):
        shell(commit, tmp_path / name, variables)
    attempt = "pre-commit try-repo ../hooks --all-files"
    assert "no pass" in shell(attempt, tmp_path / "project", variables, check=False).stdout
    symdb.index(locked / "wheels")
    result = shell(attempt, tmp_path / "project", variables, check=False)
    assert result.returncode == 1 and result.stdout.count("[provider-too-new") == 2
