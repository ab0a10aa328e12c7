"""Indexing and asking, beside other processes and across kills."""

import gzip
import os
import random
import shutil
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import symdb

from builders import conda, wheel

SYMBOL = "_ZN3lib5parseEi"


@pytest.fixture
def library(released):
    with zipfile.ZipFile(released / "packages/core-1-cp311-cp311-linux_x86_64.whl") as package:
        return package.read(next(name for name in package.namelist() if name.endswith(".so")))


def holders(program, index="db"):
    reply = program.json("--db", index, "who-exports", SYMBOL, "--limit", "0")
    return {match["package"] for match in reply["matches"]}


def test_the_built_in_index_answers(program):
    reply = program.json("who-exports", "_ZN5torch3jit17parseSchemaOrNameERKSs")
    assert "2.3.1" in {match["version"] for match in reply["matches"]}
    assert "\r" not in program.run("history", "torch::jit::parseSchemaOrName")


def test_packages_in_a_folder_with_any_letters_are_indexed_once(program, library):
    wheel(program.folder / "колёса 1", "a", "1", {"a/ü.so": library})
    conda(program.folder / "колёса 1/deep", "b", "1", {"lib/日.so": library}, extension=".tar.bz2")
    assert program.json("index", os.path.join(".", "колёса 1"))["indexed"] == 2
    assert program.json("index", program.folder / "колёса 1")["indexed"] == 0
    matches = program.json("who-exports", SYMBOL)["matches"]
    assert {match["path"] for match in matches} == {"a/ü.so", "lib/日.so"}


def test_a_path_may_be_longer_than_260_letters(program, library):
    deep = program.folder.joinpath(*["d" * 60] * 5)
    wheel(type(deep)(f"\\\\?\\{deep}") if os.name == "nt" else deep, "a", "1", {"a.so": library})
    assert program.json("--db", "db", "index", "d" * 60)["indexed"] == 1


@pytest.mark.skipif(os.name != "nt", reason="elsewhere the shell does that")
def test_wildcards_are_expanded(program, library):
    for name in ("a1", "a2", "b"):
        wheel(program.folder / "dist", name, "1", {"x.so": library})
    program.run("--db", "db", "index", "dist\\a*.whl")
    assert holders(program) == {"a1", "a2"}
    program.run("--db", "db", "index", str(program.folder / "dist")[2:])  # From the drive on.
    assert holders(program) == {"a1", "a2", "b"}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_a_release_wrote_on_linux_is_read_and_extended(program, released, library, release):
    shutil.copytree(released.parent / release / "index", program.folder / "db")
    assert holders(program) == {"core"}
    program.run("--db", "db", "index", wheel(program.folder, "a", "1", {"x.so": library}))
    assert holders(program) == {"a", "core"}
    program.run("--db", "db", "verify")


def test_an_index_is_exported_merged_dumped_and_published(program, released):
    program.run("--db", "db", "merge", released / "all.symdb")
    program.run("--db", "db", "export", "all ü.symdb")
    program.run("--db", "copy", "merge", "all ü.symdb")
    for _ in range(2):  # The second replaces files.
        program.run("--db", "copy", "dump", "tables ü")
        program.run("--db", "copy", "publish", "site ü", "--prune", "0")
    assert SYMBOL.encode() in gzip.decompress(
        (program.folder / "tables ü/symbols.csv.gz").read_bytes()
    )
    assert holders(program, (program.folder / "site ü").as_uri()) == {"core"}


def test_readers_see_whole_commits_beside_a_writer(program, library):
    def add(number):
        pair = [wheel(program.folder, f"{side}{number}", "1", {"x.so": library}) for side in "ab"]
        program.run("--db", "db", "index", *pair)

    add(0)
    opened = symdb.Index(program.folder / "db")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [add(number) for number in range(1, 12)])
        while not writing.done():
            assert len(holders(program)) % 2 == 0
            assert opened.who_exports(SYMBOL)["total"] % 2 == 0
        writing.result()
    assert len(holders(program)) == 24
    del opened
    add(12)
    assert len(list(program.folder.glob("db/*-*"))) <= 2


def test_fifty_kills_of_a_writer_lose_nothing(program, library):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    program.run("--db", "db", "index", wheel(program.folder / "in", "a", "1", {"x.so": library}))
    start = time.monotonic()
    program.run("--db", "db", "index", wheel(program.folder / "in", "b", "1", {"x.so": library}))
    whole_run = time.monotonic() - start
    opened = symdb.Index(program.folder / "db")  # A reader that stays is in the writers' way.
    kept, kills, chance = holders(program), 0, random.Random(1)
    for number in range(1000):
        path = wheel(program.folder / "in", f"p{number}", "1", {"x.so": library})
        with program.start("--db", "db", "index", path, **quiet) as writer:
            time.sleep(chance.uniform(0.3, 1.1) * whole_run)
            has_ended = writer.poll() is not None
            writer.kill()
        now = holders(program)
        assert kept <= now <= kept | {f"p{number}"}
        assert not has_ended or (writer.returncode == 0 and f"p{number}" in now)
        kept, kills = now, kills + (not has_ended)
        if kills == 50:
            break
    assert kills == 50
    assert opened.who_exports(SYMBOL)["total"] >= 2
    program.run("--db", "db", "index", "in")
    assert len(holders(program)) == number + 3
    program.run("--db", "db", "verify")


def test_the_python_package_indexes_and_asks(program, library):
    path = wheel(program.folder, "a", "1", {"x.so": library})
    assert symdb.index(path, db=program.folder / "db")["indexed"] == 1
    index = symdb.Index(program.folder / "db")
    with ThreadPoolExecutor(4) as pool:
        assert {reply["total"] for reply in pool.map(index.who_exports, [SYMBOL] * 40)} == {1}
    with pytest.raises(symdb.Error, match="no index"):
        symdb.Index(program.folder / "none")
