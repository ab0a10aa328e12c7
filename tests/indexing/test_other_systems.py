"""Mach-O and PE."""

import json
import re

import pytest

import compare_lief
from builders import dll, exporting, mach_o, patched, run, wheel
from harness import real_packages
from odd_binaries import ITANIUM, parse

TAGS = {
    "macos": "py3-none-macosx_11_0_arm64",
    "windows": "py3-none-win_amd64",
    "linux": "py3-none-linux_x86_64",
}


@pytest.fixture
def everywhere(symdb, folder):
    names = {"linux": "libcore.so", "macos": "libcore.dylib", "windows": "Core.dll"}
    for system, tag in TAGS.items():
        for version, parameters in (("1", "int"), ("2", "int, bool")):
            wheel(folder, "core", version, {names[system]: parse(parameters, system)}, tag)
    symdb.index(folder)
    return symdb


@pytest.mark.parametrize("fixups", ["-fixup_chains", "-no_fixup_chains"])
def test_mach_o_tables_equal_liefs(symdb, folder, tmp_path, fixups):
    source = """extern "C" { void f(), g(), h() __attribute__((weak_import)); extern int d; }
        __attribute__((weak)) int w() { return 1; } thread_local int t; int data = 1;
        int use() { f(); g(); if (h) h(); return d + w(); }"""
    for cpu in ("arm64", "x86_64"):
        base = mach_o(
            'extern "C" { void f() {} int d = 1; }', "-Wl,-install_name,@rpath/libb.dylib", cpu=cpu
        )
        (tmp_path / cpu).write_bytes(
            mach_o(source, f"-Wl,{fixups},-rpath,@loader_path", cpu=cpu, links=[base])
        )
    run("llvm-lipo-19", "-create", "arm64", "x86_64", "-output", "fat", cwd=tmp_path)
    package = wheel(
        folder,
        "p",
        "1",
        {"p/x.so": (tmp_path / "fat").read_bytes()},
        "py3-none-macosx_11_0_universal2",
    )
    symdb.index(package)
    count, differences = compare_lief.compare(symdb.command, package)
    assert (count >= 16, differences) == (True, [])
    assert [match["library"] for match in symdb.json("who-imports", "_f")["matches"]] == [
        "@rpath/libb.dylib"
    ] * 2
    assert symdb.json("who-imports", "h")["matches"][0]["binding"] == "weak"
    assert symdb.json("show", "p")["artifacts"][0]["binaries"][0]["rpath"] == "@loader_path"
    symdb.run("verify")


def test_pe_tables_equal_liefs(symdb, folder):
    source = """extern "C" { void f(), g(), late(); void __delayLoadHelper2() {} void secret() {}
        __declspec(dllexport) void use() { f(); g(); late(); } __declspec(dllexport) int data = 1; }"""
    flags = (
        "-Wl,/delayload:late.dll,/export:onward=other.target",
        "-Xlinker",
        "/export:secret,@9,NONAME",
    )
    hashed = f"Base-{'0a' * 16}.DLL"
    files = {"p/x.pyd": dll(source, *flags, imports={hashed: "f\ng @7 NONAME", "late.dll": "late"})}
    package = wheel(
        folder, "p", "1", files | {f"p.libs/{hashed}": dll("", cpu="aarch64")}, TAGS["windows"]
    )
    symdb.index(package)
    assert compare_lief.compare(symdb.command, package) == (7, [])
    assert symdb.json("who-imports", "late")["matches"][0]["use"] == "lazy"
    assert symdb.json("who-exports", "onward")["matches"][0]["forwarded_to"] == "other.target"
    assert symdb.json("who-needs", "LATE.DLL")["total"] == 1
    assert symdb.json("who-provides", "base.dll")["matches"][0]["vendored"]


