"""history, diff, who-provides and who-needs."""

from builders import Symlink, conda, exporting, library, wheel
from venvs import saved, shared


def named(soname, *names, **options):
    return exporting(*names, flags=(f"-Wl,-soname,{soname}",), **options)


def states(reply, package):
    (timeline,) = (t for t in reply["timelines"] if t["package"] == package)
    return [(v["version"], v["state"], *v["names"], v["dependency"]) for v in timeline["versions"]]


def test_history_shows_gaps_relatives_and_builds_that_disagree(symdb, folder):
    builds = [("1", "0", "_Z1fi"), ("2", "0", "g"), ("3", "a", "_Z1fi"), ("3", "b", "_Z1fib")]
    for version, build, name in builds:
        conda(folder, "p", version, {"lib/libp.so": exporting(name)}, build=build)
    conda(folder, "p", "10", {"lib/libp.so": exporting("_Z1fi")[:200]})
    symdb.index(folder)
    assert states(symdb.json("history", "_Z1fi"), "p") == [
        ("1", "exported", "_Z1fi", None),
        ("2", "absent", None),
        ("3", "exported", "_Z1fi", None),
        ("3", "relative", "_Z1fib", None),
        ("10", "unknown", None),
    ]
    assert "has [2] instead (1 of 2 builds: p-3-b.conda)" in symdb.text("history", "_Z1fi")
    symdb.run("history", "nothing", status=1)


def test_a_library_is_followed_into_a_dependency(symdb, folder):
    conda(folder, "top", "1", {"lib/libt.so": named("libt.so", "f")})
    for version in "234":
        conda(folder, "top", version, {}, depends=[f"base {version}.*"])
    conda(folder, "base", "2", {"lib/libt.so": named("libt.so", "f")})
    conda(folder, "base", "3", {"lib/libt.so": named("libt.so", "g")})
    symdb.index(folder)
    assert states(symdb.json("history", "f", "--package", "top"), "top") == [
        ("1", "exported", "f", None),
        ("2", "exported", "f", "base"),
        ("3", "absent", None),
        ("4", "unknown", "base"),
    ]
    assert "now in its dependency base" in symdb.text("diff", "top==1", "top==2")


def test_diff_pairs_relatives_and_warns_of_an_unchanged_soname(symdb, folder):
    old = {"lib/liba.so.1": named("liba.so.1", "kept", "gone", "_Z1fi")}
    new = {"lib/liba.so.1": named("liba.so.1", "kept", "come", "_Z1fib")}
    conda(folder, "p", "1", old | {"lib/libb.so.1": named("libb.so.1", "b1")})
    conda(folder, "p", "2", new | {"lib/libb.so.2": named("libb.so.2", "b2")})
    linked = [saved(old["lib/liba.so.1"])]
    conda(
        folder, "user", "7", {"lib/libu.so": exporting("u", imports=("gone", "kept"), flags=linked)}
    )
    conda(folder, "other", "1", {"lib/libo.so": exporting("o", imports=("kept",))})
    symdb.index(folder)
    reply = symdb.json("diff", "p==1", "p==2")
    assert [s["name"] for s in reply["removed"]] == ["b1", "gone"]
    assert [s["name"] for s in reply["added"]] == ["b2", "come"]
    changed = [(s["name"], s["new_name"], s["differences"]) for s in reply["changed"]]
    assert changed == [("_Z1fi", "_Z1fib", ["parameters"])]
    assert [(i["package"], i["symbols"]) for i in reply["importers"]] == [("user", ["gone"])]
    (warning,) = reply["warnings"]
    assert warning.startswith("liba.so.1 keeps its SONAME but loses 2 exports")
    assert "SONAME libb.so.1 -> libb.so.2" in symdb.text("diff", "p==1", "p==2")
    assert "several versions (1, 2)" in symdb.run("diff", "p", "p==2", status=2).stderr
    assert "no indexed artifact" in symdb.run("diff", "p==1", "p==9", status=2).stderr


def test_diff_knows_which_version_changes_break(symdb, folder):
    for version, script in (("1", None), ("2", "V1 { global: *; };"), ("3", "V2 { global: *; };")):
        conda(folder, "p", version, {"lib/libp.so": exporting("f", script=script)})
    symdb.index(folder)
    unchanged = {"removed": 0, "changed": 0, "added": 0, "kept": 1}
    assert symdb.json("diff", "p==1", "p==2")["counts"] == unchanged
    assert symdb.json("diff", "p==2", "p==3")["changed"][0]["differences"] == ["symbol-version"]


def test_libraries_are_found_by_each_of_their_names(symdb, folder, tmp_path):
    real = named("libblas.so.3", "dgemm", script="BLAS_1 { global: *; };")
    conda(folder, "blas", "1", {"lib/libblas.so.3.9": real})
    conda(folder, "cblas", "1", {"lib/libcblas.so.3": Symlink("libblas.so.3.9")})
    copy = "libblas-0a1b2c3d.so.3.9"
    wheel(folder, "num", "1", {f"num.libs/{copy}": named(copy, "dgemm")})
    (tmp_path / "libblas.so").write_bytes(real)
    user = library("void dgemm(); void u() { dgemm(); }", str(tmp_path / "libblas.so"))
    conda(folder, "user", "1", {"lib/libu.so": user})
    symdb.index(folder)

    def found(command, name):
        return [
            (m["package"], m["role"], m["vendored"]) for m in symdb.json(command, name)["matches"]
        ]

    soname = [("blas", "soname", False), ("num", "soname", True)]
    assert found("who-provides", "libblas.so.3") == soname
    assert found("who-provides", "/usr/lib/libblas.so.3.9")[0] == ("blas", "file-name", False)
    assert found("who-provides", copy) == [("num", "soname", False)]
    assert found("who-provides", "BLAS_1") == [("blas", "version-node", False)]
    assert found("who-needs", "BLAS_1") == [("user", "version-node", False)]
    assert found("who-needs", "libblas.so.3") == [("user", "needed", False)]
    assert symdb.json("who-provides", "libcblas.so.3")["matches"][0]["target_packages"] == ["blas"]
    assert "libblas.so.3" in symdb.json("who-provides", "libblas.so.4", status=1)["other_names"]


def test_the_limit_of_history_does_not_hide_a_dependency(symdb, folder):
    conda(folder, "a", "1", {"lib/libz.so": exporting("f")})
    conda(folder, "a", "2", {}, depends=["z"])
    conda(folder, "z", "1", {"lib/libz.so": exporting("f")})
    symdb.index(folder)
    reply = symdb.json("history", "f", "--limit", "1")
    assert len(reply["timelines"]) == 1 and states(reply, "a")[1] == ("2", "exported", "f", "z")


def test_diff_warns_of_an_export_that_moves_out_of_reach(symdb, folder):
    part = shared("libpart.so", "g")
    conda(folder, "p", "1", {"lib/libp.so": shared("libp.so", "f", "g")})
    for version, links in (("2", []), ("3", [part])):
        files = {"lib/libp.so": shared("libp.so", "f", links=links), "lib/libpart.so": part}
        conda(folder, "p", version, files)
    symdb.index(folder)
    assert [len(symdb.json("diff", "p==1", f"p=={v}")["warnings"]) for v in "23"] == [1, 0]
