"""The user's own index, a published one and the built-in one answer as one."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest

from builders import exporting, run, wheel
from harness import BUILD, Symdb
from served import fetch, serve, validate
from servers import free_port, nginx

SNAPSHOTS = Path(__file__).parents[2] / "builtin/snapshots"
CORPUS = ["conda-libffi", "conda-libtiff", "conda-libstdcxx", "conda-libgcc", "conda-libzlib"]
CORPUS += ["conda-libjpeg-turbo", "wheel-numpy", "wheel-h5py", "wheel-pillow", "wheel-shapely"]


class User(Symdb):
    """Names no index. The programs are copies, so that the built-in index can be another."""

    def __init__(self, folder):
        super().__init__(folder / "home/.local/share/symdb")
        (folder / "bin").mkdir()
        for name in ("symdb", "symdb-full"):
            shutil.copy(BUILD / name, folder / "bin")
        self.command = [str(folder / "bin/symdb")]
        self.builtin = folder / "bin/builtin-index"
        self.settings = folder / "home/.config/symdb/settings.toml"
        self.settings.parent.mkdir(parents=True)

    def install_builtin(self, *snapshots):
        run(BUILD / "symdb-make-builtin", self.builtin, "2026-01-01", *snapshots)


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("SYMDB_DB", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return User(tmp_path)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    symdb = Symdb(tmp_path_factory.mktemp("whole"))
    symdb.run("merge", *(SNAPSHOTS / f"{name}.symdb" for name in CORPUS))
    return symdb


def answer(symdb, *words):
    result = subprocess.run([*symdb.command, "--json", *words], capture_output=True, text=True)
    return result.returncode, json.loads(result.stdout)


def questions(whole, rng):
    artifacts = whole.json("list", "--limit", "0")["artifacts"]
    filters = [[], [], ["--arch", "aarch64"], ["--ecosystem", "wheel"], ["--python", "3.11"]]
    for artifact in rng.sample(artifacts, 12):
        package, narrowing = artifact["package"], rng.choice(filters)
        side = rng.choice([[], ["--imports"]])
        symbols = answer(whole, "symbols", artifact["sha256"], *side, "--limit", "2000")[1]
        symbol = rng.choice(symbols["matches"] or [{"name": "malloc", "demangled": "malloc"}])
        name = symbol["name"]
        yield ["who-exports", name, "--limit", "7", *narrowing]
        yield ["who-exports", symbol["demangled"].split("(")[0], *narrowing]
        yield ["who-exports", name[:-2]]
        yield ["who-imports", name, "--limit", "20", *narrowing]
        yield ["history", name, *narrowing]
        yield ["search", "--limit", "15", *narrowing, "--", name[1:9]]
        yield ["show", package, "--limit", "3", *narrowing]
        yield ["symbols", f"{package}=={artifact['version']}", "--limit", "50", *side]
    for library in ("libtiff.so.6", "libz.so.1", "GLIBCXX_3.4.30", "libjpeg.so.62", "libffi.so.9"):
        yield ["who-provides", library, "--limit", "4"]
        yield ["who-needs", library, "--limit", "9"]
    yield ["compat", "h5py", "numpy"]
    yield ["compat", "libtiff", "libjpeg-turbo"]
    yield ["diff", "libffi==3.3", "libffi==3.4.6"]
    yield ["diff", "numpy==1.26.4", "numpy==2.0.2"]
    yield ["impact", "numpy==2.0.2"]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_corpus_that_is_split_over_three_gives_the_answers_of_one(user, whole, tmp_path, seed):
    rng = random.Random(seed)
    parts = [[], [], []]
    for artifact in whole.json("list", "--limit", "0")["artifacts"]:
        for part in rng.sample(parts, rng.choice([1, 1, 2, 3])):
            part += ["--package", artifact["sha256"]]
    for number, part in enumerate(parts):
        whole.run("export", tmp_path / f"{number}.symdb", *part)
    user.run("merge", tmp_path / "0.symdb")
    host = Symdb(tmp_path / "host")
    host.run("merge", tmp_path / "1.symdb")
    host.run("publish", tmp_path / "site")
    user.install_builtin(tmp_path / "2.symdb")

    with nginx(tmp_path, tmp_path) as url:
        user.settings.write_text(f'published-index = "{url}/site"\n')
        assert not validate("who-exports", user.json("who-exports", "ffi_call"))["searched"][
            "lacks_published"
        ]
        for words in questions(whole, rng):
            expected = answer(whole, *words)
            assert answer(user, *words) == expected, words
            if cursor := expected[1].get("next"):
                later = [words[0], "--after", cursor, *words[1:]]
                assert answer(user, *later) == answer(whole, *later), later
        assert answer(user, "list", "--all", "--limit", "0") == answer(
            whole, "list", "--limit", "0"
        )
        lock = tmp_path / "pins.txt"
        lock.write_text("numpy==2.0.2\nh5py==3.8.0\n")
        checking = ["check", str(lock), "--python", "3.11"]
        assert answer(user, *checking) == answer(whole, *checking)
        assert answer(user, *checking)[1]["findings"]


def one_wheel_index(folder, name):
    symdb = Symdb(folder / name)
    symdb.index(wheel(folder / "wheels", name, "1", {"x.so": exporting("f")}))
    return symdb


@pytest.fixture
def three(user, tmp_path):
    """Each index has one package that exports f. The published one is signed."""
    one_wheel_index(tmp_path, "inbox").run("export", tmp_path / "inbox.symdb")
    user.install_builtin(tmp_path / "inbox.symdb")
    keys = ["-p", user.settings.parent / "key.pub", "-s", tmp_path / "key"]
    run("minisign", "-G", "-W", *keys)
    one_wheel_index(tmp_path, "hosted").run("publish", tmp_path / "site", "--key", keys[3])
    user.settings.write_text(
        f'published-index = "file://{tmp_path}/site"\npublic-key = "key.pub"\n'
    )
    user.index(wheel(tmp_path / "wheels", "own", "1", {"x.so": exporting("f")}))
    return user


def packages(reply):
    return [one["package"] for one in reply.get("matches") or reply["artifacts"]]


def test_the_server_and_the_library_see_all_and_follow_the_users_own(three, tmp_path):
    script = "import json, symdb; print(json.dumps(symdb.Index().who_exports('f')))"
    shutil.copytree(BUILD / "python/symdb", tmp_path / "python/symdb")  # Beside that bin.
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "python")}
    from_python = json.loads(run(sys.executable, "-c", script, env=variables).stdout)
    assert packages(from_python) == ["hosted", "inbox", "own"]
    with serve(three) as url:

        def ask(command, **parameters):
            return packages(json.loads(fetch(f"{url}/api/v1/{command}?{urlencode(parameters)}")[1]))

        assert ask("who-exports", symbol="f") == ["hosted", "inbox", "own"]
        assert (ask("list"), ask("list", all="true")) == (["own"], ["hosted", "inbox", "own"])
        three.index(wheel(tmp_path / "wheels", "late", "1", {"x.so": exporting("f")}))
        assert ask("who-exports", symbol="f") == ["hosted", "inbox", "late", "own"]
        three.run("remove", "late", "own")
        assert ask("who-exports", symbol="f") == ["hosted", "inbox"]


def test_a_named_index_answers_alone_and_the_inventory_is_the_users_own(three, tmp_path):
    assert packages(three.json("who-exports", "f", "--db", three.db)) == ["own"]
    assert packages(three.json("who-exports", "f", "--db", "@builtin")) == ["inbox"]
    assert packages(three.json("list")) == ["own"]
    assert three.json("stats")["artifacts"] == three.json("verify")["artifacts"] == 1
    assert three.json("export", tmp_path / "out")["artifacts"] == 1
    assert three.json("list", "inbox", status=1)["searched"]["in_builtin"]
    assert "--all" in three.text("list", "inbox", status=1)
    assert three.json("merge", "@builtin")["added"] == 1
    assert three.json("who-exports", "f")["searched"]["artifacts"] == 3


def test_a_release_may_name_the_published_index_and_the_user_may_turn_it_off(three):
    for name in ("settings.toml", "key.pub"):
        (three.settings.parent / name).rename(three.builtin.parent / name)
    assert "hosted" in packages(three.json("who-exports", "f"))
    three.settings.write_text("")
    assert packages(three.json("who-exports", "f")) == ["inbox", "own"]


@pytest.mark.parametrize("fault", ["unreachable", "forged"])
def test_a_published_index_that_cannot_be_asked_is_left_out_and_gives_no_pass(
    three, tmp_path, fault
):
    if fault == "forged":
        Symdb(tmp_path / "hosted").run("publish", tmp_path / "site")
    else:
        three.settings.write_text(f'published-index = "http://127.0.0.1:{free_port()}/site"')
    result = three.run("who-exports", "f", "--json")
    reply = json.loads(result.stdout)
    assert packages(reply) == ["inbox", "own"] and reply["searched"]["lacks_published"]
    assert "without the published index" in result.stderr
    assert "cannot tell" in three.run("impact", "own==1", status=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('public_key = "x"', "'public_key' is no setting"),
        ('published-index = "somewhere"', "takes an address"),
        ("published-index = 3", "takes an address"),
        ("published-index = file", "line 1"),
    ],
)
def test_settings_that_cannot_be_followed_are_an_error(three, text, cause):
    three.settings.write_text(text)
    said = three.run("who-exports", "f", status=2).stderr
    assert cause in said and str(three.settings) in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_may_be_saved_as_windows_editors_do(three, encoding):
    three.settings.write_text(three.settings.read_text(), encoding, newline="\r\n")
    assert "hosted" in packages(three.json("who-exports", "f"))