def test_one_question_finds_a_symbol_on_every_system(everywhere):
    def systems(symbol, **options):
        return sorted(
            {match["os"] for match in everywhere.json("who-exports", symbol, **options)["matches"]}
        )

    assert systems("lib::parse") == systems("lib::parse(int)") == ["linux", "macos", "windows"]
    assert systems(ITANIUM) == systems("_" + ITANIUM) == ["linux", "macos"]
    assert (
        systems("?parse@lib@@YAXH@Z") == systems("void __cdecl lib::parse(int)")[-1:] == ["windows"]
    )
    assert len(everywhere.json("search", "lib::parse(int, bool)")["symbols"]) == 2
    assert everywhere.text("history", "lib::parse").count("bool") >= 2


def test_a_relative_on_another_system_says_so(everywhere):
    relatives = everywhere.json("who-exports", "_ZN3lib5parseEl", status=1)["relatives"]
    assert ["other-platform" in one["differences"] for one in relatives] == [
        False,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("system", ["macos", "windows"])
def test_diff_compat_and_explain_keep_to_their_system(everywhere, folder, system):
    source = "namespace lib { void parse(int); } void use() { lib::parse(1); }"
    if system == "macos":
        content = mach_o(source, "-Wl,-fixup_chains", links=[parse("int", system)])
        text = f"dlopen(/x/ext.so, 0x0002): Symbol not found: _{ITANIUM}"
    else:
        content = dll(source, imports={"CORE.dll": "?parse@lib@@YAXH@Z"})
        text = 'a.obj : error LNK2019: unresolved external symbol "x" (?parse@lib@@YAXH@Z)'
    package = wheel(folder, "app", "1", {"app/ext": content}, TAGS[system])
    assert [cell["state"] for cell in everywhere.json("compat", package, "core")["cells"]] == [
        "loads",
        "fails",
    ]
    (change,) = everywhere.json("diff", "core==1", "core==2", "--os", system)["changed"]
    assert change["differences"] == ["parameters"]
    finding = everywhere.json("explain", input=text + "\ncore==2\n", status=1)["findings"][0]
    assert finding["cause"] == "provider-too-new" and f"on {system}-" in finding["evidence"][0]
    findings = everywhere.json("check", package, status=1)["findings"]
    assert findings[0]["cause"] == "undeclared-provider"


def test_doctor_refuses_a_windows_python_of_no_version(symdb, tmp_path):
    (tmp_path / "python.exe").write_bytes(dll(""))
    assert "which Python it is" in symdb.run("doctor", tmp_path, status=2).stderr


def test_damaged_binaries_are_recorded_as_unreadable(symdb, folder):
    good = parse("int", "macos")
    files = {"a": good[:2000], "b": patched(good, 36, "<I", 0), "c": parse("int", "windows")[:1100]}
    (broken,) = symdb.index(wheel(folder, "p", "1", files, TAGS["macos"]))["incomplete"]
    assert [one["path"] for one in broken["unreadable"]] == ["a", "b", "c"]


def test_a_microsoft_name_that_would_print_as_terabytes_stays_raw(symdb, folder):
    name = "Vx@@"
    for _ in range(40):
        name = f"V?$t@{name}{'V1@' * 8}@@"
    name = f"?f@@YAX{name}@Z"
    symdb.index(wheel(folder, "p", "1", {"x.so": exporting("f")}))
    assert symdb.json("who-exports", name, status=1)["demangled"] == name


def test_real_wheels_equal_liefs(symdb):
    packages = real_packages("foreign", "numpy-2.3.0-*", "cryptography-*")
    symdb.index(*packages)
    for package in packages:
        count, differences = compare_lief.compare(symdb.command, package)
        assert (count > 500, differences) == (True, [])


def test_mach_os_underscore_finds_no_c_name_elsewhere(symdb, folder):
    wheel(folder, "p", "1", {"x.so": mach_o('extern "C" void f() {}')}, TAGS["macos"])
    symdb.index(folder, wheel(folder, "p", "1", {"x.so": exporting("f")}))
    assert [match["os"] for match in symdb.json("who-exports", "_f")["matches"]] == ["macos"]
    reply = symdb.json("who-exports", "_f", "--os", "linux", status=1)
    assert reply["relatives"][0]["differences"] == ["extra-underscore"]
    reply = symdb.json("who-exports", "g", "--package", "p", "--kind", "static", status=1)
    assert [versions["os"] for versions in reply["undetermined"]] == ["macos"]


def test_an_empty_parameter_list_is_one_on_every_system(symdb, folder):
    wheel(folder, "p", "1", {"x.so": exporting("_ZN3lib5parseEv")})
    symdb.index(folder, wheel(folder, "p", "1", {"x.dll": parse("", "windows")}, TAGS["windows"]))
    for text in ("lib::parse()", "lib::parse(void)"):
        assert symdb.json("who-exports", text)["total"] == 2
        assert "absent" not in symdb.text("who-exports", text)


def test_windows_spellings_of_imports_and_paths_are_read(everywhere):
    reply = everywhere.json("who-exports", "__imp_?parse@lib@@YAXH@Z")
    assert (reply["total"], reply["repairs"]) == (1, ["import-prefix"])
    everywhere.json("who-exports", "__imp_" + ITANIUM, status=1)
    assert everywhere.json("who-provides", r"C:\x\core.dll")["total"] == 2


@pytest.mark.parametrize(
    ("text", "cause", "words"),
    [
        (f'Undefined symbols for architecture x86_64:\n "_{ITANIUM}", referenced from:', "underlinked", "no indexed build for macos-x86_64"),
        ("Library not loaded: @rpath/libcore.dylib", "missing-library", "builds for macos-aarch64"),
        (f"dlopen(/x/-packages/a/a.so, 0x0002): Symbol not found: _{ITANIUM}", "provider-too-new", "may be too new"),
        ("Symbol not found: _f\n Expected in: /usr/lib/libc++.1.dylib", "runtime-too-old", "update macOS"),
        ("Symbol not found: _f", "unknown", "no library indexed for macos"),
        ("tried: '/x/a.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))", "wrong-arch", "need 'arm64'"),
        ("DLL load failed while importing _C: %1 is not a valid Win32 application.", "wrong-arch", "another processor"),
        ("DLL load failed while importing _C: A dynamic link library (DLL) initialization routine failed.", "runtime-too-old", "fails as it starts"),
    ],
)  # fmt: skip
def test_explain_speaks_of_the_system_in_the_text(everywhere, text, cause, words):
    findings = everywhere.json("explain", input=text, status=1)["findings"]
    assert findings[0]["cause"] == cause and words in json.dumps(findings)
    assert not re.search(r"\bldd|\bLD_LIBRARY_PATH", json.dumps(findings))


def test_damage_that_does_not_bear_on_linking_costs_no_symbol(symdb, folder):
    good = parse("int", "macos")
    function_starts = good.index(bytes.fromhex("2600000010000000"))
    content = patched(good, function_starts + 12, "<I", 0xFF000000)
    assert not symdb.index(wheel(folder, "p", "1", {"a": content}, TAGS["macos"]))["incomplete"]
    assert symdb.versions(ITANIUM) == ["1"]


def test_overlapping_sections_are_damage_and_not_an_empty_library(symdb, folder):
    good = parse("int", "windows")
    content = patched(good, good.index(b".text\0") + 8, "<I", 0xE000)
    (broken,) = symdb.index(wheel(folder, "p", "1", {"a": content}, TAGS["windows"]))["incomplete"]
    assert broken["unreadable"][0]["cause"] == "its sections overlap"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("[WinError 193] %1 is not a valid Win32 application", "Windows refuses a module or a DLL"),
        (
            "'/a/x.so' (mach-o file, but is an incompatible architecture (have (x86_64), need (arm64e)))",
            "x.so is for another architecture (have (x86_64), need (arm64e)).",
        ),
    ],
)
def test_a_refusal_for_the_processor_is_worded_whole(symdb, text, summary):
    assert summary in symdb.json("explain", input=text, status=1)["findings"][0]["summary"]
