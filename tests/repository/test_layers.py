"""A layer cannot include what it may not use, even by way of a layer that it does use."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness import BUILD

ROOT = Path(__file__).parents[2]


def tracked(*patterns):
    names = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True).split()
    assert names
    return {name: (ROOT / name).read_text() for name in names if (ROOT / name).exists()}


def can_include(layer, header):
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    command = next(one["command"] for one in entries if f"/symdb_{layer}.dir/" in one["command"])
    folders = [word for word in shlex.split(command) if word.startswith("-I")]
    source = f"#if !__has_include(<{header}>)\n#error\n#endif\n"
    probe = ["g++", "-E", "-x", "c++", *folders, "-"]
    return subprocess.run(probe, input=source, text=True, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("layer", "allowed", "forbidden"),
    [
        ("diagnose", "query/index.h", "db/reader.h"),
        ("diagnose", "core/results/finding.h", "report/report.h"),
        ("causes", "diagnose/facts/facts.h", "judge/loader/tree.h"),
        ("causes", "core/results/finding.h", "query/index.h"),
        ("query", "db/reader.h", "transfer/snapshot.h"),
        ("base", "core/base/text.h", "core/abi/symbol.h"),
    ],
)
def test_a_layer_sees_only_what_it_may_use(layer, allowed, forbidden):
    assert can_include(layer, allowed)
    assert not can_include(layer, forbidden)


def test_only_core_os_includes_system_headers():
    system = r"#include <(sys/|linux/|arpa/|csignal|(unistd|fcntl|dirent|dlfcn|poll|spawn|netdb|termios|malloc|windows|winsock2|ws2tcpip|io)\.h)"
    users = {name for name, text in tracked("*.cc", "*.h").items() if re.search(system, text)}
    assert {name.rpartition("/")[0] for name in users} == {
        "core/os",
        "core/os/linux",
        "core/os/watch",
        "core/os/windows",
    }


def test_only_core_os_asks_which_system_it_is_compiled_for_or_walks_files_itself():
    # On Windows, std::filesystem follows junctions, and throws for a name that is not UTF-8.
    pattern = r"_WIN32|#include <filesystem>"
    users = {name for name, text in tracked("*.cc", "*.h").items() if re.search(pattern, text)}
    only_on_linux = ("api/public/", "bench/", "builtin/", "tests/")
    assert not [name for name in users if not name.startswith(("core/os/", *only_on_linux))]


def test_no_test_imports_another():
    for name, text in tracked("tests/*.py").items():
        assert not re.search(r"(?m)^(from|import) (test_|conftest)", text), name
