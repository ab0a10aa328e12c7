"""Makes the binaries and packages that tests index."""

import base64
import bz2
import hashlib
import io
import json
import struct
import subprocess
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path

AARCH64 = ("clang-19", "--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld")


def run(*command, **options):
    return subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, **options
    )


@cache
def compiled(source, *flags, compiler=("gcc",), language="c", script=None):
    with tempfile.TemporaryDirectory() as folder:
        if script:
            Path(folder, "map").write_text(script)
            flags += ("-Wl,--version-script=map",)
        command = [*compiler, "-w", "-x", language, "-", "-x", "none", "-o", "out", *flags]
        run(*command, input=source.encode(), cwd=folder)
        return Path(folder, "out").read_bytes()


def library(source, *flags, **options):
    return compiled(source, "-shared", "-fPIC", *flags, **options)


def exporting(*names, imports=(), flags=(), **options):
    """A library with a function of each raw name, which calls each of `imports`."""
    source = "".join(f'void i{n}(void) __asm__("{name}");' for n, name in enumerate(imports))
    calls = "".join(f"i{n}();" for n in range(len(imports)))
    for n, name in enumerate(names):
        source += f'void e{n}(void) __asm__("{name}"); void e{n}(void) {{ {calls} }}'
    return library(source, "-nostdlib", *flags, **options)


def mach_o(source, *flags, cpu="arm64", links=()):
    compiler = ("clang-19", f"--target={cpu}-apple-macos12", "-nostdlib", "-fuse-ld=lld", "-shared")
    with tempfile.TemporaryDirectory() as folder:
        for number, content in enumerate(links):
            Path(folder, f"{number}.dylib").write_bytes(content)
        flags += ("-Wl,-undefined,dynamic_lookup", *sorted(Path(folder).iterdir()))
        return compiled(source, *flags, compiler=compiler, language="c++")


def dll(source, *flags, imports=None, cpu="x86_64", entry=None):
    """`imports` gives, for each DLL, the lines of its definition file. With `entry`, a program."""
    compiler = ("clang-19", f"--target={cpu}-pc-windows-msvc", "-nostdlib", "-fuse-ld=lld")
    kind = (f"-Wl,/entry:{entry},/subsystem:console",) if entry else ("-shared", "-Wl,/noentry")
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (imports or {}).items():
            Path(folder, "def").write_text(f"LIBRARY {name}\nEXPORTS\n{lines}")
            run(
                "llvm-dlltool-19", "-m", "i386:x86-64", "-d", "def", "-l", f"{name}.lib", cwd=folder
            )
            flags += (f"{folder}/{name}.lib",)
        return compiled(source, *kind, *flags, compiler=compiler, language="c++")


def archive(members, ar=("ar", "qcs")):
    """A static archive of (name, bytes) pairs."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(n), name) for n, (name, _) in enumerate(members)]
        for path, (_, content) in zip(paths, members, strict=True):
            path.parent.mkdir()
            path.write_bytes(content)
        run(*ar, "out.a", *paths, cwd=folder)
        return Path(folder, "out.a").read_bytes()


def edited(content, *command):
    """The bytes after a tool has changed them in place."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(content)
        run(*command, path)
        return path.read_bytes()


def patched(content, offset, layout, *values):
    content = bytearray(content)
    struct.pack_into(layout, content, offset, *values)
    return bytes(content)


def without_sections(content):
    return patched(patched(content, 0x28, "<Q", 0), 0x3C, "<HH", 0, 0)


def record_row(member, content):
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{member},sha256={digest},{len(content)}\n"


def wheel(
    folder, name, version, files, tag="cp311-cp311-linux_x86_64", metadata="", method=8, built=None
):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-{tag}.whl"
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w", method) as out:

        def add(member, content):
            out.writestr(zipfile.ZipInfo(member, (*built, 12, 0, 0)) if built else member, content)

        for member, content in files.items():
            add(member, content)
        head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        add(f"{info}/METADATA", head + metadata)
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
        rows = [record_row(member, out.read(member)) for member in out.namelist()]
        add(f"{info}/RECORD", "".join(rows) + f"{info}/RECORD,,\n")
    return path


class Symlink(str):
    type = tarfile.SYMTYPE


class HardLink(str):
    type = tarfile.LNKTYPE


def tarball(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = content.type, content
                tar.addfile(entry)
            else:
                entry.size, entry.mode = len(content), 0o755 if name.startswith("bin/") else 0o644
                tar.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def zstd(content):
    return run("zstd", "-c", input=content).stdout


def conda(folder, name, version, files, build="0", extension=".conda", compress=None, **record):
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"{name}-{version}-{build}"
    record = {"name": name, "version": version, "build": build, "subdir": "linux-64", **record}
    info = {"info/index.json": json.dumps(record).encode()}
    path = folder / (stem + extension)
    if extension == ".tar.bz2":
        path.write_bytes((compress or bz2.compress)(tarball(files | info)))
        return path
    with zipfile.ZipFile(path, "w") as out:
        out.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        out.writestr(f"pkg-{stem}.tar.zst", (compress or zstd)(tarball(files)))
        out.writestr(f"info-{stem}.tar.zst", zstd(tarball(info)))
    return path


def package(extension, folder, name, version, files):
    if extension == ".whl":
        return wheel(folder, name, version, files)
    return conda(folder, name, version, files, extension=extension)


EXTENSIONS = (".whl", ".conda", ".tar.bz2")
