"""The forms that listings, addresses and the user's settings take."""

import base64
import hashlib
import json
import shutil

import pytest

from builders import conda, exporting, wheel, zstd
from faulty_server import faulty
from servers import write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")


def channel(root, version="1", subdir="linux-64"):
    path = conda(root / subdir, "c", version, {}, subdir=subdir)
    record = {"name": "c", "version": version, "build": "0"}
    listing = root / subdir / "repodata.json"
    listing.write_text(json.dumps({"packages.conda": {path.name: record}}))
    return listing


def indexed(symdb):
    return {a["package"] + a["version"]: a["yanked"] for a in symdb.json("list")["artifacts"]}


@pytest.mark.parametrize("path", ["/t/hush/conda/ch", "/conda/t/hush/ch", "/conda/ch?key=hush"])
def test_a_token_is_sent_and_not_kept(symdb, tmp_path, path):
    channel(tmp_path / "conda/ch")
    with faulty(tmp_path, lambda r: None if "hush" in r.path else (401, {})) as server:
        symdb.run("sync", "c", "-c", server.url + path)
    assert symdb.json("list")["artifacts"][0]["source"] == server.url + "/conda/ch"


def test_a_password_with_a_slash_is_not_printed(symdb):
    result = symdb.run("sync", "p", "--index-url", "http://me:hu/sh@127.0.0.1:1/simple", status=1)
    assert "/ as %2F" in result.stderr and "hu/sh" not in result.stdout + result.stderr


def test_two_indexes_on_one_host_each_get_their_own_password(symdb, tmp_path):
    with faulty(tmp_path) as server:
        urls = [server.url.replace("//", f"//{name}:x@") + f"/{name}" for name in ("a", "ab")]
        symdb.run("sync", "p", "--index-url", urls[0], "--index-url", urls[1], status=1)
    users = {path: base64.b64decode(h["Authorization"][6:]) for _, path, h in server.seen}
    assert users == {"/a/p/": b"a:x", "/ab/p/": b"ab:x"}


@pytest.mark.parametrize("size", [0, 20])
def test_a_packed_listing_that_is_cut_short_is_not_an_empty_channel(symdb, tmp_path, size):
    listing = channel(tmp_path / "ch")
    listing.with_suffix(".json.zst").write_bytes(zstd(listing.read_bytes())[:size])
    (failure,) = symdb.json("sync", "--all", "-c", tmp_path / "ch", status=1)["failed"]
    assert "cut short" in failure["cause"]


def test_403_means_absent_only_if_another_subdir_answers(symdb, tmp_path):
    channel(tmp_path / "ch", subdir="noarch")
    with faulty(tmp_path, lambda r: None if (tmp_path / r.path[1:]).exists() else (403, {})) as s:
        assert symdb.json("sync", "c", "-c", s.url + "/ch")["indexed"] == 1
        (failure,) = symdb.json("sync", "c", "-c", s.url + "/private", status=1)["failed"]
    assert "HTTP 403" in failure["cause"]


def test_a_requirement_takes_the_channel_that_it_names(symdb, tmp_path):
    channel(tmp_path / "ch", "1")
    channel(tmp_path / "other", "2")
    with faulty(tmp_path) as server:
        (tmp_path / ".condarc").write_text(f"channel_alias: {server.url}\n")
        symdb.run("sync", "other::c", "-c", "ch")
    assert list(indexed(symdb)) == ["c2"]


def test_files_that_differ_only_in_the_query(symdb, tmp_path, folder):
    files = [wheel(folder, "p", version, {}).name for version in "12"]
    page = {"files": [{"filename": name, "url": f"/packages/?f={name}"} for name in files]}
    (tmp_path / "links").write_text(json.dumps(page))
    with faulty(tmp_path) as server:
        assert symdb.json("sync", "p", "--find-links", server.url + "/links")["indexed"] == 2


def test_a_folder_with_a_page_whose_links_follow_its_end(symdb, folder):
    names = [wheel(folder, "p", version, {}).name for version in "12"]
    (folder / "index.html").write_text("".join(f'<html><a href="{n}">x</a></html>' for n in names))
    assert symdb.json("sync", "p", "--find-links", folder)["indexed"] == 2


def test_what_was_asked_for_and_is_not_there_is_reported(symdb, tmp_path, folder):
    write_simple_index(tmp_path / "root", [wheel(folder, name, "1", {}) for name in "ab"])
    shutil.rmtree(tmp_path / "root/simple/b")
    index = ("--index-url", tmp_path / "root/simple", "--os", "linux")
    assert [f["path"] for f in symdb.json("sync", "--all", *index, status=1)["failed"]] == ["b"]
    reply = symdb.json("sync", "a==1", "a==9", 'w; sys_platform == "win32"', *index, status=1)
    assert [f["path"] for f in reply["failed"]] == ["a==9"]


def test_a_requirements_file_adds_to_the_configured_index(symdb, tmp_path, folder, monkeypatch):
    for name in "ab":
        write_simple_index(tmp_path / name, [wheel(folder, name, "1", {})])
    (tmp_path / "pip.conf").write_text(
        f"[global]\n  retries = 1\n  index-url = {tmp_path}/a/simple"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PATH", str(folder))  # No pip, whose default index would count.
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("PIP_NO_INDEX")
    text = f"--extra-index-url {tmp_path}/b/simple\na==1\t# why\nb \\\n\t--hash=sha256:00\n"
    (tmp_path / "list").write_text(text)
    assert symdb.json("sync", "-r", tmp_path / "list")["indexed"] == 2


def test_a_second_run_sees_what_was_replaced_yanked_and_deleted(symdb, tmp_path, folder):
    def sync(links, *flags):
        (tmp_path / "p").mkdir(exist_ok=True)
        (tmp_path / "p/index.html").write_text(
            "".join(
                f'<a href="../packages/{paths[v].name}{rest}>x</a>' for v, rest in links.items()
            )
        )
        return symdb.json("sync", "p", "--index-url", tmp_path, *flags)

    paths = {v: wheel(folder, "p", v, {}) for v in "1234"}

    def by_md5(path):
        return f'#md5={hashlib.md5(path.read_bytes()).hexdigest()}"'

    sync({"1": by_md5(paths["1"]), "2": '"', "4": '"'})
    wheel(folder, "p", "1", {"x.so": exporting("f")})
    sync({"1": by_md5(paths["1"]), "3": '"', "4": '" data-yanked'}, "--newest", "2")
    assert symdb.versions("f") == ["1"]
    assert indexed(symdb) == {"p1": False, "p2": True, "p3": False, "p4": True}
