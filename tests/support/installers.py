"""The real installers, and small indexes and channels for them."""

import hashlib
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

from builders import Symlink, conda, wheel
from harness import conda_environment
from venvs import SUFFIX, TAG, module, shared

UV = str(Path(sys.executable).with_name("uv"))
BASE_PYTHON = Path(sys.executable).resolve()
VERSION = f"{sys.version_info[0]}.{sys.version_info[1]}"
SITE = f"lib/python{VERSION}/site-packages"
SUBDIR = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[platform.machine()]
IMPORT = "import app._app"
MANIFEST = f'[project]\nname = "mine"\nversion = "1"\nrequires-python = ">={VERSION}"\ndependencies = ["app"]\n'
# By tool: the rest of the manifest, and the command that makes the environment.
WHEEL_TOOLS = {
    "uv": ('[[tool.uv.index]]\nurl = "{}"\ndefault = true\n', f"uv sync -p {BASE_PYTHON}"),
    "poetry": (
        '[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "own"\nurl = "{}"\n',
        f"poetry env use {BASE_PYTHON}; poetry install",
    ),
    "pdm": (
        '[tool.pdm]\ndistribution = false\n[[tool.pdm.source]]\nname = "pypi"\nurl = "{}"\n',
        f"pdm venv create -f {BASE_PYTHON}; pdm use -f .venv; pdm install",
    ),
}


def installers():
    """The folder of conda, mamba, pixi, poetry, pdm and pre-commit."""
    names = ("python=3.11", "conda", "mamba", "pixi", "poetry", "pdm", "pre-commit")
    return conda_environment("installers", *names) / "bin"


def user_variables(home, *folders):
    """With no address of this machine's, and a proxy that refuses any but those on loopback."""
    path = [Path(sys.executable).parent, *folders, "/usr/local/bin", "/usr/bin", "/bin"]
    return {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "https_proxy": "http://127.0.0.1:1",
        "no_proxy": "127.0.0.1",
        "CONDA_ALWAYS_YES": "true",
        "MAMBA_ALWAYS_YES": "true",
        "CONDA_PKGS_DIRS": str(home / "pkgs"),
        "CONDA_ENVS_DIRS": str(home / "envs"),
        "CONDA_NOTIFY_OUTDATED_CONDA": "false",
        "PDM_CHECK_UPDATE": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "POETRY_KEYRING_ENABLED": "false",
        "UV_PYTHON_DOWNLOADS": "never",
    }


def shell(command, folder, variables, check=True):
    result = subprocess.run(
        ["bash", "-ec", command],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert result.returncode == 0 or not check, f"{command}\n{result.stdout}{result.stderr}"
    return result


def requiring(requirements):
    return "".join(f"Requires-Dist: {line}\n" for line in requirements)


def library_wheel(folder, name, version, *exports, requires=(), tag=TAG, soname=None, **options):
    soname = soname or f"lib{name}.so"
    files = {f"{name}/__init__.py": "", f"{name}/{soname}": shared(soname, *exports, **options)}
    return wheel(folder, name, version, files, tag, requiring(requires))


def app_wheel(folder, version, *calls, requires=("core",), name="app", tag=TAG):
    """Its module links the library of core."""
    extension = module("_app", calls=calls, links=[shared("libcore.so")], rpath="$ORIGIN/../core")
    files = {f"{name}/__init__.py": "", f"{name}/_app{SUFFIX}": extension}
    return wheel(folder, name, version, files, tag, requiring(requires))


def path_record(path, content):
    if isinstance(content, Symlink):
        return {"_path": path, "path_type": "softlink", "size_in_bytes": 0}
    digest = hashlib.sha256(content).hexdigest()
    return {"_path": path, "path_type": "hardlink", "size_in_bytes": len(content), "sha256": digest}


class Channel:
    """It has a Python, which is a copy of this one's program."""

    def __init__(self, folder):
        self.folder, self.records = folder, {}
        program = {f"bin/python{VERSION}": BASE_PYTHON.read_bytes(), f"{SITE}/README": b""}
        links = {f"bin/{name}": Symlink(f"python{VERSION}") for name in ("python", "python3")}
        (folder / "noarch").mkdir(parents=True)
        (folder / "noarch/repodata.json").write_text('{"packages": {}, "packages.conda": {}}')
        self.add("pip", "1", {"pip.txt": b""})  # conda adds it to every Python.
        self.add("python", f"{VERSION}.0", program | links)

    def add(self, name, version, files, depends=(), build="0"):
        paths = [path_record(path, content) for path, content in files.items()]
        info = {
            "info/files": "\n".join(files).encode(),
            "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}).encode(),
        }
        record = {"depends": list(depends), "build_number": 0, "subdir": SUBDIR}
        path = conda(self.folder / SUBDIR, name, version, files | info, build, **record)
        content = path.read_bytes()
        self.records[path.name] = record | {
            "name": name,
            "version": version,
            "build": build,
            "size": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            "md5": hashlib.md5(content).hexdigest(),
        }
        listing = {"info": {"subdir": SUBDIR}, "packages": {}, "packages.conda": self.records}
        (self.folder / SUBDIR / "repodata.json").write_text(json.dumps(listing))
        return path

    def add_library(self, name, version, *exports, depends=(), build="0", **options):
        files = {f"lib/lib{name}.so": shared(f"lib{name}.so", *exports, rpath="$ORIGIN", **options)}
        return self.add(name, version, files, depends, build)

    def add_app(self, version, *calls, depends=("core",), build="0"):
        extension = module(
            "_app", calls=calls, links=[shared("libcore.so")], rpath="$ORIGIN/../../.."
        )
        files = {f"{SITE}/app/__init__.py": b"", f"{SITE}/app/_app{SUFFIX}": extension}
        return self.add("app", version, files, ["python", *depends], build)


def imports(prefix):
    """Whether app really imports. The Python of a channel finds its packages by a variable."""
    variables = {"PYTHONPATH": str(prefix / SITE)}
    command = [prefix / "bin/python", "-c", IMPORT]
    return subprocess.run(command, env=variables, capture_output=True).returncode == 0
