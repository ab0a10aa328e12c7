import json
import textwrap

import pytest

from builders import exporting, wheel
from harness import Symdb, real_packages
from pasted_errors import POSTS, SHAPES, explain

NAME = "_ZN5torch3jit17parseSchemaOrNameERKSs"
PATH = "/srv/env/lib/python3.11/site-packages/app/ext.so"
LINE = f"ImportError: {PATH}: undefined symbol: {NAME}"


@pytest.mark.parametrize(("text", "fields"), SHAPES)
def test_each_shape_of_message_is_read(symdb, text, fields):
    reply = explain(symdb, text)
    (error,) = reply["errors"]
    assert {key: error[key] for key in fields} == fields
    assert reply["findings"]


@pytest.mark.parametrize(
    "text",
    [
        repr([LINE]),
        json.dumps({"cells": [{"traceback": [f"\x1b[31m{LINE}\x1b[0m\n", "next\n"]}]}, indent=1),
        f"web_1  | {LINE}\r\nweb_1  | Traceback\r\n",
        f"2024-05-01T10:00:00.1234567Z E   {LINE}.",
        "".join(f"│ {line:<60} │\n" for line in textwrap.wrap(LINE, 60)),
        *(
            "\n".join(LINE[i : i + width] for i in range(0, len(LINE), width))
            for width in (44, 70, 80, 100)
        ),
        LINE.replace(" ", "%20"),
        LINE.replace(NAME, NAME[1:]),
        LINE.replace(NAME, f"“{NAME}”"),
        LINE.replace("_", "\\_"),
        LINE + "Traceback (most recent call last):",
        LINE[:-4] + "...",
        LINE.lower(),
        f"{LINE}\n{LINE}\n",
    ],
)
def test_wrapped_and_damaged_text_gives_the_same_error(symdb, folder, text):
    symdb.index(wheel(folder, "torch", "1", {"libtorch.so": exporting(NAME)}))
    (error,) = explain(symdb, text)["errors"]
    assert (error["symbol"], error["consumer"]) == (NAME, PATH)
    assert error["repairs"] or NAME in text.replace("\\_", "_")


def test_utf16_is_read(symdb, tmp_path):
    (tmp_path / "log.txt").write_text(LINE, encoding="utf-16")
    assert symdb.json("explain", tmp_path / "log.txt", status=1)["errors"][0]["symbol"] == NAME


def test_text_without_an_error_gets_what_to_run_next(symdb):
    assert "symdb doctor" in symdb.text("explain", input="ValueError: no\n", status=1)


def test_a_text_past_the_limits_is_refused_or_cut_with_a_note(symdb):
    assert "16,777,216" in symdb.run("explain", input="\n" * (17 << 20), status=2).stderr
    text = "".join(f"ImportError: {PATH}: undefined symbol: name{n}\n" for n in range(53))
    assert len(symdb.json("explain", input=text, status=1)["errors"]) == 50
    assert "first 50 of 53 errors" in symdb.text("explain", input=text, status=1)


def test_pasted_text_cannot_reach_the_terminal_or_the_shell(symdb):
    text = "/x/$(touch a)\x9b.so: cannot allocate memory in static TLS block"
    assert "\x9b" not in symdb.text("explain", input=text, status=1)
    assert explain(symdb, text)["findings"][0]["fixes"][0]["command"].startswith(
        ("export '", "export $'")
    )


@pytest.fixture(scope="module")
def real_index(tmp_path_factory):
    symdb = Symdb(tmp_path_factory.mktemp("real") / "db")
    patterns = (
        "mkl-2024.*",
        "libtorch-2.3.1-*",
        "libtorch-2.4.0-*",
        "pytorch-2.3.1-*",
        "cuda-nvrtc-12.1*",
    )
    symdb.index(
        *real_packages("conda", *patterns),
        *real_packages("wheels", "torch-2.1.0-*", "torch-2.4.0-*aarch64*"),
    )
    return symdb


@pytest.mark.parametrize("post", POSTS, ids=lambda post: post.stem)
def test_a_whole_post_gets_its_cause_from_the_index(real_index, post):
    reply = explain(real_index, post.read_text())
    cause = post.name.split(".")[0]
    for position in range(len(reply["errors"])):
        findings = [finding for finding in reply["findings"] if finding["error"] == position]
        if cause.startswith("listed-"):
            (finding,) = (one for one in findings if one["cause"] == cause.removeprefix("listed-"))
            assert any(line.startswith("to decide") for line in finding["evidence"])
        else:
            assert findings[0]["cause"] == cause
    assert len(reply["errors"]) == (2 if "mkl" in post.name else 1)
