"""The ELF reader, on files from real compilers, linkers and patchelf."""

import random
import struct

import pytest

import compare_readelf
from builders import (
    AARCH64,
    EXTENSIONS,
    archive,
    compiled,
    edited,
    exporting,
    library,
    package,
    patched,
    wheel,
    without_sections,
)

RICH = r"""
extern int data_import; void lazy_call(void); void taken(void);
void optional(void) __attribute__((weak));
int data = 1; __thread int first_tls;
__attribute__((weak)) void weak_one(void) {}
__attribute__((visibility("hidden"))) void hidden_one(void) {}
__attribute__((visibility("protected"))) void protected_one(void) {}
static void local_one(void) {}
static void *pick(void) { return local_one; }
void indirect(void) __attribute__((ifunc("pick")));
void old_f(void) {} void new_f(void) {}
__asm__(".symver old_f,f@V1"); __asm__(".symver new_f,f@@V2");
void *use(void) { lazy_call(); if (optional) optional(); return data_import ? taken : 0; }
"""
SCRIPT = "V1 { global: data; local: old_f; new_f; }; V2 { global: use; } V1;"


def rich(*flags, **options):
    return library(RICH, "-Wl,-soname,librich.so.1", *flags, script=SCRIPT, **options)


def binaries(symdb, folder, files):
    symdb.index(wheel(folder, "p", "1", files))
    (artifact,) = symdb.json("show", "p")["artifacts"]
    return artifact, {binary["path"]: binary for binary in artifact["binaries"]}


def symbols(symdb, path, *options):
    matches = symdb.json("symbols", "p", "--limit", "0", *options)["matches"]
    return [{**match, "path": None} for match in matches if match["path"] == path]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_every_kind_of_binary_equals_readelf(symdb, folder, extension):
    program = "extern char **environ; int main(void) { return !environ; }"
    unique = "inline int &n() { static int v; return v; } int g() { return n(); }"
    member = compiled(
        "int in_archive; int common; static int no; void u(); void v() { u(); }", "-c"
    )
    files = {
        "gnu.so": rich(),
        "sysv.so": rich("-Wl,--hash-style=sysv"),
        "old-layout.so": rich("-Wl,-z,noseparate-code"),
        "lld.so": rich("-fuse-ld=lld", compiler=("clang-19",)),
        "arm.so": rich(compiler=AARCH64),
        "unique.so": library(unique, compiler=("g++",), language="c++"),
        "patched": edited(rich(), "patchelf", "--set-rpath", "$ORIGIN/" + "x" * 5000),
        "bin/fixed": compiled(program, "-no-pie", "-fno-pie"),
        "bin/pie": compiled(program, "-pie", "-fpie"),
        "bin/static": compiled(program, "-static"),
        "lib.a": archive([("a.o", member), ("a_very_long_member_name.o", member), ("a.o", member)]),
    }
    path = package(extension, folder, "p", "1", files)
    symdb.index(path)
    counts, differences = compare_readelf.compare(symdb.command, path)
    assert differences == []
    assert counts["binaries"] == len(files)


def test_attributes_are_those_of_the_source(symdb, folder):
    binaries(symdb, folder, {"a.so": rich()})
    exports = {(m["name"], m["symbol_version"]): m for m in symbols(symdb, "a.so")}
    assert [exports["f", v]["default_version"] for v in ("V1", "V2")] == [False, True]
    assert exports["first_tls", None]["type"] == "tls"
    assert exports["indirect", None]["type"] == "ifunc"
    assert exports["weak_one", None]["binding"] == "weak"
    assert {("protected_one", None), ("V1", "V1")} <= exports.keys()
    assert not {"hidden_one", "local_one", "old_f"} & {name for name, _ in exports}
    uses = {m["name"]: m["use"] for m in symbols(symdb, "a.so", "--imports")}
    assert (uses["lazy_call"], uses["taken"], uses["data_import"]) == ("lazy", "eager", "eager")


def test_copied_data_is_an_import(symdb, folder):
    program = compiled("extern char **environ; int main(void) { return !environ; }", "-no-pie")
    assert binaries(symdb, folder, {"tool": program})[1]["tool"]["kind"] == "executable"
    symdb.run("who-exports", "environ", status=1)
    (match,) = symdb.json("who-imports", "environ")["matches"]
    assert (match["copy_relocation"], match["library"]) == (True, "libc.so.6")


