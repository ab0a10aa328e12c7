"""Builds the fuzzers' seeds, and runs each target on them. scripts/fuzz keeps them."""

import bz2
import gzip
import io
import json
import os
import random
import struct
import subprocess
import tarfile
from pathlib import Path

import pytest

from builders import (
    AARCH64,
    archive,
    compiled,
    conda,
    dll,
    edited,
    exporting,
    mach_o,
    run,
    tarball,
    wheel,
)
from harness import BUILD
from installed_pair import NEW_STRING, OLD_STRING, app, core
from odd_binaries import padded_library, parse, with_zlib
from pasted_errors import POSTS, SHAPES
from saved_images import ARCHITECTURE, config_of, write_members, write_oci_image
from venvs import shared


def package_seeds(symdb, folder, venv):
    files = {"lib/x.so": exporting("f", imports=["g"])}
    paths = [wheel(folder, "p", str(method), files, method=method) for method in (0, 8, 14)]
    paths += [conda(folder, "p", "1", files, extension=end) for end in (".conda", ".tar.bz2")]
    return [path.read_bytes() for path in paths] + [
        bz2.compress(tarball({"a": b"ab" * 9000}), 1) * 2
    ]


def elf_seeds(symdb, folder, venv):
    small = ["-Wl,-z,noseparate-code,-z,max-page-size=16,--build-id,-s"]
    versioned = shared(
        "libv.so", "f", calls=["puts"], rpath="$ORIGIN", script="V { f; };", flags=small
    )
    static = archive(
        [("a.o", compiled("int a;", "-c")), ("a_rather_long_name.o", compiled("int b;", "-c"))]
    )
    return [versioned, exporting("f", imports=["g"], compiler=AARCH64), static]


def mach_o_seeds(symdb, folder, venv):
    source = "void f(); extern int d; int use() { f(); return d; } int used = 1;"
    for cpu, flag in (("arm64", "-fixup_chains"), ("x86_64", "-no_fixup_chains")):
        (folder / cpu).write_bytes(
            mach_o(source, f"-Wl,{flag}", cpu=cpu, links=[parse("int", "macos")][: cpu == "arm64"])
        )
    run("llvm-lipo-19", "-create", "arm64", "x86_64", "-output", "fat", cwd=folder)
    return [path.read_bytes() for path in folder.iterdir()]


def pe_seeds(symdb, folder, venv):
    source = 'extern "C" { void f(), g(); void __delayLoadHelper2() {} __declspec(dllexport) void use() { f(); g(); } }'
    return [
        dll(
            source,
            "-Wl,/delayload:b.dll,/export:x=y.z",
            imports={"a.dll": "f @1 NONAME", "b.dll": "g"},
        )
    ]


def snapshot_seeds(symdb, folder, venv):
    symdb.index(
        *(wheel(folder, "p", v, {"x.so": exporting("f", "g" + v, imports=["h"])}) for v in "12")
    )
    symdb.run("export", folder / "snapshot")
    return [run("zstd", "-dc", input=(folder / "snapshot").read_bytes().split(b"\n", 1)[1]).stdout]


def report_seeds(symdb, folder, venv):
    venv.install(
        core(venv, "1", NEW_STRING, flags=["-nostdlib"]),
        app(venv, "1", OLD_STRING, flags=["-nostdlib"]),
    )
    # A tree without the system's libraries keeps the seed small.
    symdb.run("doctor", "--root", venv.prefix, "/", "--report", folder / "report", status=1)
    return [gzip.decompress((folder / "report").read_bytes())]


def trace_seeds(symdb, folder, venv):
    venv.install(core(venv, "1"), app(venv, "1", "f"))
    variables = {"LD_DEBUG": "files,libs", "LD_LIBRARY_PATH": str(folder)}
    command = [venv.prefix / "bin/python", "-c", "import app.ext"]
    return [subprocess.run(command, env=variables, capture_output=True).stderr[-8192:]]


def published_seeds(symdb, folder, venv):
    symdb.index(wheel(folder, "p", "1", {"x.so": exporting("f", "g")}))
    symdb.run("publish", folder / "site")
    head = (folder / "site/symdb.published").read_bytes().split(b"\n", 3)[3]
    return [head, *(path.read_bytes() for path in folder.glob("site/pieces/*/*"))]


