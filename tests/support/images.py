"""Small file systems with a Python environment in them, for `doctor --root`.

Nothing in one comes from this machine, so what symdb says about it is the same everywhere.
"""

import zipfile

from builders import wheel
from venvs import module, shared

X86 = ("clang-19", "--target=x86_64-linux-gnu", "-nostdlib", "-fuse-ld=lld")
TAG = "cp311-cp311-linux_x86_64"
SUFFIX = ".cpython-311-x86_64-linux-gnu.so"
PREFIX = "/opt/env"
SITE = f"{PREFIX}/lib/python3.11/site-packages"


def lib(soname, *exports, **options):
    return shared(soname, *exports, **{"compiler": X86} | options)


def ext(name="ext", **options):
    return module(name, **{"compiler": X86} | options)


class Image:
    def __init__(self, folder):
        self.root, self.wheels = folder / "root", folder / "wheels"
        self.write(f"{PREFIX}/pyvenv.cfg", b"version = 3.11.9\n")
        self.write(f"{PREFIX}/bin/python3", lib(None, "PyModule_Create2", "PyModuleDef_Init"))
        self.path(f"{SITE}/pip").mkdir(parents=True)

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def write(self, inside, content):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        self.path(inside).write_bytes(content)

    def publish(self, name, version, files, requires=(), tag=TAG):
        metadata = "".join(f"Requires-Dist: {line}\n" for line in requires)
        return wheel(self.wheels, name, version, {f"{name}/__init__.py": ""} | files, tag, metadata)

    def install(self, *wheels):
        for path in wheels:
            with zipfile.ZipFile(path) as content:
                content.extractall(self.path(SITE))

    def provider(self, version, *exports, name="core", **options):
        files = {f"{name}/lib{name}.so": lib(f"lib{name}.so", *exports, **options)}
        return self.publish(name, version, files)

    def consumer(self, *calls, name="app", version="1", uses="core", script=None, **options):
        """A package whose one module links the library of the package `uses`."""
        requires = options.pop("requires", [uses] if uses else [])
        files, tag = options.pop("files", {}), options.pop("tag", TAG)
        if uses:
            linked = lib(f"lib{uses}.so", *calls, script=script)
            options = {"links": [linked], "rpath": f"$ORIGIN/../{uses}"} | options
        files = {f"{name}/ext{SUFFIX}": ext(calls=calls, **options)} | files
        return self.publish(name, version, files, requires, tag)
