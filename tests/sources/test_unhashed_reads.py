"""A read by ranges checks no hash. It must agree with the listing, and gives way to one that does."""

import hashlib
import json
import random
import shutil

import pytest

from builders import exporting, wheel
from faulty_server import faulty
from harness import Symdb
from servers import write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")
BULK = {"p/data.bin": random.Random(1).randbytes(5 << 20)}


@pytest.fixture
def published(tmp_path):
    """The wheel that the listing means. The server sends what a test puts in its place."""
    path = wheel(tmp_path / "true", "p", "1", BULK | {"p/x.so": exporting("right")})
    write_simple_index(tmp_path / "root", [path])
    (tmp_path / "root/files" / path.name).unlink()
    return path


def serve_instead(tmp_path, published, version="1"):
    other = wheel(tmp_path / "other", "p", version, BULK | {"p/x.so": exporting("wrong", "more")})
    shutil.copy(other, tmp_path / "root/files" / published.name)


def sync(symdb, tmp_path, *flags, status=0):
    with faulty(tmp_path / "root") as server:
        return symdb.json("sync", "p", "--index-url", f"{server.url}/simple", *flags, status=status)


def test_a_whole_read_checks_the_hash(symdb, tmp_path, published):
    serve_instead(tmp_path, published)
    assert "not the published" in sync(symdb, tmp_path, "--whole", status=1)["failed"][0]["cause"]


def test_another_version_under_the_listed_name_is_refused(symdb, tmp_path, published):
    serve_instead(tmp_path, published, version="2")
    assert sync(symdb, tmp_path, status=1)["indexed"] == 0


def test_a_file_of_another_size_than_is_listed_is_refused(symdb, tmp_path, published):
    serve_instead(tmp_path, published)
    digest = hashlib.sha256(published.read_bytes()).hexdigest()
    file = {
        "filename": published.name,
        "url": f"/files/{published.name}",
        "hashes": {"sha256": digest},
        "size": published.stat().st_size,
        "yanked": "",
    }
    (tmp_path / "root/simple/p/index.html").write_text(
        json.dumps({"meta": {"api-version": "1.1"}, "files": [file]})
    )
    assert sync(symdb, tmp_path, status=1)["indexed"] == 0
    shutil.copy(published, tmp_path / "root/files")
    sync(symdb, tmp_path)
    assert not symdb.json("list")["artifacts"][0]["yanked"]


@pytest.mark.parametrize("way", ["index", "sync --whole", "merge"])
def test_a_checked_read_replaces_an_unchecked_one(symdb, tmp_path, published, way):
    serve_instead(tmp_path, published)
    sync(symdb, tmp_path)
    assert symdb.json("list")["artifacts"][0]["read_by_ranges"]
    shutil.copy(published, tmp_path / "root/files")
    if way == "index":
        symdb.index(published)
    elif way == "merge":
        Symdb(tmp_path / "checked").index(published)
        symdb.run("merge", tmp_path / "checked")
    else:
        sync(symdb, tmp_path, "--whole")
    assert symdb.versions("right") == ["1"] and symdb.versions("wrong", status=1) == []
    assert sync(symdb, tmp_path)["indexed"] == 0
