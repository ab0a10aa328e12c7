"""symdb's own decoder, against libbz2's encoder. A wrong byte fails the block's CRC."""

import bz2
import random

import pytest

from builders import conda, exporting

RANDOM = random.Random(1)
CONTENTS = {
    "noise": RANDOM.randbytes(1_000_000),
    "zeros": bytes(30_000_000),
    "periodic": b"abc" * 700_000,
    "runs": b"".join(
        bytes([RANDOM.randrange(3)]) * RANDOM.choice([1, 2, 3, 4, 5, 8, 255, 259, 260])
        for _ in range(200_000)
    ),
    "skewed": bytes(min(255, int(RANDOM.expovariate(0.7))) for _ in range(300_000))
    + bytes(range(256)),
}


@pytest.mark.parametrize("level", [1, 9])
@pytest.mark.parametrize("kind", CONTENTS)
def test_every_kind_of_block_is_decoded(symdb, folder, kind, level):
    files = {"data": CONTENTS[kind], "x.so": exporting("f")}
    symdb.index(
        conda(
            folder,
            "p",
            "1",
            files,
            extension=".tar.bz2",
            compress=lambda tar: bz2.compress(tar, level),
        )
    )
    assert symdb.versions("f") == ["1"]


def test_streams_of_any_length_follow_each_other(symdb, folder):
    def in_pieces(tar):
        cuts = [0, 0, *sorted(RANDOM.sample(range(len(tar)), 200)), len(tar) - 1, len(tar)]
        return b"".join(
            bz2.compress(tar[a:b]) for a, b in zip(cuts, cuts[1:], strict=False)
        ) + bytes(9)

    symdb.index(
        conda(folder, "p", "1", {"x.so": exporting("f")}, extension=".tar.bz2", compress=in_pieces)
    )
    assert symdb.versions("f") == ["1"]


def test_no_cut_and_no_flipped_bit_passes(symdb, folder, tmp_path):
    good = conda(tmp_path, "p", "1", {"x.so": exporting("f")}, extension=".tar.bz2").read_bytes()
    damaged = [
        good[:size] for size in (*range(4, len(good), 23), *range(len(good) - 12, len(good)))
    ]
    damaged += [
        good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in range(4, len(good) - 1, 7)
    ]

    def is_refused_by_libbz2(content):
        try:
            return not bz2.decompress(content)
        except (OSError, ValueError):
            return True

    for number, content in enumerate(filter(is_refused_by_libbz2, damaged)):
        (folder / f"p-{number}-0.tar.bz2").write_bytes(content)
    assert len(symdb.index(folder, status=1)["failed"]) == number + 1
