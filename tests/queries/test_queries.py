"""Lookups and listings, as a user and a program see them."""

import json
import os
import random
import subprocess

import pytest

from builders import AARCH64, archive, compiled, conda, exporting, library, run, wheel
from harness import BUILD, Symdb


def build_sample(folder):
    for version, name in [("1.10", "g"), ("1.9", "f"), ("1.2", "f"), ("2.0", "g")]:
        conda(folder, "lib_x", version, {"lib/libx.so": exporting(name)}, depends=["python 3.9.*"])
    conda(folder, "lib_x", "1.9", {"lib/libx.so": exporting("g")}, build="1")
    arm = {"w/a.so": exporting("f", compiler=AARCH64)}
    wheel(folder, "w", "1.0", arm, tag="cp38-abi3-linux_x86_64")
    wheel(folder, "w", "2.0", {}, tag="py3-none-any", metadata="Requires-Python: >=3.10\n")
    wheel(folder, "w", "3.0", {}, tag="cp311-cp311-win32")
    static = archive([("f.o", compiled("void f(void) {}", "-c"))])
    wheel(folder, "user", "5", {"u.so": exporting("u", imports=("f",)), "libf.a": static})
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    root = tmp_path_factory.mktemp("sample")
    symdb = Symdb(root / "db")
    symdb.packages = build_sample(root / "packages")
    symdb.index(root / "packages")
    return symdb


def test_the_answer_is_grouped_and_says_where_the_symbol_stops(sample):
    assert sample.text("who-exports", "f") == (
        "f (function)\n\n"
        "  lib_x  conda linux-x86_64  lib/libx.so\n"
        "    exported by  1.2, 1.9 (1 of 2 builds)\n"
        "    absent from  1.10, 2.0\n\n"
        "  user  wheel linux-x86_64  libf.a (static archive)\n"
        "    exported by  5\n\n"
        "  w  wheel linux-aarch64  w/a.so\n"
        "    exported by  1.0\n"
        "    absent from  2.0\n\n"
        "4 of the 9 indexed artifacts export it.\n"
    )


def test_json_follows_the_contract(sample):
    reply = sample.json("who-exports", "f", "--package", "lib-x")
    assert (reply["total"], reply["total_exact"], reply["next"]) == (2, True, None)
    assert len(reply["matches"][0].pop("sha256")) == 64
    assert reply["matches"][0] == {
        **{"ecosystem": "conda", "package": "lib_x", "version": "1.2", "build": "0"},
        **{"os": "linux", "arch": "x86_64", "artifact": "lib_x-1.2-0.conda", "source": None},
        **{"tags": [], "yanked": False, "path": "lib/libx.so", "member": None, "kind": "shared"},
        **{"name": "f", "symbol_version": None, "default_version": True},
        **{"binding": "global", "type": "func"},
    }
    platform = {"ecosystem": "conda", "package": "lib_x", "os": "linux", "arch": "x86_64"}
    assert reply["absent"] == [{**platform, "versions": ["1.10", "2.0"]}]


@pytest.mark.parametrize(
    ("options", "versions"),
    [
        ("--arch arm64", ["1.0"]),
        ("--ecosystem conda", ["1.2", "1.9"]),
        ("--kind static", ["5"]),
        ("--python 3.12", ["1.0"]),
        ("--python 3.9", ["1.2", "1.9", "1.0"]),
        ("--os linux --package w --package lib_x==1.9.0", ["1.9", "1.0"]),
        ("--package lib_x-1.2-0.conda", ["1.2"]),
    ],
)
def test_filters(sample, options, versions):
    assert sample.versions("f", *options.split()) == versions


def test_a_miss_says_what_was_searched(sample):
    text = sample.text("who-exports", "f", "--os", "macos", "--package", "nope", status=1)
    assert "Searched 9 artifacts of 3 packages" in text
    assert "--package nope --os macos" in text
    assert "nope is not indexed" in text
    assert "though others do" in text and "who-imports" in text


def test_a_cut_list_says_so_and_can_be_continued(sample):
    assert "cut at 1 of 4" in sample.text("who-exports", "f", "--limit", "1")
    first = sample.json("who-exports", "f", "--limit", "1")
    assert first["absent"][0]["versions"] == ["1.10", "2.0"]
    assert sample.versions("f", "--after", first["next"]) == ["1.9", "5", "1.0"]
    assert "cut at 2 of 9" in sample.text("list", "--limit", "2")