def skim_seeds(symdb, folder, venv):
    plain = padded_library(random.Random(1), 100_000, 20, "-Wl,-s")
    return [
        struct.pack("<I", len(content)) + with_zlib(6, memory=1)(content)
        for content in (plain, edited(plain, "patchelf", "--set-soname", "x" * 300))
    ]


def image_seeds(symdb, folder, venv):
    """The members of the first have no hash in their names, so a changed one is still read."""
    site = "e/lib/python3.11/site-packages"
    lower = tarball({"e/pyvenv.cfg": b"version = 3.11.9", f"{site}/a.so": exporting("f"), "x": b""})
    upper = io.BytesIO()
    with tarfile.open(fileobj=upper, mode="w") as layer:
        for name, kind, target in (
            (".wh.x", tarfile.REGTYPE, ""),
            ("d/.wh..wh..opq", tarfile.REGTYPE, ""),
            ("e/bin/python3", tarfile.SYMTYPE, "../pyvenv.cfg"),
            (f"{site}/b.so", tarfile.LNKTYPE, f"{site}/a.so"),
        ):
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            layer.addfile(member)
    layers, variables = [lower, upper.getvalue()], ["VIRTUAL_ENV=/e"]
    members = {
        "manifest.json": json.dumps([{"Config": "c", "Layers": ["a", "b"]}]).encode(),
        "c": config_of([], variables, ARCHITECTURE),
        "a": layers[0],
        "b": layers[1],
    }
    return [
        write_members(folder / "docker", members).read_bytes(),
        write_oci_image(folder / "oci", layers, variables).read_bytes(),
    ]


def texts(*lines):
    return lambda *fixtures: [line.encode() for line in lines]


