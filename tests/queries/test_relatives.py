"""Related names, and the spellings of a question."""

import json

import pytest

from builders import conda, exporting, library, run

OLD = "_ZN5torch3jit17parseSchemaOrNameERKSs"
NEW = OLD[:-2] + "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


@pytest.fixture
def torch(symdb, folder):
    for version, name in (("2.3", NEW), ("2.4", NEW + "b")):
        conda(folder, "torch", version, {"lib/libt.so": exporting(name, "iJIT_NotifyEvent")})
    symdb.index(folder)
    return symdb


def relatives(reply):
    return [(r["name"], *r["differences"]) for r in reply["relatives"]]


def test_a_miss_offers_the_nearest_relative_first(torch):
    reply = torch.json("who-exports", OLD, status=1)
    assert reply["matches"] == []
    assert relatives(reply) == [(NEW, "string-abi"), (NEW + "b", "string-abi", "parameters")]
    assert "adds parameter 2, bool" in torch.text("who-exports", OLD, status=1)


def test_a_hit_offers_relatives_only_for_versions_without_it(torch):
    reply = torch.json("who-exports", NEW)
    assert relatives(reply) == [(NEW + "b", "parameters")]
    assert [m["version"] for m in reply["relatives"][0]["matches"]] == ["2.4"]
    assert torch.json("who-exports", NEW, "--package", "torch==2.3")["relatives"] == []


@pytest.mark.parametrize("tool", ["c++filt", "llvm-cxxfilt-19"])
def test_demangled_text_finds_the_name(torch, tool):
    assert torch.versions(run(tool, NEW, text=True).stdout) == ["2.3"]
    reply = torch.json("who-exports", run(tool, OLD, text=True).stdout, status=1)
    assert relatives(reply)[0] == (NEW, "string-abi")


def test_a_qualified_name_finds_every_overload(torch):
    assert torch.versions("torch::jit::parseSchemaOrName") == ["2.3", "2.4"]


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        (f"`{NEW}'", "quotes"),
        (f"\u2018{NEW}\u2019", "quotes"),
        (f" {NEW}\r", "spaces"),
        (f"{NEW[:20]}\n  {NEW[20:]}", "spaces"),
        (f"{NEW}.", "punctuation"),
    ],
)
def test_stray_characters_are_taken_off_and_named(torch, text, repair):
    reply = torch.json("who-exports", text)
    assert [m["name"] for m in reply["matches"]] == [NEW]
    assert repair in reply["repairs"]
    assert repair in torch.text("who-exports", text)


@pytest.mark.parametrize(
    ("text", "name", "code"),
    [
        (NEW[1:], NEW, "lost-underscore"),
        ("_" + NEW, NEW, "extra-underscore"),
        (NEW[:30], NEW, "truncated"),
        (NEW[:30] + "\u2026", NEW, "truncated"),
        (NEW[1:30], NEW, "truncated"),
        (NEW.lower(), NEW, "letter-case"),
        ("ijit_notifyevent", "iJIT_NotifyEvent", "letter-case"),
        ("torch::jit::parseschemaorname", NEW, "letter-case"),
        (OLD[1:], NEW, "lost-underscore"),
        ("parseSchemaOrName", NEW, "moved"),
    ],
)
def test_a_damaged_name_is_offered_and_never_matched(torch, text, name, code):
    reply = torch.json("who-exports", text, status=1)
    assert reply["matches"] == []
    assert reply["relatives"][0]["name"] == name
    assert code in reply["relatives"][0]["differences"]


def test_c_names_have_relatives(symdb, folder):
    names = exporting("add_12_4", "_Z5greeti", "open_file", script="V2 { global: *; };")
    symdb.index(conda(folder, "p", "1", {"lib/libp.so": names}))
    for text, expected in {
        "add_12_1": [("add_12_4", "name-version")],
        "greet": [("_Z5greeti", "c-linkage")],
        "_Z9open_filePKc": [("open_file", "c-linkage")],
        "open_file@V1": [("open_file", "symbol-version")],
        "V2_1": [],
    }.items():
        assert relatives(symdb.json("who-exports", text, status=1)) == expected


def test_a_common_word_in_another_class_is_no_relative(symdb, folder):
    methods = [f"_ZN3C{n:02}4sizeEv" for n in range(40)]
    symdb.index(conda(folder, "p", "1", {"lib/libp.so": exporting(*methods)}))
    assert symdb.json("who-exports", "_ZN5Other4sizeEv", status=1)["relatives"] == []


