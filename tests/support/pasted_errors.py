"""Texts for `explain`."""

from pathlib import Path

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
