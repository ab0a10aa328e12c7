"""A pair that links need not have been made for each other."""

import pytest

from builders import wheel
from venvs import module, shared

CXX_NAME, C_NAME = "_ZN3c105parseEv", "aoti_torch_call"
LIBRARY = shared("libtorch.so", CXX_NAME, C_NAME)
RELEASED = {"2.7.0": (2025, 4, 1), "2.8.0": (2025, 8, 1), "2.9.0": (2025, 10, 1)}


@pytest.fixture
def torch(symdb, folder):
    for version, day in RELEASED.items():
        wheel(folder, "torch", version, {"torch/lib/libtorch.so": LIBRARY}, built=day)
    symdb.index(folder)
    return symdb


def extension(folder, name=CXX_NAME, version="1", requires="", built=(2025, 9, 1)):
    files = {"codec/ext.so": module("ext", calls=[name], links=[LIBRARY])}
    metadata = f"Requires-Dist: {requires}\n" if requires else ""
    return wheel(folder, "codec", version, files, metadata=metadata, built=built)


@pytest.mark.parametrize(
    ("options", "basis", "cells"),
    [
        ({"requires": "torch==2.7.*"}, "pin", [True, False, False]),
        ({"version": "1+pt29cu126"}, "file-name", [False, False, True]),
        ({}, "date", [False, True, False]),
        ({"requires": "torch>=2.7"}, "date", [False, True, False]),
        ({"name": C_NAME}, "stable-interface", [True, True, True]),
        ({"built": (1980, 1, 1)}, "unknown", [None, None, None]),
    ],
)
def test_compat_gives_both_answers(torch, folder, options, basis, cells):
    reply = torch.json("compat", extension(folder, **options), "torch")
    assert [cell["state"] for cell in reply["cells"]] == ["loads"] * 3
    assert [cell["made_for"] for cell in reply["cells"]] == cells
    assert reply["consumers"][0]["made_for_basis"] == basis


def test_the_table_says_ok_only_for_the_release_that_it_was_made_for(torch, folder):
    lines = torch.text("compat", extension(folder), "torch", "--grid").splitlines()
    assert [line.split() for line in lines[1:4]] == [
        ["2.7.0", "links"],
        ["2.8.0", "ok"],
        ["2.9.0", "links"],
    ]


def test_the_lists_set_apart_the_releases_that_only_link(torch, folder):
    torch.index(extension(folder), extension(folder, version="2", built=(2025, 11, 1)))
    lines = torch.text("compat", "codec", "torch").splitlines()
    assert [" ".join(line.split()) for line in lines[:3]] == [
        "codec works with torch",
        "2 2.9.0 (only links: 2.8.0, 2.7.0)",
        "1 2.8.0 (only links: 2.9.0, 2.7.0)",
    ]
