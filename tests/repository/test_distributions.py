"""A source build as CMake and pip install it. bench/portability.py tries the release."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from builders import exporting, run, wheel
from harness import BUILD, real_packages
from installers import UV
from venvs import module

ROOT = Path(__file__).parents[2]


def indexes_and_answers(program, folder):
    (package,) = real_packages("wheels", "pillow-*")
    command = [program, "--db", folder / "db"]
    run(*command, "index", package)
    assert b"pillow" in run(*command, "who-exports", "TIFFOpen").stdout
    assert b"2024.0.0" in run(program, "who-exports", "iJIT_NotifyEvent", env={}).stdout
    error = b"ImportError: libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent"
    explained = subprocess.run([program, "explain"], input=error, capture_output=True, env={})
    assert b"mkl" in explained.stdout


def build_settings():
    names = "CMAKE_C_COMPILER|CMAKE_CXX_COMPILER|CMAKE_CXX_COMPILER_LAUNCHER|CMAKE_EXE_LINKER_FLAGS|SYMDB_WERROR"
    return dict(re.findall(rf"^({names}):\w+=(.+)", (BUILD / "CMakeCache.txt").read_text(), re.M))


def test_an_installation_can_be_moved_and_a_project_builds_against_it(tmp_path, folder):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    prefix = (tmp_path / "prefix").rename(tmp_path / "moved here")
    indexes_and_answers(prefix / "bin/symdb", prefix)
    assert b"llvm" not in (prefix / "include/symdb/symdb.h").read_bytes().lower()
    project = ["-S", ROOT / "examples/cpp", "-B", tmp_path / "b", "-G", "Ninja"]
    compiler = f"-DCMAKE_CXX_COMPILER={build_settings()['CMAKE_CXX_COMPILER']}"
    run("cmake", *project, compiler, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "b")
    wheel(folder, "core", "1", {"x.so": exporting("f")})
    assert b"1 exported" in run(tmp_path / "b/ask", tmp_path / "db", folder, "f").stdout


def test_an_index_is_made_beside_the_files_of_an_installation_in_the_home_folder(tmp_path, folder):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / ".local")
    program, options = tmp_path / ".local/bin/symdb", {"env": {"HOME": str(tmp_path)}}
    assert b"mkl" in run(program, "who-exports", "iJIT_NotifyEvent", **options).stdout
    wheel(folder, "app", "1", {"ext.so": module("ext", calls=["nowhere"])})
    run(program, "index", folder, **options)
    assert b"app" in run(program, "who-imports", "nowhere", **options).stdout
    run(program, "--db", "@builtin", "stats", **options)


def build_wheel(folder):
    """With the settings and relative paths of build/, so that ccache has nearly every object."""
    source = folder / "source"
    listing = run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT, text=True).stdout
    for name in listing.splitlines():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    flags = [
        f"--config-settings=cmake.define.{name}={value}" for name, value in build_settings().items()
    ]
    caching = {"CCACHE_BASEDIR": str(source), "CCACHE_SLOPPINESS": "locale"}
    variables = os.environ | caching | {"SKBUILD_BUILD_DIR": "build"}
    run(sys.executable, "-m", "pip", "wheel", source, "-w", folder, *flags, env=variables)
    shutil.rmtree(source)
    return next(folder.glob("*.whl"))


def test_the_wheel_works_in_a_new_venv(tmp_path):
    prefix = tmp_path / "new venv"
    run(sys.executable, "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", build_wheel(tmp_path))
    assert (prefix / "bin/symdb").read_bytes()[:4] == b"\x7fELF"
    indexes_and_answers(prefix / "bin/symdb", tmp_path)
    code = "import symdb; print(symdb.Index('db').who_exports('TIFFOpen')['matches'][0]['package'])"
    assert run(prefix / "bin/python", "-c", code, cwd=tmp_path).stdout == b"pillow\n"
    code = "import symdb; print(symdb.Index().ask('stats')['origin']['kind'])"
    assert run(prefix / "bin/python", "-c", code, env={}).stdout == b"builtin\n"
    run(prefix / "bin/pip", "install", "--target", tmp_path / "target", *tmp_path.glob("*.whl"))
    assert (
        run(sys.executable, "-S", "-c", code, env={}, cwd=tmp_path / "target").stdout
        == b"builtin\n"
    )
    run(UV, "venv", "--python", sys.executable, tmp_path / "linked")
    linking = ["--offline", "--link-mode", "symlink", "--cache-dir", tmp_path / "cache"]
    run(UV, "pip", "install", *linking, "-p", tmp_path / "linked", *tmp_path.glob("*.whl"))
    indexes_and_answers(tmp_path / "linked/bin/symdb", tmp_path / "linked")