def test_several_symbols_give_a_line_each_and_any_miss_exits_1(sample):
    lines = sample.text("who-imports", "f", "nothing", "--json", status=1).splitlines()
    assert [json.loads(line)["total"] for line in lines] == [1, 0]


def test_answers_do_not_depend_on_the_order_of_indexing(sample, symdb):
    for package in random.Random(3).sample(sample.packages, len(sample.packages)):
        symdb.index(package)
    for command in (["who-exports", "f", "g"], ["list"], ["show", "lib_x"], ["symbols", "lib_x"]):
        assert symdb.text(*command, "--json") == sample.text(*command, "--json")


def test_symbol_versions(symdb, folder):
    source = 'void a(void) {} void b(void) {} __asm__(".symver a,f@V1\\n.symver b,f@@V2");'
    symdb.index(wheel(folder, "p", "1", {"a.so": library(source, script="V1 {}; V2 {} V1;")}))
    for symbol, versions in [("f", "V1 V2"), ("f@V1", "V1"), ("f@V2", "V2"), ("f@@V2", "V2")]:
        matches = symdb.json("who-exports", symbol)["matches"]
        assert [match["symbol_version"] for match in matches] == versions.split()
    symdb.run("who-exports", "f@@V1", status=1)
    symdb.run("who-exports", "f@V3", status=1)


def test_long_lists_of_versions_become_runs_that_show_their_gaps(symdb, folder):
    for minor in range(0, 32, 2):
        wheel(folder, "p", f"1.{minor}", {"a.so": exporting("g" if minor == 10 else "f")})
    symdb.index(folder)
    text = symdb.text("who-exports", "f")
    assert "1.0 to 1.8 (5 indexed versions), 1.12 to 1.30 (10 indexed versions)\n" in text


def test_package_text_stays_text(symdb, folder):
    content = exporting("fXXXX").replace(b"fXXXX", b"f\x1b[H\xff")
    conda(folder, "p\x1b[2J", "1\r", {"a\n\x9b.so": content}, depends=["\x07"])
    outputs = [symdb.run("index", folder).stderr]
    name = symdb.json("list")["artifacts"][0]["sha256"]
    for command in (["list"], ["show", name], ["symbols", name], ["symbols", name, "--json"]):
        outputs.append(symdb.text(*command))
    assert all(line.isprintable() for output in outputs for line in output.split("\n"))
    assert symdb.json("symbols", name)["matches"][0]["name"] == "f\x1b[H\\xff"


def test_remove_takes_out_only_what_is_named(symdb, folder):
    symdb.index(*build_sample(folder))
    symdb.run("remove", "lib_x==1.9", "typo", status=1)
    assert symdb.json("remove", "lib_x==1.9", "--dry-run")["total"] == 2
    assert symdb.versions("f") == ["1.2", "1.9", "5", "1.0"]
    symdb.run("remove", "lib_x==1.9", "user")
    assert symdb.versions("f") == ["1.2", "1.0"]
    symdb.run("who-imports", "f", status=1)
    symdb.run("verify")


@pytest.mark.parametrize(
    "line",
    ["", "frobnicate", "who-exports", "list --arch sparc", "list --limit -1", "list --python x"]
    + ["show a>=1", "list --after zz", "stats --nope", "index"],
)
def test_usage_errors_exit_2_with_json(sample, line):
    assert sample.json(*line.split(), status=2)["error"]["code"] == "usage"


def test_every_command_has_help_with_examples(sample):
    overview = sample.text("--help").split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in overview.splitlines()]
    assert len(commands) >= 9
    for command in commands:
        assert f"symdb {command}" in sample.text(command, "--help").split("Examples:")[1]


def test_the_index_is_found_by_flag_then_variable_then_data_home(tmp_path):
    def place(*arguments, **variables):
        environment = {"HOME": "/home/nobody", **variables}
        command = [BUILD / "symdb", "remove", "p", *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 2
        return result.stderr.splitlines()[0].split()[-1]

    assert place() == "/home/nobody/.local/share/symdb"
    assert place(XDG_DATA_HOME="/none") == "/none/symdb"
    assert place(XDG_DATA_HOME="/none", SYMDB_DB="/none/a") == "/none/a"
    assert place("--db", "/none/b", SYMDB_DB="/none/a") == "/none/b"


def test_an_installed_copy_indexes_and_answers(symdb, folder, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    os.symlink(tmp_path / "prefix/bin/symdb", tmp_path / "link")
    symdb.command[0] = str(tmp_path / "link")
    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    assert symdb.versions("f") == ["1"]
