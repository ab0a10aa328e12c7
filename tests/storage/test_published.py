"""`publish`, and asking a published index through real servers."""

import json
import os
import random
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
import symdb as library

from builders import exporting, run, wheel
from faulty_server import faulty
from harness import BUILD, Symdb, real_packages
from installed_pair import IMPORT, app, core
from servers import free_port, nginx, started

ROOT = Path(__file__).parents[2]
QUESTIONS = [
    ["who-exports", "ffi_call"],
    ["who-exports", "std::runtime_error::what"],
    ["who-exports", "ffi_cal"],
    ["who-exports", "gone"],
    ["who-imports", "malloc"],
    ["who-provides", "GLIBCXX_3.4.30"],
    ["who-needs", "libc.so.6"],
    ["search", "basic_filebuf"],
    ["search", "--regex", "^sqlite3_.*64$"],
    ["history", "ffi_type_pointer"],
    ["diff", "libffi==3.3", "libffi==3.4.2"],
    ["compat", "libsqlite", "libffi"],
    ["list"],
    ["show", "libffi"],
    ["symbols", "libstdcxx", "--limit", "0"],
]
pytestmark = pytest.mark.usefixtures("own_settings")


def answer(index, words, **options):
    command = [*index.command, *map(str, words), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=100, **options)
    return result.returncode, json.loads(result.stdout)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """An index of several runs, in which later ones add to keys of earlier ones and delete some."""
    folder = tmp_path_factory.mktemp("real")
    index = Symdb(folder / "db")
    packages = real_packages("conda", "libstdcxx-15.2.0-*", "libsqlite-3.4*", "libffi-*")
    index.index(
        wheel(folder, "brief", "1", {"x.so": exporting("gone", "ffi_call")}), *packages[::2]
    )
    index.index(*packages[1::2])
    index.run("remove", "brief")
    assert index.json("stats")["sorted_runs"] > 1
    index.run("publish", folder / "site")
    index.site, index.answers = folder / "site", [answer(index, words) for words in QUESTIONS]
    return index


@pytest.fixture
def small(symdb, folder, tmp_path):
    symdb.index(wheel(folder, "p", "1", {"x.so": exporting("f")}))
    symdb.site = tmp_path / "site"
    symdb.run("publish", symdb.site)
    return symdb


def add_version(index, folder, version, *flags):
    index.index(wheel(folder, "p", str(version), {"x.so": exporting("f")}))
    return index.json("publish", index.site, *flags)


def make_keys(folder, name, password=None):
    public, secret = folder / f"{name}.pub", folder / f"{name}.key"
    typed = {"input": f"{password}\n{password}\n".encode()} if password else {}
    run("minisign", "-G", *([] if password else ["-W"]), "-p", public, "-s", secret, **typed)
    return public, secret


def test_every_question_gets_the_local_answer(real, tmp_path):
    with nginx(real.site, tmp_path) as url:
        remote = Symdb(url)
        assert [answer(remote, words) for words in QUESTIONS] == real.answers
        own = {"path": None, "origin": None}
        assert remote.json("stats") | own == real.json("stats") | own
        assert remote.json("verify")["ok"]
        remote.run("export", tmp_path / "remote.symdb")
    real.run("export", tmp_path / "local.symdb")
    assert (tmp_path / "remote.symdb").read_bytes() == (tmp_path / "local.symdb").read_bytes()


def test_serve_offers_the_same_files(real):
    port = free_port()
    with started([*real.command, "serve", "--port", port], port) as url:
        assert [answer(Symdb(url), words) for words in QUESTIONS] == real.answers
        path = next(real.site.glob("pieces/*/*")).relative_to(real.site)
        assert run("curl", "-sf", f"{url}/{path}").stdout == (real.site / path).read_bytes()
        assert json.loads(run("curl", "-sf", f"{url}/healthz").stdout)["origin"]["age_days"] == 0


def test_doctor_check_and_the_libraries_ask_an_address(venv, tmp_path):
    wheels = [core(venv, "1", "f"), core(venv, "2"), app(venv, "1", "f")]
    venv.symdb.index(*wheels)
    venv.install(*wheels[1:])
    venv.symdb.run("publish", tmp_path / "site")
    error = venv.python(IMPORT).replace(str(venv.prefix), "/srv/env")
    with nginx(tmp_path / "site", tmp_path) as url:
        for words in (["doctor", venv.prefix], ["check", wheels[2]], ["explain"]):
            status, reply = answer(Symdb(url), words, input=error)
            assert (status, reply) == answer(venv.symdb, words, input=error) and reply["findings"]
        assert library.Index(url).who_exports("f") == venv.symdb.json("who-exports", "f")
        assert library.doctor(venv.prefix, db=url)["findings"][0]["fixes"][0]["version"] == "1"
        for words in (["index", wheels[0]], ["remove", "core"], ["doctor", venv.prefix, "--fetch"]):
            assert "cannot be written" in Symdb(url).run(*words, status=2).stderr


