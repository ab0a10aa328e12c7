"""Real virtual environments, filled by pip with wheels that the tests build."""

import os
import platform
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pip

from builders import library, wheel

PYTHON = f"{sys.version_info[0]}{sys.version_info[1]}"
TAG = f"cp{PYTHON}-cp{PYTHON}-linux_{platform.machine()}"
SUFFIX = f".cpython-{PYTHON}-{platform.machine()}-linux-gnu.so"
SCRATCH = tempfile.TemporaryDirectory()


@cache
def saved(content):
    path = Path(tempfile.mkdtemp(dir=SCRATCH.name), "library.so")
    path.write_bytes(content)
    return str(path)


def shared(soname, *exports, calls=(), links=(), rpath=None, flags=(), source="", **options):
    """A library with a function of each raw name, and one more that calls each of `calls`."""
    for n, name in enumerate(calls):
        source += f'void i{n}(void) __asm__("{name}");'
    body = "".join(f"i{n}();" for n in range(len(calls)))
    source += f"__attribute__((used)) static void use(void) {{ {body} }}"
    for n, name in enumerate(exports):
        source += f'void e{n}(void) __asm__("{name}"); void e{n}(void) {{}}'
    flags = [*flags, "-Wl,--no-as-needed", *map(saved, links)]
    flags += [f"-Wl,-soname,{soname}"] if soname else []
    flags += [f"-Wl,-rpath,{rpath}"] if rpath else []
    return library(source, *flags, **options)


def module(name, source="", **options):
    """An extension module, written against the stable layout so that it needs no headers."""
    source += f"""
        static struct {{ long count; void *type, *init; long index; void *copy;
                        const char *name, *doc; long size; void *rest[5]; }}
            definition = {{.count = 1, .name = "{name}"}};
        void *PyModuleDef_Init(void *);
        void *PyInit_{name}(void) {{ return PyModuleDef_Init(&definition); }}"""
    return shared(None, source=source, **options)


class Venv:
    def __init__(self, folder, symdb):
        self.prefix, self.wheels, self.symdb = folder / "my env", folder / "wheels", symdb
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.prefix], check=True)
        (self.site,) = self.prefix.glob("lib/*/site-packages")
        (self.site / "pip").symlink_to(Path(pip.__file__).parent)
        self.wheels.mkdir()
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.wheels),
            "PIP_COMPILE": "0",
        }
        self.applied = ""

    def publish(self, name, version, files, requires=(), tag=TAG):
        files = {f"{name}/__init__.py": ""} | files
        metadata = "".join(f"Requires-Dist: {line}\n" for line in requires)
        return wheel(self.wheels, name, version, files, tag=tag, metadata=metadata)

    def install(self, *wheels):
        command = [self.prefix / "bin/python", "-m", "pip", "install", "-q", "--no-deps", *wheels]
        subprocess.run(command, env=self.variables, check=True, capture_output=True)

    def python(self, code, before=""):
        """What the real interpreter prints as an error, after a shell command; "" if it works."""
        script = f'set -e\n{before}\n"$0" -c "$1"'
        command = ["bash", "-c", script, self.prefix / "bin/python", code]
        result = subprocess.run(command, env=self.variables, capture_output=True, text=True)
        return result.stderr if result.returncode else ""

    def doctor(self, *arguments, status=1):
        return self.symdb.json("doctor", self.prefix, *arguments, status=status, env=self.variables)

    def diagnose(self, code, cause, confidence="proved"):
        """The one finding for code that really fails, in which the model has the loader's words."""
        error = self.python(code)
        assert error
        (finding,) = self.doctor()["findings"]
        assert (finding["cause"], finding["confidence"]) == (cause, confidence), finding
        assert finding["message"] in error or cause in ("wrong-libc", "wrong-arch")
        return finding

    def cure(self, code, cause, confidence="proved"):
        finding = self.diagnose(code, cause, confidence)
        command = next(fix["command"] for fix in finding["fixes"] if fix["command"])
        assert self.python(code, before=command) == ""
        return finding
