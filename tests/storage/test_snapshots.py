import itertools
import time

import pytest

from builders import conda, exporting, wheel
from faulty_server import faulty
from harness import Symdb, real_packages


@pytest.fixture
def parts(tmp_path, folder):
    """Three indexes that overlap, and the index of everything."""
    packages = [
        wheel(folder, "p", str(n), {"x.so": exporting(f"f{n}", f"f{n + 1}", "g", imports=["h"])})
        for n in range(5)
    ]
    packages.append(
        conda(folder, "c", "1", {"lib/a.so": exporting("g"), "lib/a.so.1": exporting("k")})
    )
    indexes = [Symdb(tmp_path / name) for name in "abcd"]
    for index, chosen in zip(
        indexes, (packages[:3], packages[2:5], packages[4:], packages), strict=True
    ):
        index.index(*chosen)
        index.run("export", f"{index.db}.symdb")
    return indexes


def test_merging_in_any_order_and_again_gives_the_whole(parts, tmp_path):
    whole = parts.pop()
    for number, order in enumerate(itertools.permutations(parts)):
        merged = Symdb(tmp_path / f"merged-{number}")
        sources = [f"{order[0].db}.symdb", order[1].db, f"{order[2].db}.symdb"]
        assert merged.json("merge", *sources)["added"] == 6
        assert merged.json("merge", *sources)["already_indexed"] == 8
        assert merged.everything() == whole.everything()
        merged.run("verify")


def test_the_newer_observation_wins_in_either_order(tmp_path, folder, own_settings):
    path = wheel(folder, "p", "1", {})
    old, new = Symdb(tmp_path / "old"), Symdb(tmp_path / "new")
    old.index(path)
    time.sleep(1.1)
    new.run("sync", "p", "--find-links", folder)
    for number, order in enumerate(((old, new), (new, old))):
        merged = Symdb(tmp_path / str(number))
        merged.run("merge", *(one.db for one in order))
        assert merged.json("list")["artifacts"][0]["source"] == f"find-links+file://{folder}"


def test_a_damaged_snapshot_merges_nothing(parts, symdb, tmp_path):
    symdb.run("merge", parts[0].db)
    before = symdb.everything()
    good = (tmp_path / "d.symdb").read_bytes()
    flips = [good[:at] + bytes([good[at] ^ 16]) + good[at + 1 :] for at in range(25, len(good), 37)]
    for content in (
        b"",
        b"<html>",
        good[:-1],
        good + b"x",
        good.replace(b"3\n", b"4\n", 1),
        *flips,
    ):
        (tmp_path / "bad").write_bytes(content)
        assert (
            "nothing was merged"
            in symdb.run("merge", tmp_path / "c.symdb", tmp_path / "bad", status=2).stderr
        )
    assert symdb.everything() == before


def test_a_filtered_snapshot_comes_from_a_url(parts, symdb, tmp_path, own_settings):
    parts[3].run("export", tmp_path / "some", "--package", "p==2", "--package", "c")
    with faulty(tmp_path) as server:
        assert symdb.json("merge", f"{server.url}/some")["added"] == 2


def test_real_packages_survive_a_snapshot(symdb, tmp_path):
    symdb.index(*real_packages("conda", "libffi-*", "libstdcxx-15.2.0-*", "libsqlite-3.4*"))
    symdb.run("export", tmp_path / "all")
    copy = Symdb(tmp_path / "copy")
    copy.run("merge", tmp_path / "all")
    assert copy.everything() == symdb.everything()