def test_answers_stay_whole_while_it_is_published_again(small, folder, tmp_path):
    def publish():
        for version in range(2, 14):
            add_version(small, folder, version, "--prune", "1")

    publisher, counts = threading.Thread(target=publish), []
    with nginx(small.site, tmp_path) as url:
        publisher.start()
        while publisher.is_alive() or len(counts) < 2:
            reply = Symdb(url).json("who-exports", "f", env=os.environ | {"SYMDB_CACHE_MB": "0"})
            assert reply["total"] == reply["searched"]["artifacts"]
            counts.append(reply["total"])
        assert counts == sorted(counts) and len(Symdb(url).versions("f")) == 13


def test_publishing_again_writes_what_changed_and_pruning_spares_the_last_readers(real, tmp_path):
    index = Symdb(shutil.copytree(real.db, tmp_path / "db"))
    index.site = tmp_path / "site"
    first = index.json("publish", index.site)
    assert index.json("publish", index.site)["written_files"] == 1
    assert add_version(index, tmp_path, 1)["written_bytes"] < first["bytes"] / 10
    old = library.Index(f"file://{index.site}")
    index.run("remove", "libstdcxx")
    assert index.json("publish", index.site, "--prune", "0")["pruned_files"] == 0
    shutil.copytree(index.site, tmp_path / "earlier")
    shutil.copy(index.site / "heads/3", tmp_path / "earlier/symdb.published")
    assert Symdb(f"file://{tmp_path}/earlier").json("verify")["ok"]
    assert index.json("publish", index.site, "--prune", "1")["pruned_files"] == 0
    assert index.json("publish", index.site, "--prune", "0")["pruned_bytes"] > first["bytes"] / 2
    time.sleep(1.1)
    assert old.ask("stats")["artifacts"] == index.json("stats")["artifacts"]
    assert Symdb(f"file://{index.site}").json("verify")["ok"]


def test_heads_of_one_second_differ_for_nginx_and_a_damaged_one_is_replaced(small, tmp_path):
    head = small.site / "symdb.published"
    with nginx(small.site, tmp_path) as url:
        for serial in range(2, 7):
            if serial == 5:
                head.write_bytes(head.read_bytes()[:100])
            small.run("publish", small.site)
            assert Symdb(f"{url}/#top").json("stats")["origin"]["serial"] == serial


def test_a_head_past_the_limit_is_refused(small, tmp_path):
    os.truncate(small.site / "symdb.published", 17 << 20)
    with nginx(small.site, tmp_path) as url:
        assert "16,777,216 bytes" in Symdb(url).run("stats", status=2).stderr


def test_a_warm_cache_asks_once_and_answers_offline(real):
    with faulty(real.site) as server:
        remote = Symdb(server.url)
        expected = remote.text("who-exports", "ffi_call")
        server.seen.clear()
        assert remote.text("who-exports", "ffi_call") == expected
        assert [path for _, path, _ in server.seen] == ["/symdb.published"]
    result = remote.run("who-exports", "ffi_call")
    assert result.stdout == expected and "answering offline" in result.stderr
    assert remote.json("stats")["origin"]["offline"]
    assert "the cache lacks" in remote.run("symbols", "libstdcxx", status=2).stderr


def test_the_cache_keeps_to_its_limit_and_survives_damage(real, tmp_path):
    remote, pieces = Symdb(f"file://{real.site}"), tmp_path / "cache/symdb/published/pieces"
    pieces.mkdir(parents=True)
    for number in range(9):
        (pieces / f"unused-{number}").write_bytes(bytes(110_000))
        os.utime(pieces / f"unused-{number}", (number, number))
    remote.run("verify", env=os.environ | {"SYMDB_CACHE_MB": "1"})
    assert sum(path.stat().st_size for path in pieces.iterdir()) <= 1_000_000
    assert (pieces / "unused-8").exists() and not (pieces / "unused-0").exists()
    for path in pieces.iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert [answer(remote, words) for words in QUESTIONS] == real.answers


@pytest.mark.parametrize("seed", range(3))
def test_through_a_faulty_server_the_answer_is_right_or_an_error(real, seed):
    chance = random.Random(seed)
    faults = [
        "flip",
        "cut",
        (404, {}),
        (500, {}),
        (304, {}),
        (200, {"body": b"<html>Log in</html>"}),
    ]
    statuses = set()
    with faulty(real.site, lambda _: chance.choice(faults + [None] * 40)) as server:
        for words, expected in zip(QUESTIONS, real.answers, strict=True):
            got = answer(Symdb(server.url), words, env=os.environ | {"SYMDB_CACHE_MB": "0"})
            assert got == expected or (got[0] == 2 and got[1]["error"]["code"] != "no-index")
            statuses.add(got == expected)
    assert statuses == {True, False}


