"""Reading packages: identity, layout and damage."""

import bz2
import hashlib
import random
import shutil
import zipfile

import pytest

from builders import (
    EXTENSIONS,
    HardLink,
    Symlink,
    conda,
    exporting,
    package,
    patched,
    tarball,
    wheel,
    zstd,
)

NOISE = random.Random(0).randbytes(200_000)


@pytest.mark.parametrize(
    "saved_as",
    [
        "torch-2.1.0%2Bcpu-cp311-cp311-linux_x86_64 (1).whl",
        "torch-2.1.0 cpu-cp311-cp311-linux_x86_64.WHL",
        "torch-2.1.0+cpu-cp311-cp311-linux_x86_64_old.whl",
        "other-9.9-py3-none-any.whl",
        "download.whl",
        "really-a-wheel.conda",
    ],
)
def test_identity_comes_from_the_metadata(symdb, folder, saved_as):
    path = wheel(folder, "torch", "2.1.0+cpu", {"a.so": exporting("f")})
    published, digest = path.name, hashlib.sha256(path.read_bytes()).hexdigest()
    path.rename(folder / saved_as)
    symdb.index(folder)
    (match,) = symdb.json("who-exports", "f")["matches"]
    assert (match["package"], match["version"], match["sha256"]) == ("torch", "2.1.0+cpu", digest)
    assert (match["artifact"], match["tags"]) == (published, ["cp311-cp311-linux_x86_64"])


def test_other_files_are_passed_over_and_counted(symdb, folder):
    wheel(folder / "deep" / "er", "p", "1", {})
    (folder / "notes.txt").write_text("x")
    (folder / "._p-1-py3-none-any.whl").write_bytes(b"\0\5\x16\7")
    (folder / "source-1.0.tar.bz2").write_bytes(bz2.compress(tarball({"setup.py": b""})))
    (folder / "loop").symlink_to(folder)
    assert "Passed over 3 other files." in symdb.text("index", folder)
    assert symdb.index(folder)["passed_over"] == 3
    assert symdb.json("list")["total"] == 1
    failed = symdb.index(folder / "source-1.0.tar.bz2", folder / "notes.txt", status=1)["failed"]
    assert len(failed) == 2


def test_wheel_metadata_is_read_as_headers(symdb, folder):
    metadata = "Requires-Dist: a>=1;\r\n python_version<'4'\r\n\r\nRequires-Dist: only-prose\r\n"
    vendored = {"p/_vendor/v-2.dist-info/METADATA": "Name: v", "p/_vendor/v-2.dist-info/WHEEL": ""}
    symdb.index(wheel(folder, "My_Pkg.X", "1", vendored, metadata=metadata))
    (artifact,) = symdb.json("show", "my.pkg_x")["artifacts"]
    assert artifact["package"] == "my-pkg-x"
    assert artifact["dependencies"] == ["a>=1; python_version<'4'"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2])
def test_other_zip_methods_are_read(symdb, folder, method):
    symdb.index(wheel(folder, "p", "1", {"a": exporting("f")}, method=method))
    assert symdb.versions("f") == ["1"]


@pytest.mark.parametrize("extension", EXTENSIONS[1:])
def test_conda_links_names_and_concatenated_streams(symdb, folder, extension):
    compress = zstd if extension == ".conda" else bz2.compress
    files = {
        "./lib/bibliothèque.so.1": exporting("f"),
        "lib/same.so": HardLink("./lib/bibliothèque.so.1"),
        "lib/link.so": Symlink("same.so"),
        "info/recipe/test.so": exporting("g"),
    }

    def in_two(content):
        return compress(content[:3000]) + compress(content[3000:])

    symdb.index(conda(folder, "p", "1", files, "h1_2", extension, in_two, depends=["libz >=1"]))
    paths = [match["path"] for match in symdb.json("who-exports", "f")["matches"]]
    assert paths == ["lib/bibliothèque.so.1", "lib/same.so"]
    symdb.run("who-exports", "g", status=1)
    (artifact,) = symdb.json("show", "p==1=h1_2")["artifacts"]
    assert artifact["symlinks"] == [{"path": "lib/link.so", "target": "same.so"}]
    assert artifact["dependencies"] == ["libz >=1"]


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 0x40]) + content[at + 1 :]


