"""A public and a private registry of tiny packages on loopback, as wheels and as conda packages.

`coreapp` needs a function that `core` has before 2.0, and `ownapp` one of `own`. `own` is private,
and the public registry has a stranger's package of that name, which has the function too.
"""

import contextlib
import hashlib
import io
import json
import platform
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from servers import write_simple_index

PYTHON = Path(sys.executable).resolve()
VERSION = f"{sys.version_info[0]}.{sys.version_info[1]}"
SITE = f"lib/python{VERSION}/site-packages"
SUBDIRS = {"x86_64": ("linux-64", "linux-aarch64"), "aarch64": ("linux-aarch64", "linux-64")}
SUBDIR, OTHER_SUBDIR = SUBDIRS[platform.machine()]
PRIVATE = "k9Xw2Qp7/team"  # Its path has a token.
STRANGERS_MARK = "stranger.txt"

# What each of the packages without binaries requires, in versions 1.0 and 2.0 alike.
FILLERS = {
    "alder": ["birch"],
    "birch": [],
    "cedar": ['dogwood; extra == "more"'],
    "dogwood": ['elm; sys_platform == "win32"'],
    "elm": [],
    "fir": ['gum<2; python_version < "3.12"', 'gum>=2; python_version >= "3.12"'],
    "gum": [],
    "hazel": ['birch<2; sys_platform == "linux"'],
    "ivy": [],
    "juniper": [],
}

MODULE_SOURCE = """
    void f(void);
    void use(void) { f(); }
    static struct { long count; void *type, *init; long index; void *copy;
                    const char *name, *doc; long size; void *rest[5]; }
        definition = {.count = 1, .name = "_ext"};
    void *PyModuleDef_Init(void *);
    void *PyInit__ext(void) { return PyModuleDef_Init(&definition); }"""


@dataclass
class Package:
    name: str
    version: str
    files: dict[str, bytes] = field(default_factory=dict)  # Within site-packages.
    requires: list[str] = field(default_factory=list)


@cache
def compiled(source: str, *flags: str, linked: bytes | None = None) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.c").write_text(source)
        command = ["gcc", "-shared", "-fPIC", "in.c", "-o", "out", *flags]
        if linked:
            Path(folder, "linked.so").write_bytes(linked)
            command += ["-Wl,--no-as-needed", "linked.so"]
        subprocess.run(command, cwd=folder, check=True)
        return Path(folder, "out").read_bytes()


def library(provider: str, function: str) -> bytes:
    return compiled(f"void {function}(void) {{}}", f"-Wl,-soname,lib{provider}.so")


def provider(name: str, version: str, is_strangers: bool = False) -> Package:
    function = "f" if version < "2" else "g"
    files = {f"{name}/__init__.py": b"", f"{name}/lib{name}.so": library(name, function)}
    if is_strangers:
        files[f"{name}/{STRANGERS_MARK}"] = b""
    return Package(name, version, files)


def consumer(of: str) -> Package:
    flags = f"-Wl,-z,now,-rpath,$ORIGIN/../{of}"
    module = compiled(MODULE_SOURCE, flags, linked=library(of, "f"))
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    files = {f"{of}app/__init__.py": b"from . import _ext\n", f"{of}app/_ext{suffix}": module}
    return Package(f"{of}app", "1.0", files, [of])


def public_packages() -> list[Package]:
    packages = [provider("core", version) for version in ("1.0", "1.1", "2.0", "2.1")]
    packages += [provider("own", version, is_strangers=True) for version in ("1.0", "1.5")]
    packages += [consumer("core"), consumer("own")]
    for name, requires in FILLERS.items():
        for version in ("1.0", "2.0"):
            packages.append(Package(name, version, {f"{name}.py": b""}, requires))
    return packages


def private_packages() -> list[Package]:
    return [provider("own", version) for version in ("1.0", "2.0", "2.1")]


def write_wheel(folder: Path, package: Package) -> Path:
    python = f"cp{VERSION.replace('.', '')}"
    is_pure = package.name in FILLERS
    tag = "py3-none-any" if is_pure else f"{python}-abi3-manylinux_2_17_{platform.machine()}"
    info = f"{package.name}-{package.version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {package.name}\nVersion: {package.version}\n"
    metadata += "Provides-Extra: more\n"
    metadata += "".join(f"Requires-Dist: {line}\n" for line in package.requires)
    files = package.files | {
        f"{info}/METADATA": metadata.encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    record = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{package.name}-{package.version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in (files | {f"{info}/RECORD": record.encode()}).items():
            wheel.writestr(name, content)
    return path


def write_conda_package(folder: Path, package: Package) -> tuple[str, dict[str, object]]:
    """Gives its file's name and its record. The folder is named for its subdir."""
    files = {
        name if name.startswith("bin/") else f"{SITE}/{name}": content
        for name, content in package.files.items()
    }
    depends = [line for line in package.requires if ";" not in line]
    record: dict[str, object] = {"name": package.name, "version": package.version, "build": "0"}
    record |= {"build_number": 0, "subdir": folder.name}
    record["depends"] = depends if package.name == "python" else [*depends, "python"]
    paths = [
        {"_path": name, "path_type": "hardlink", "size_in_bytes": len(content)}
        | {"sha256": hashlib.sha256(content).hexdigest()}
        for name, content in files.items()
    ]
    files["info/index.json"] = json.dumps(record).encode()
    files["info/paths.json"] = json.dumps({"paths": paths, "paths_version": 1}).encode()
    path = folder / f"{package.name}-{package.version}-0.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    content = path.read_bytes()
    return path.name, record | {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def write_channel(folder: Path, packages: list[Package]) -> None:
    for subdir in (SUBDIR, OTHER_SUBDIR, "noarch"):
        (folder / subdir).mkdir(parents=True)
        listed = [] if subdir == "noarch" else packages
        records = dict(write_conda_package(folder / subdir, package) for package in listed)
        listing = {"info": {"subdir": subdir}, "packages": records, "packages.conda": {}}
        (folder / subdir / "repodata.json").write_text(json.dumps(listing))


def write_registries(root: Path) -> None:
    # The channel's Python is a script that starts this one, beside a copy for symdb to read.
    starter = f'#!/bin/sh\nPYTHONPATH="$(dirname "$0")/../{SITE}" exec {PYTHON} "$@"\n'
    programs = {"bin/start": starter.encode(), "bin/python": PYTHON.read_bytes()}
    python = Package("python", f"{VERSION}.0", programs | {"README": b""})
    for name, packages in (("public", public_packages()), (PRIVATE, private_packages())):
        wheels = [write_wheel(root / name / "files", package) for package in packages]
        write_simple_index(root / name, wheels)
        write_channel(root / name, [*packages, python] if name == "public" else packages)


class Handler(SimpleHTTPRequestHandler):
    server: "Registries"

    def log_message(self, *arguments: object, **options: object) -> None:
        asked = re.match(r"/(.+?)/(?:simple/([^/]+)/?$|[^/]+/repodata)", self.path)
        if asked:
            self.server.asked.add((asked[1], asked[2] or "repodata"))


class Registries(ThreadingHTTPServer):
    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(root)))
        self.public = f"http://127.0.0.1:{self.server_port}/public"
        self.private = f"http://127.0.0.1:{self.server_port}/{PRIVATE}"
        self.asked: set[tuple[str, str]] = set()  # Each registry, with what was asked of it.

    def take_asked(self) -> set[tuple[str, str]]:
        asked, self.asked = self.asked, set()
        return asked


@contextlib.contextmanager
def serving(root: Path) -> Iterator[Registries]:
    with Registries(root) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