def test_a_host_that_is_absent_empty_or_slow_is_an_error(small, tmp_path):
    absent = f"http://me:hush@127.0.0.1:{free_port()}"
    error = Symdb(absent).run("who-exports", "f", status=2).stderr
    assert "cannot use the index at" in error and "hush" not in error
    with faulty(tmp_path) as server:
        assert "no index is published" in Symdb(server.url).run("list", status=2).stderr
    with faulty(small.site, lambda _: time.sleep(15)) as server:
        assert "Timeout" in Symdb(server.url).run("list", status=2).stderr
    assert f"file://{small.site}" in Symdb(small.site).run("list", status=2).stderr


def test_addresses_are_tried_in_turn(small):
    absent = f"http://127.0.0.1:{free_port()}"
    lacking = faulty(small.site, lambda request: (404, {}) if "pieces" in request.path else None)
    with lacking as first, faulty(small.site) as second:
        result = Symdb(f"{absent},{first.url} {second.url}").run("who-exports", "f")
    assert "exported by" in result.stdout and f"passed over {absent}" in result.stderr


def test_with_a_key_only_the_publishers_newest_word_counts(small, folder, tmp_path):
    (public, secret), (other, _) = make_keys(tmp_path, "own"), make_keys(tmp_path, "other")
    remote, head = Symdb(f"file://{small.site}"), small.site / "symdb.published"

    def refusal(key=public):
        return remote.run("--public-key", key, "who-exports", "f", status=2).stderr

    assert "not signed" in refusal()
    add_version(small, folder, 2, "--key", secret)
    older = head.read_bytes()
    add_version(small, folder, 3, "--key", secret)
    newer = head.read_bytes()
    assert remote.versions("f", "--public-key", public.read_text().split()[-1]) == ["1", "2", "3"]
    assert "another key" in refusal(other) and "secret key" in refusal(secret)
    head.write_bytes(older)
    assert remote.versions("f") == ["1", "2"] and "older than one seen before" in refusal()
    lines = newer.split(b"\n", 3)
    head.write_bytes(b"\n".join([*lines[:2], older.split(b"\n")[2], lines[3]]))
    assert "signature is wrong" in refusal()
    head.write_bytes(newer)
    shutil.rmtree(tmp_path / "cache/symdb/published/pieces")
    for path in small.site.glob("pieces/*/*"):
        path.write_bytes(path.read_bytes()[::-1])
    assert "it was changed" in refusal()
    small.run("publish", small.site, "--key", secret)
    assert library.Index(remote.db, public_key=public).who_exports("f")["total"] == 3
    assert "last edition was signed" in small.run("publish", small.site).stderr


def test_with_no_key_too_an_older_head_is_refused(small, folder):
    remote, head = Symdb(f"file://{small.site}"), small.site / "symdb.published"
    older = head.read_bytes()
    add_version(small, folder, 2)
    assert remote.versions("f") == ["1", "2"]
    head.write_bytes(older)
    assert "older than one seen before" in remote.run("who-exports", "f", status=2).stderr


def test_a_key_with_a_password_signs(small, tmp_path):
    public, secret = make_keys(tmp_path, "own", "open sesame")
    words = ("publish", small.site, "--key", secret)
    assert "SYMDB_KEY_PASSWORD" in small.run(*words, status=2, start_new_session=True).stderr
    wrong = small.run(*words, status=2, env=os.environ | {"SYMDB_KEY_PASSWORD": "x"})
    assert "password is wrong" in wrong.stderr
    small.run(*words, env=os.environ | {"SYMDB_KEY_PASSWORD": "open sesame"})
    Symdb(f"file://{small.site}").run("list", env=os.environ | {"SYMDB_PUBLIC_KEY": str(public)})


def test_a_stale_index_warns_and_a_miss_gives_its_age(small):
    long_ago = time.time() - 40 * 86400
    os.utime(small.db / "symdb.head", (long_ago, long_ago))
    port = free_port()
    with started([*small.command, "serve", "--port", port], port) as url:
        result = Symdb(url).run("who-exports", "absent", status=1)
        assert "40 days old" in result.stdout and "stale" in result.stderr
        assert Symdb(url).json("stats")["origin"]["stale"]
    assert Symdb(f"file://{small.site}").run("list").stderr == ""


def test_the_nightly_recipe_syncs_publishes_and_prunes(tmp_path):
    links = tmp_path / "links"
    public, secret = make_keys(tmp_path, "own")
    (tmp_path / "wanted.txt").write_text("p\n")
    variables = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "PIP_FIND_LINKS": str(links)}
    recipe = [ROOT / "examples/nightly.sh", "wanted.txt", "index", "site", secret]
    for version in "12":
        wheel(links, "p", version, {"x.so": exporting("f")})
        run(*recipe, cwd=tmp_path, env=variables)
    remote = Symdb(f"file://{tmp_path}/site")
    assert remote.versions("f", "--public-key", public) == ["1", "2"]
    for wanted in ("", "absent\n"):
        (tmp_path / "wanted.txt").write_text(wanted)
        assert subprocess.run(recipe, cwd=tmp_path, env=variables).returncode == 2
    assert remote.json("stats")["origin"]["serial"] == 2