DAMAGE = {
    "empty": (lambda content: b"", "empty"),
    "half": (lambda content: content[: len(content) // 2], "truncated"),
    "last bytes": (lambda content: content[:-6], "truncated|zip directory"),
    "flipped": (lambda content: flip(content, len(content) // 2), "CRC|corrupt"),
    "web page": (lambda content: b"<!DOCTYPE html><title>404</title>", "HTML"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_damaged_package_is_named_left_out_and_retried(symdb, folder, extension, damage):
    package(extension, folder, "good", "1", {"a.so": exporting("f")})
    bad = package(extension, folder, "bad", "2", {"a.so": exporting("f") + NOISE})
    sound = bad.read_bytes()
    spoil, causes = DAMAGE[damage]
    bad.write_bytes(spoil(sound))
    for _ in range(2):
        errors = symdb.run("index", folder, status=1).stderr
        (line,) = (line for line in errors.splitlines() if bad.name in line)
        assert any(cause in line.split(bad.name)[1] for cause in causes.split("|"))
        assert symdb.versions("f") == ["1"]
    bad.write_bytes(sound)
    assert symdb.index(folder)["indexed"] == 1
    assert symdb.versions("f") == ["2", "1"]


def test_damage_to_a_library_s_magic_is_not_mistaken_for_another_file(symdb, folder):
    path = wheel(folder, "p", "1", {"a.so": exporting("f")}, method=zipfile.ZIP_STORED)
    path.write_bytes(flip(path.read_bytes(), path.read_bytes().index(b"\x7fELF")))
    assert "CRC" in symdb.index(path, status=1)["failed"][0]["cause"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_one_bad_binary_is_recorded_and_never_counts_as_absence(symdb, folder, extension):
    package(extension, folder, "p", "1", {"a.so": exporting("f")})
    package(extension, folder, "p", "2", {"a.so": exporting("f")[:700], "b.so": exporting("g")})
    assert "a.so cannot be read: it is truncated" in symdb.run("index", folder).stderr
    assert symdb.versions("g") == ["2"]
    assert symdb.json("show", "p==2")["artifacts"][0]["unreadable"][0]["path"] == "a.so"
    reply = symdb.json("who-exports", "f")
    assert (reply["absent"], reply["undetermined"][0]["versions"]) == ([], ["2"])


def test_a_package_that_declares_a_huge_member_is_refused(symdb, folder):
    header = bytearray(tarball({"big": b""})[:512])
    header[124:136] = b"%011o\0" % (7 << 30)
    header[148:156] = b"%06o\0 " % (sum(header[:148]) + 8 * 32 + sum(header[156:]))
    path = conda(folder, "p", "1", {}, compress=lambda _: zstd(bytes(header) + bytes(4096)))
    assert "limit" in symdb.index(path, status=1)["failed"][0]["cause"]


def test_a_second_run_skips_by_time_and_by_hash(symdb, folder, tmp_path):
    path = wheel(folder, "p", "1", {"a.so": exporting("f")})
    shutil.copy(path, folder / "copy.whl")
    first = symdb.index(folder)
    assert (first["indexed"], first["already_indexed"]) == (1, 1)
    generation = symdb.json("stats")["generation"]
    assert symdb.run("index", folder).stderr == ""
    assert symdb.json("stats")["generation"] == generation
    moved = folder.rename(tmp_path / "moved")
    assert symdb.index(moved)["already_indexed"] == 2
    symdb.run("remove", "p")
    assert symdb.index(moved)["indexed"] == 1


def test_endless_tags_are_refused(symdb, folder):
    lines = "\nTag: ".join(f"py{n}.cp{n}-none-any" for n in range(600))
    path = folder / "renamed.whl"
    with zipfile.ZipFile(path, "w") as out:
        out.writestr("p-1.dist-info/METADATA", "Name: p\nVersion: 1\n")
        out.writestr("p-1.dist-info/WHEEL", f"Tag: {lines}\n")
    assert "1,024 tags" in symdb.index(path, status=1)["failed"][0]["cause"]


def test_endless_segments_are_refused(symdb, folder):
    content = patched(exporting("f") + bytes(1 << 17), 0x38, "<H", 2000)
    reply = symdb.index(wheel(folder, "p", "1", {"x.so": content}))
    assert "1,024 segments" in reply["incomplete"][0]["unreadable"][0]["cause"]


def test_lzma_members_are_read_and_checked(symdb, folder):
    path = wheel(folder, "p", "1", {"x.so": exporting("f") + bytes(300_000)}, method=14)
    symdb.index(path)
    assert symdb.versions("f") == ["1"]
    content = path.read_bytes()
    path.write_bytes(content[:300] + bytes([content[300] ^ 1]) + content[301:])
    assert "x.so" in symdb.index(path, status=1)["failed"][0]["cause"]
