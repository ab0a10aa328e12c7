"""The causes that explain puts first, from text and a small index."""

import pytest

from builders import compiled, conda, wheel
from harness import Symdb
from installed_pair import NEW_STRING, OLD_STRING
from pasted_errors import explain
from venvs import shared

VENV = "/srv/venv/lib/python3.11/site-packages/app/ext.so: undefined symbol: "
LDD = "".join(f"\tlib{n}.so.1 => /lib/lib{n}.so.1 (0x7f)\n" for n in "wxyz")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    symdb = Symdb(folder / "db")
    script = "V_1 { versioned; };"
    program = compiled("int main() {}", "-rdynamic")
    for version, names in (("1", ["gone"]), ("2", ["added"])):
        core = shared("libcore.so.1", "always", "versioned", NEW_STRING, *names, script=script)
        conda(folder, "core", f"{version}.0", {"lib/libcore.so.1.5": core, "bin/tool": program})
    files = {
        "core/libcore.so": shared("libcore.so", OLD_STRING),
        "core.libs/libomp-0123abcd.so.1": shared("libomp-0123abcd.so.1", "private"),
    }
    wheel(folder, "core", "2.0", files)
    symdb.index(folder)
    return symdb


@pytest.mark.parametrize(
    ("text", "cause", "confidence"),
    [
        (f"{VENV}{NEW_STRING}\ncore  2.0+cu121", "dual-abi", "likely"),
        (f"{VENV}versioned, version V_1", "provider-too-old", "unknown"),
        ("/c/x.so: undefined symbol: versioned, version V_1\ncore 2.0 h1_0", "shadowed", "unknown"),
        (f"{VENV}gone\n$ ldd /srv/venv/bin/python\n{LDD}core==2.0", "provider-too-new", "likely"),
        (f"{VENV}always\n$ ldd ext.so\n{LDD}", "underlinked", "likely"),
        (f"{VENV}always\n$ ldd ext.so\n{LDD}\tliba.so => not found", "underlinked", "unknown"),
        (f"{VENV}private", "unknown", "unknown"),
        (f"{VENV}_dl_fatal_printf, version GLIBC_PRIVATE", "shadowed", "likely"),
        ("(.text+0x1b): undefined reference to `main'", "unknown", "unknown"),
    ],
)
def test_the_first_cause(index, text, cause, confidence):
    reply = explain(index, text)
    first = reply["findings"][0]
    assert (first["cause"], first["confidence"], len(reply["errors"])) == (cause, confidence, 1)
    assert ".text" not in first["summary"] and "libcore.so.1.5" not in first["summary"]


@pytest.mark.parametrize(
    ("listed", "command"), [("core==1.0", "python -m pip install core==2.0"), ("", None)]
)
def test_a_venv_gets_no_conda_command(index, listed, command):
    findings = explain(index, f"{VENV}added\n{listed}")["findings"]
    (finding,) = (one for one in findings if one["cause"] == "provider-too-old")
    assert finding["fixes"][0]["command"] == command