STAND_INS = """Traceback (most recent call last):
  File "/e/lib/python3.11/site-packages/a/b.py", line 1, in <module>
RuntimeError: operator a::nms does not exist; numpy.core.multiarray failed to import
OMP: Error #15: Initializing a.so, but found b.so already. Illegal instruction
Could not load the Qt platform plugin "xcb". ValueError: a.B size changed, may indicate
a==1.0"""
WHEEL = "http://h/a-1-py3-none-manylinux1_x86_64.whl"
LISTS = [
    f'version = 1\n[[package]]\nname = "p"\nsource = {{ virtual = "." }}\ndependencies = [{{ name = "a", extra = ["x"] }}]\n'
    f'[[package]]\nname = "a"\nversion = "1"\nwheels = [{{ url = "{WHEEL}", size = 1 }}]',
    f'lock-version = "1.0"\n[[packages]]\nname = "a"\nmarker = "\'x\' in extras"\narchive.url = "{WHEEL}"',
    '[[package]]\nname = "a"\ngroups = ["g"]\nmarkers.g = "os_name == \'nt\'"\n[metadata]\ncontent-hash = "0"',
    "version: 6\nenvironments:\n  default:\n    packages:\n      linux-64:\n      - conda: h/a-1-0.conda\n"
    "packages:\n- conda: h/a-1-0.conda\n  depends: [b]",
    "@EXPLICIT\nhttp://h/linux-64/python-3.11.0-0.conda#00",
    f"-i 'http://h' # d\na==1 \\\n --hash=sha256:00\nb @ {WHEEL} ; os_name == 'posix'\n-e ${{X}}",
    '[metadata]\nlock_version = "4.5"\nstrategy = ["inherit_metadata"]\n[[metadata.targets]]\n'
    'requires_python = ">=3.9"\nplatform = "manylinux_2_17_x86_64"\n[[package]]\nname = "a"\nversion = "1"\n'
    f'groups = ["default"]\ndependencies = ["b>1"]\nfiles = [{{ url = "{WHEEL}", hash = "sha256:00" }}]',
    '{"_meta": {"pipfile-spec": 6, "requires": {"python_version": "3.11"}, "sources": [{"name": "s", "url": "http://h"}]},'
    ' "default": {"a": {"version": "==1", "index": "s", "hashes": ["sha256:00"], "markers": "os_name == \'nt\'"}}}',
    "version: 1\nmetadata:\n  content_hash: {linux-64: 0}\npackage:\n- {name: a, version: '1', manager: conda,"
    " platform: linux-64, category: main, dependencies: {b: '>1'}, url: 'http://h/a-1-0.conda', hash: {sha256: '00'}}",
    "Package Version\n------- -------\na       1",
    '[{"name": "a", "version": "1"}]',
    "dependencies:\n- a=1=0\n- sel(linux): b=1=0\n- pip:\n  - c==1",
]
SETTINGS = [
    "[global]\nindex-url = http://h\nfind_links:\n  ~/a\n  b\n; c\n[install]\n--no-index = 0",
    '[[tool.uv.index]]\nname = "a"\nurl = "http://h"\nexplicit = true\n[tool.uv.sources]\np = { index = "a" }\n'
    '[tool.uv.pip]\nfind-links = ["b"]\nextra-index-url = ["c"]',
    '[[tool.poetry.source]]\nname = "a"\nurl = "http://${HOME}@h"\n[[tool.pdm.source]]\nurl = "b"\n'
    '[workspace]\nchannels = [{ channel = "c" }]\n[pypi-options]\nfind-links = [{ path = "d" }]',
    "channels: [a/b, m, defaults, $HOME]\ncustom_channels: &c {a: http://h}\nproxy_servers: *c\n"
    "custom_multichannels:\n  m: [./d]\nssl_verify: ~/e\nchannel_alias: http://h",
]
SEEDS = {
    "package": package_seeds,
    "elf": elf_seeds,
    "mach-o": mach_o_seeds,
    "pe": pe_seeds,
    "snapshot": snapshot_seeds,
    "report": report_seeds,
    "published": published_seeds,
    "skim": skim_seeds,
    "names": texts(
        f"{OLD_STRING}\n{NEW_STRING}",
        "_ZZ1fvENKUliE0_clEi\n_ZTIN2at10TensorImplE",
        "?f@a@@YA?AV?$v@UO@c@@@std@@AEBV?$s@D@3@_N@Z\n??_7A@@6B@",
        "void a::b<int, (c)1>::operator()(const std::string &) const::{lambda(int)#2}",
    ),
    "requirements": texts(
        "a[b]>=1.0,!=1.5.*; python_version < '3.9' and (extra == 'x' or 'a' in os_name)\n1!2.0rc1.post2+cpu",
        "c::p >=1.8,<2.0a0|(1.7.*) cpu*[build_number='>3']\n1.8_2",
    ),
    "text": texts(STAND_INS, *(path.read_text() for path in POSTS), *(text for text, _ in SHAPES)),
    "lists": texts(*LISTS),
    "settings": texts(*SETTINGS),
    "trace": trace_seeds,
    "image": image_seeds,
    "probe": texts(
        STAND_INS,
        'Fatal Python error: Aborted\nStack (most recent call first):\n  File "/a.py", line 1 in f',
        "imported\ta\nrelated\t/b\nloaded\t/c\nhidden\t/d\nlibrary\te\nvariable\tF",
    ),
    "index": texts("", *(f"{chr(record)}\0\1\0\2" for record in range(0, 120, 8))),
    "python": texts(
        "try:\n  from . import (a as b,\n c) # d\nexcept E:\n  raise\nif x:\n  import y.z, w\n'''s'''"
    ),
    "loader-cache": lambda *fixtures: [Path("/etc/ld.so.cache").read_bytes()[:4096]],
}


@pytest.mark.parametrize("target", SEEDS)
def test_each_target_runs_on_its_seeds(target, symdb, folder, venv, tmp_path):
    seeds = Path(os.environ.get("SYMDB_FUZZ_SEEDS", tmp_path), target)
    seeds.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, content in enumerate(SEEDS[target](symdb, folder, venv)):
        paths.append(seeds / f"seed-{number}")
        paths[-1].write_bytes(content)
    assert paths
    run(BUILD / "symdb-fuzz", *paths, env=os.environ | {"SYMDB_FUZZ_TARGET": target})
