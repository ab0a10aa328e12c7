"""Large tables are compared and loaded without reading their names. The answers must not differ."""

import random

import pytest

from builders import exporting, wheel
from packaged_pair import app
from venvs import SUFFIX, module, saved

NAMES = [f"function_{number}" for number in range(600)]


def named(soname, names, **options):
    return exporting(*names, flags=(f"-Wl,-soname,{soname}",), **options)


@pytest.mark.parametrize("seed", range(4))
def test_a_diff_in_the_index_equals_that_of_the_files(symdb, folder, seed):
    rng = random.Random(seed)

    def release(version):
        def some():
            return [name for name in NAMES if rng.random() < 0.9]

        files = {
            "core/liba.so": named("liba.so", some()),
            "core/libb.so": named("libb.so", some()[:200], script="V1 { global: *; };"),
            f"core/only{version}.so": named(f"only{version}.so", some()[::50]),
            "core/ext.so": exporting("PyInit_ext", *some()),
        }
        return wheel(folder, "core", version, files)

    files = [release(version) for version in "12"]
    of_files = symdb.json("diff", *files, "--limit", "0")
    symdb.index(folder)
    in_index = symdb.json("diff", "core==1", "core==2", "--limit", "0")
    assert of_files["counts"]["removed"] > 0 and of_files["counts"]["kept"] > 500
    for field in ("counts", "removed", "added", "changed", "libraries", "verdict"):
        assert in_index[field] == of_files[field], field


def test_a_module_of_a_dependency_is_no_library_that_has_moved(symdb, folder):
    requires = "Requires-Dist: base\n"
    wheel(folder, "top", "1", {"top/_C.so": exporting("f")}, metadata=requires)
    wheel(folder, "top", "2", {"top/other.so": exporting("g")}, metadata=requires)
    wheel(folder, "base", "1", {f"base/_C{SUFFIX}": module("_C")})
    symdb.index(folder)
    text = symdb.text("diff", "top==1", "top==2")
    assert "top/_C.so" in text and "now in its dependency" not in text


def test_instances_of_a_template_for_other_types_are_not_paired(symdb, folder):
    def instances(word):
        return [f"_ZN1AI7{word}{number:03}E1fEv" for number in range(300)]

    wheel(folder, "p", "1", {"libp.so": exporting(*instances("Once"), "_ZN1AI4SameE1fEi")})
    wheel(folder, "p", "2", {"libp.so": exporting(*instances("Then"), "_ZN1AI4SameE1fEl")})
    symdb.index(folder)
    reply = symdb.json("diff", "p==1", "p==2")
    assert reply["counts"] == {"removed": 300, "changed": 1, "added": 300, "kept": 0}
    assert reply["changed"][0]["differences"] == ["parameters"]


def test_a_lock_is_bound_by_name_and_version_in_a_large_table(symdb, folder):
    cores = {
        "1": named("libcore.so", NAMES, script="V1 { global: *; };"),
        "2": named("libcore.so", NAMES, script="V2 { global: function_7; }; V1 { global: *; };"),
        "3": named("libcore.so", NAMES[8:], script="V1 { global: *; };"),
    }
    for version, content in cores.items():
        wheel(folder, "core", version, {"core/libcore.so": content})
    app(folder, "function_7", "function_599", links=[], flags=[saved(cores["1"])])
    symdb.index(folder)
    for version, status in (("1", 0), ("2", 1), ("3", 1)):
        (folder / "pins.txt").write_text(f"app==1\ncore=={version}\n")
        reply = symdb.json("check", folder / "pins.txt", "--python", "3.11", status=status)
        for finding in reply["findings"]:
            assert finding["symbols"] == ["function_7"]
            assert finding["fixes"][0]["summary"] == "Install core 1."