@pytest.mark.parametrize("content", ["rich", "imports only"])
def test_section_headers_are_not_needed(symdb, folder, content):
    source = "void x(void); __attribute__((constructor)) static void c(void) { x(); }"
    whole = rich() if content == "rich" else library(source, "-nostdlib")
    (table_start,) = struct.unpack_from("<Q", whole, 0x28)
    files = {"whole": whole, "none": without_sections(whole), "cut": whole[:table_start]}
    _, found = binaries(symdb, folder, files)
    assert found["whole"]["imports"] > 0
    assert found["none"]["table_hash"] == found["cut"]["table_hash"] == found["whole"]["table_hash"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_tables_in_an_unlikely_place_take_another_pass(symdb, folder, extension):
    script = folder / "layout"
    script.write_text(
        "SECTIONS { . = SIZEOF_HEADERS; .note : { *(.note*) }"
        " . = ALIGN(4096); .text : { *(.text*) }"
        " . = ALIGN(4096); .rodata : { *(.rodata*) } .dynsym : { *(.dynsym) }"
        " .gnu.hash : { *(.gnu.hash) } .hash : { *(.hash) } .dynstr : { *(.dynstr) }"
        " . = ALIGN(4096); .dynamic : { *(.dynamic) } }"
    )
    source = "const char filler[8 << 20] = {1}; void far_away(void) {}"
    content = library(source, "-nostdlib", "-fuse-ld=lld", f"-T{script}", compiler=("clang-19",))
    assert content.index(b"far_away") > 8 << 20
    symdb.index(package(extension, folder, "p", "1", {"far.so": content}))
    assert symdb.versions("far_away") == ["1"]


def test_link_facts_are_recorded(symdb, folder):
    source = '#include <stdio.h>\n__thread int t; int f(void) { return puts("") + t; }'
    flags = ["-Wl,-soname,libx.so.2,-z,now,-z,execstack,--build-id=0xabcd"]
    flags += ["-Wl,--disable-new-dtags,-rpath,$ORIGIN/..", "-ftls-model=initial-exec"]
    _, found = binaries(
        symdb, folder, {"p-1.data/data/lib/x": library(source, *flags), "y": rich()}
    )
    x, y = found["p-1.data/data/lib/x"], found["y"]
    assert (x["soname"], x["rpath"], x["runpath"]) == ("libx.so.2", "$ORIGIN/..", None)
    assert (x["needed"], x["build_id"], x["kind"]) == (["libc.so.6"], "abcd", "shared")
    assert {"bind-now", "executable-stack", "static-tls"} <= set(x["flags"]) - set(y["flags"])
    assert {"library": "libc.so.6", "version": "GLIBC_2.2.5", "weak": False} in x["versions_needed"]
    assert y["versions_defined"] == ["V1", "V2"]
    assert (x["installed_path"], y["installed_path"]) == ("lib/x", "site-packages/y")


@pytest.mark.parametrize(("compiler", "ar"), [("gcc", "gcc-ar"), ("clang-19", "llvm-ar-19")])
def test_link_time_code_is_read_from_the_archive_map(symdb, folder, compiler, ar):
    member = compiled("void optimised(void) {}", "-c", "-flto", compiler=(compiler,))
    binaries(symdb, folder, {"x.a": archive([("lto.o", member)], ar=(ar, "qcs"))})
    assert [(m["name"], m["member"]) for m in symbols(symdb, "x.a")] == [("optimised", "lto.o")]


def test_other_machine_code_is_counted_and_skipped(symdb, folder):
    good = exporting("f")
    files = {
        "cuda": patched(good, 18, "<H", 190),
        "amd": patched(good, 18, "<H", 224),
        "riscv.so": patched(good, 18, "<H", 243),
        "i386.so": library("int f;", "-m32", "-nostdlib"),
        "x.o": compiled("int f;", "-c"),
        "x.debug": edited(good, "objcopy", "--only-keep-debug"),
        "script.so": b"INPUT(libfoo.so.1)",
        "empty.a": b"!<arch>\n",
    }
    artifact, found = binaries(symdb, folder, files)
    assert found == {}
    assert artifact["unreadable"] == []
    skipped = {row["reason"]: row["count"] for row in artifact["skipped"]}
    assert skipped == {"gpu-code": 2, "other-architecture": 2, "not-loadable": 2}


def test_mutated_binaries_never_end_the_run(symdb, folder):
    generator = random.Random(1)
    seeds = [rich("-s", "-Wl,-z,noseparate-code"), archive([("a.o", compiled("int a;", "-c"))])]
    files = {"good.so": exporting("good")}
    for n in range(1500):
        content = bytearray(seeds[n % 2])
        for _ in range(generator.randint(1, 12)):
            content[generator.randrange(8, len(content))] = generator.choice(
                [0, 1, 127, 255, n % 256]
            )
        files[f"m{n}"] = bytes(content)
    artifact, found = binaries(symdb, folder, files)
    assert len(artifact["unreadable"]) > 50 and len(found) > 50
    assert symdb.versions("good") == ["1"]
    symdb.run("verify")