def test_the_twin_is_found_among_thousands_of_instances(symdb, folder):
    calls = [f"_ZN1KI5T{n:04}E4callERK{NEW[len(OLD) - 2 :]}" for n in range(3000)]
    symdb.index(conda(folder, "p", "1", {"lib/libp.so": exporting(*calls)}))
    reply = symdb.json("who-exports", "_ZN1KI5T2718E4callERKSs", status=1)
    assert relatives(reply)[0] == (calls[2718], "string-abi")


@pytest.mark.parametrize(("flag", "abi"), [(0, "pre-cxx11"), (1, "cxx11")])
def test_the_string_abi_of_a_binary_is_shown(symdb, folder, flag, abi):
    source = "#include <string>\nint size(const std::string& s) { return s.size(); }"
    code = library(source, f"-D_GLIBCXX_USE_CXX11_ABI={flag}", language="c++")
    symdb.index(conda(folder, "p", "1", {"lib/a.so": code, "lib/b.so": exporting("_Z5UsesSslv")}))
    binaries = symdb.json("show", "p")["artifacts"][0]["binaries"]
    assert [binary["string_abi"] for binary in binaries] == [abi, None]


LISTERS = ["nm -Du", "nm -DuC", "nm -DuA", "nm -DuP", "objdump -T", "objdump -TC"]
LISTERS += ["llvm-objdump-19 -T", "readelf -W --dyn-syms", "readelf -WC --dyn-syms"]


@pytest.mark.parametrize("tool", LISTERS)
def test_a_listing_keeps_a_symbols_version(torch, tmp_path, tool):
    (tmp_path / "ext.so").write_bytes(library("int own() { return puts(0); }"))
    listing = run(*tool.split(), tmp_path / "ext.so", text=True).stdout
    assert "\nputs@GLIBC_2." in "\n" + torch.text("who-exports", "-", input=listing, status=1)


@pytest.mark.parametrize("tool", LISTERS)
def test_a_listing_is_a_batch(torch, tmp_path, tool):
    (tmp_path / "ext.so").write_bytes(exporting("own", imports=(NEW, "nobodys")))
    listing = run(*tool.split(), tmp_path / "ext.so", text=True).stdout
    lines = torch.text("who-exports", "-", "--json", input=listing, status=1).splitlines()
    found = {r["symbol"]: r["total"] for r in map(json.loads, lines) if r["symbol"] != "own"}
    assert found.pop("nobodys") == 0
    assert list(found.values()) == [1]


def test_a_batch_keeps_its_order(torch):
    names = [NEW, OLD, "iJIT_NotifyEvent"] * 400
    result = torch.run("who-exports", "-", input="\r\n".join(names), status=1)
    lines = result.stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == names
    assert lines[0].endswith("torch (conda linux-x86_64) 2.3")
    assert f"not found; nearest is {NEW} (string-abi" in lines[1]
    assert result.stderr == "800 of 1,200 symbols found.\n"


def test_search_leaves_out_version_markers(symdb, folder):
    code = exporting("KDF_new", "old_KDF", "_ZN3Foo4sizeEv", script="KDF_1.0 { global: *; };")
    symdb.index(conda(folder, "p", "1", {"lib/libp.so": code}))
    for arguments, names in {
        ("KDF",): ["KDF_new", "old_KDF"],
        ("KDF*",): ["KDF_new"],
        ("-i", "foo::SIZE"): ["_ZN3Foo4sizeEv"],
        ("--regex", r"^(old|x)_|::size\(\)$"): ["_ZN3Foo4sizeEv", "old_KDF"],
    }.items():
        assert [s["name"] for s in symdb.json("search", *arguments)["symbols"]] == names
    symdb.run("search", "foo::size", status=1)
    symdb.run("who-exports", "KDF_1.0")
    assert symdb.json("search", "--regex", "(", status=2)["error"]["code"] == "usage"


def test_the_next_page_of_overloads_goes_on(symdb, folder):
    symdb.index(
        *(
            conda(folder, p, "1", {"a.so": exporting("_ZN1n1fEi", "_ZN1n1fEb")})
            for p in ("early", "late")
        )
    )
    cursor = symdb.json("who-exports", "n::f", "--limit", "2")["next"]
    text = symdb.text("who-exports", "n::f", "--limit", "2", "--after", cursor)
    assert "late" in text and "early" not in text


def test_search_takes_the_spellings_that_symdb_and_nm_print(torch):
    for pattern in ("parseSchemaOrName(std::__cxx11::string const&)", "_" + NEW):
        assert NEW in [one["name"] for one in torch.json("search", pattern)["symbols"]]
