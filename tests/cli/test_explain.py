import json
import textwrap
from pathlib import Path

import pytest

from builders import exporting, wheel
from conftest import Symdb, real_packages

NAME = "_ZN5torch3jit17parseSchemaOrNameERKSs"
PATH = "/srv/env/lib/python3.11/site-packages/app/ext.so"
LINE = f"ImportError: {PATH}: undefined symbol: {NAME}"
POSTS = sorted((Path(__file__).parents[1] / "posts").glob("*.txt"))


def explain(symdb, text):
    reply = symdb.json("explain", input=text, status=1)
    assert all(finding["confidence"] != "proved" for finding in reply["findings"])
    return reply


SHAPES = [
    ("/x/a.so: undefined symbol: f, version libnvJitLink.so.12", {"symbol": "f", "symbol_version": "libnvJitLink.so.12", "consumer": "/x/a.so"}),
    ("python: symbol lookup error: /x/my dir/a.so: undefined symbol: f", {"consumer": "/x/my dir/a.so"}),
    ("AttributeError: /x/p.so: undefined symbol: f", {"provider": "/x/p.so", "consumer": None}),
    ("/x/a.so: symbol f, version V_1 not defined in file libp.so.1 with link time reference", {"symbol": "f", "symbol_version": "V_1", "library": "libp.so.1"}),
    ("/x/p.so: version ‘V_2’ not found (required by /x/a.so)", {"symbol_version": "V_2", "provider": "/x/p.so", "consumer": "/x/a.so"}),
    ("OSError: libp.so.5: cannot open shared object file: No such file", {"library": "libp.so.5"}),
    ("/x/a: error while loading shared libraries: libp.so: cannot open shared object file", {"library": "libp.so", "consumer": "/x/a"}),
    ("sh: /x/p.so: no version information available (required by /x/sh)", {"provider": "/x/p.so", "consumer": "/x/sh"}),
    ("/x/p.so: cannot allocate memory in static TLS block", {"kind": "refusal", "library": "p.so"}),
    ("p.so: cannot enable executable stack as shared object requires", {"kind": "refusal"}),
    ("/x/p.so: invalid ELF header", {"kind": "refusal"}),
    ("/x/p.so: file too short", {"kind": "refusal"}),
    ("p.so: wrong ELF class: ELFCLASS32", {"kind": "refusal"}),
    ("Error relocating /x/a.so: f: symbol not found", {"symbol": "f", "consumer": "/x/a.so"}),
    ("Error loading shared library libp.so: No such file or directory (needed by /x/a.so)", {"library": "libp.so", "consumer": "/x/a.so"}),
    ("a.cc:(.text+0x5): undefined reference to `n::f(int, char)'", {"kind": "link", "symbol": "n::f(int, char)"}),
    ("ld: /x/p.so: undefined reference to `f@V_1'", {"symbol": "f", "symbol_version": "V_1", "consumer": "/x/p.so"}),
    ("/x/p.so: error: undefined reference to 'f', version 'V_1'", {"symbol_version": "V_1"}),
    ("ld: a.o: undefined reference to symbol 'f@@V'\nld: /x/p.so: error adding symbols: DSO missing from command line", {"symbol": "f", "provider": "/x/p.so"}),
    ("ld: warning: libp.so, needed by /x/a.so, not found (try using -rpath)", {"library": "libp.so", "consumer": "/x/a.so"}),
    ("ld.lld: error: undefined symbol: n::f(int, char)\n>>> referenced by a.cc:3", {"symbol": "n::f(int, char)", "consumer": "a.cc:3"}),
    ("\tlibp.so.5 => not found", {"library": "libp.so.5"}),
    ("undefined symbol: f\t(/x/a.so)", {"symbol": "f", "consumer": "/x/a.so"}),
    ("  12:\t/x/a.so: error: symbol lookup error: undefined symbol: f (fatal)", {"symbol": "f", "consumer": "/x/a.so"}),
    ("/x/a.so: undefined symbol: typeinfo for at::TensorImpl", {"symbol": "typeinfo for at::TensorImpl"}),
    ("                 U f@V_1", {"symbol": "f", "symbol_version": "V_1"}),
    ("0000000000000000      DF *UND*\t0000000000000000  Base        f", {"symbol": "f"}),
    ("dlopen(/x/a.so, 0x0002): Symbol not found: __ZN1n1fEv\n  Referenced from: <AB> /x/b.so\n  Expected in: <CD> /x/p.dylib", {"symbol": "_ZN1n1fEv", "consumer": "/x/b.so", "provider": "/x/p.dylib", "os": "macos"}),
    ("dlopen(/x/a.so, 0x0002): symbol not found in flat namespace '_f'", {"symbol": "f", "consumer": "/x/a.so"}),
    ('Undefined symbols for architecture arm64:\n  "n::f(int)", referenced from:', {"symbol": "n::f(int)", "os": "macos"}),
    ("ld64.lld: error: undefined symbol: n::f()", {"os": "macos"}),
    ('a.obj : error LNK2019: unresolved external symbol "void f(void)" (?f@@YAXXZ) referenced in function main', {"symbol": "?f@@YAXXZ", "os": "windows"}),
    ("a.obj : error LNK2001: unresolved external symbol __imp_f", {"symbol": "f"}),
    ("lld-link: error: undefined symbol: f\n>>> referenced by a.obj:(main)", {"os": "windows", "consumer": "a.obj"}),
    ("Symbol not found: _f\n  Referenced from: /x/b.so (which was built for Mac OS X 10.15)\n", {"consumer": "/x/b.so"}),
    ("Library not loaded: @rpath/p.dylib\n  Reason: tried: '/x/p.dylib' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))", {"kind": "refusal", "provider": "/x/p.dylib"}),
    ("OSError: [WinError 127] The specified procedure could not be found", {"kind": "unnamed", "os": "windows"}),
    (r"FileNotFoundError: Could not find module 'C:\v\image.pyd' (or one of its dependencies).", {"library": r"C:\v\image.pyd"}),
    ("ImportError: DLL load failed while importing _C: The specified procedure could not be found.", {"kind": "unnamed", "symbol": None}),
]  # fmt: skip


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
