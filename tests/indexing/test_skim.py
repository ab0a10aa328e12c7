"""A skimmed library has the symbols and link facts of a whole read, or is read whole."""

import json
import os
import random
import zipfile
import zlib
from unittest import mock

import deflate
import pytest
from isal import isal_zlib
from zlib_ng import zlib_ng

from builders import edited, wheel, without_sections
from faulty_server import faulty
from harness import Symdb
from odd_binaries import padded_library, with_zlib
from servers import write_simple_index

pytestmark = pytest.mark.usefixtures("own_settings")
ROUNDS = int(os.environ.get("SYMDB_SKIM_ROUNDS", "36"))


COMPRESSORS = {
    "zlib 1": with_zlib(1),
    "zlib 6": with_zlib(6),
    "zlib 9, long blocks": with_zlib(9, memory=9),
    "short blocks": with_zlib(6, memory=1),
    "stored blocks": with_zlib(0),
    "fixed codes": with_zlib(6, zlib.Z_FIXED),
    "no matches": with_zlib(6, zlib.Z_HUFFMAN_ONLY),
    "flushed": with_zlib(6, flush=zlib.Z_SYNC_FLUSH),
    "zlib-ng": with_zlib(5, module=zlib_ng),
    "ISA-L": lambda content: isal_zlib.compress(content, 2, wbits=-15),
    "libdeflate": lambda content: bytes(deflate.deflate_compress(content, 9)),
    "a stored member": None,
}
LINKERS = [
    (),
    ("-Wl,--hash-style=sysv",),
    ("-Wl,-z,noseparate-code",),
    ("-B/usr/lib/llvm-19/bin", "-fuse-ld=lld"),
]
EDITS = [
    lambda content: content,
    without_sections,
    lambda content: edited(content, "patchelf", "--set-soname", "lib" + "x" * 200 + ".so"),
    lambda content: edited(content, "patchelf", "--add-needed", "libm.so.6") + bytes(3 << 20),
    lambda content: (
        content + random.Random(1).randbytes(len(content))
    ),  # The tables are in the middle.
]


def wheel_packed_by(pack, folder, version, files, **options):
    class Packer:
        content = b""

        def compress(self, piece):
            self.content += piece
            return b""

        def flush(self):
            return pack(self.content)

    if pack is None:
        return wheel(folder, "p", version, files, method=0, **options)
    with mock.patch("zipfile._get_compressor", lambda *_: Packer()):
        return wheel(folder, "p", version, files, **options)


def skimmed(symdb):
    return [one["skimmed"] for one in symdb.json("list", "--limit", "0")["artifacts"]]


def whole_read(tmp_path, *paths):
    symdb = Symdb(tmp_path / "whole")
    symdb.index(*paths)
    return symdb.everything()


@pytest.fixture(scope="module")
def large():
    content = padded_library(random.Random(0), 12 << 20, 300)
    return edited(content, "patchelf", "--set-soname", "libmoved-to-the-end.so")


def test_any_compressor_and_layout_give_the_records_of_a_whole_read(symdb, folder, tmp_path):
    rng = random.Random(1)
    bases = [padded_library(rng, 3 << 20, 400, *flags) for flags in LINKERS]
    for number in range(ROUNDS):
        pack = list(COMPRESSORS.values())[number % len(COMPRESSORS)]
        wheel_packed_by(
            pack, folder, str(number), {"p/libp.so": rng.choice(EDITS)(rng.choice(bases))}
        )
    symdb.index(folder, "--skim")
    assert symdb.everything() == whole_read(tmp_path, folder)
    assert all(skimmed(symdb))


def test_damage_gives_the_true_exports_or_a_failure(symdb, folder, large, tmp_path):
    sound = wheel(tmp_path, "p", "1", {"p/libp.so": large})
    reference = Symdb(tmp_path / "sound")
    reference.index(sound)
    expected = {one["name"] for one in json.loads(reference.listing("symbols", "p"))["matches"]}
    content, rng = sound.read_bytes(), random.Random(2)
    with zipfile.ZipFile(sound) as archive:
        end = archive.infolist()[1].header_offset
    for number in range(ROUNDS):
        damaged = bytearray(content)
        near = rng.randrange(50, 12_000)
        damaged[rng.choice([near, end - near, rng.randrange(50, end)])] ^= 1 << rng.randrange(8)
        (folder / f"p-1-{number}-cp311-cp311-linux_x86_64.whl").write_bytes(damaged)
    reply = symdb.index(folder, "--skim", status=1)
    assert reply["failed"] and reply["indexed"]
    for artifact in symdb.json("list", "--limit", "0")["artifacts"]:
        found = json.loads(symdb.listing("symbols", artifact["sha256"]))["matches"]
        assert {one["name"] for one in found} == expected


def test_a_whole_read_replaces_a_skim_and_not_the_reverse(symdb, folder, large):
    path = wheel(folder, "p", "1", {"p/libp.so": large})
    symdb.index(path, "--skim")
    assert skimmed(symdb) == [True] and "skimmed" in symdb.text("show", "p")
    assert symdb.index(path, "--skim")["indexed"] == 0
    assert symdb.index(path)["indexed"] == 1
    assert symdb.index(path, "--skim")["indexed"] == 0
    assert skimmed(symdb) == [False] and "skimmed" not in symdb.text("show", "p")


def sync(symdb, tmp_path, *flags, fault=lambda request: None):
    with faulty(tmp_path / "root", fault) as server:
        return symdb.json("sync", "--all", "--index-url", f"{server.url}/simple", *flags)


@pytest.mark.parametrize("compressor", ["zlib 6", "libdeflate", "stored blocks", "a stored member"])
def test_sync_takes_only_the_ends(compressor, symdb, folder, large, tmp_path):
    path = wheel_packed_by(COMPRESSORS[compressor], folder, "1", {"p/libp.so": large})
    write_simple_index(tmp_path / "root", [path])
    reply = sync(symdb, tmp_path)
    assert reply["received_bytes"] < path.stat().st_size / 5 and reply["requests"] < 12
    assert symdb.everything() == whole_read(tmp_path, path)
    assert sync(symdb, tmp_path, "--whole")["received_bytes"] > path.stat().st_size
    assert skimmed(symdb) == [False]


def test_a_server_without_ranges_gives_a_whole_read(symdb, folder, large, tmp_path):
    write_simple_index(tmp_path / "root", [wheel(folder, "p", "1", {"p/libp.so": large})])
    sync(symdb, tmp_path, fault=lambda request: "no ranges")
    assert skimmed(symdb) == [False]


def test_a_member_of_a_sibling_is_not_fetched_again(symdb, folder, tmp_path):
    rng = random.Random(3)
    files = {f"p/lib{n}.so": padded_library(rng, 1 << 20, 10) for n in range(6)}
    paths = [wheel(folder, "p", "1", files, f"cp3{n}-cp3{n}-linux_x86_64") for n in (10, 11, 12)]
    size = paths[0].stat().st_size
    write_simple_index(tmp_path / "root", paths)
    assert size < sync(symdb, tmp_path)["received_bytes"] < 1.3 * size
    assert symdb.everything() == whole_read(tmp_path, *paths)
    symdb.run("verify")
    # Another package's word for a member counts for nothing.
    write_simple_index(tmp_path / "root", [wheel(folder, "q", "1", files)])
    assert sync(symdb, tmp_path)["received_bytes"] > size
