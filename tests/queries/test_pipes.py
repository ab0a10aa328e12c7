"""Names that come from other tools, and go to them."""

import duckdb
import pandas

from builders import exporting, library, run, wheel


def test_lines_of_ldd_comments_and_names_that_readelf_cut(symdb, folder):
    name = "a_name_that_is_too_long_for_readelf"
    symdb.index(wheel(folder, "p", "1", {"x.so": exporting(name, "g")}))
    (folder / "user.so").write_bytes(library(f"void {name}(); void f() {{ puts(0); {name}(); }}"))
    ldd = run("ldd", "-r", folder / "user.so").stdout.decode()
    lines = symdb.text("who-exports", "-", input=ldd + "g  # why not\n").splitlines()
    assert [line.split()[:2] for line in lines] == [[name, "p"], ["g", "p"]]
    cut = run("readelf", "--dyn-syms", folder / "user.so").stdout.decode()
    assert "cut short by readelf" in symdb.text("who-exports", "-", input=cut, status=1)


def test_a_dumped_name_is_no_formula_and_can_be_decoded(symdb, folder, tmp_path):
    content = exporting("f", "Q1Q2").replace(b"Q1Q2", b"=1+2")
    symdb.index(wheel(folder, "p", "1", {"x.so": content}))
    symdb.run("dump", tmp_path / "dump")
    path = tmp_path / "dump/symbols.csv.gz"
    names = pandas.read_csv(path)["name"]
    assert set(names) == {"f", r"\x3d1+2"}
    assert set(names.str.encode("latin-1").str.decode("unicode_escape")) == {"f", "=1+2"}
    assert set(duckdb.sql(f"SELECT decode(name::BLOB) FROM '{path}'").fetchall()) == {
        ("f",),
        ("=1+2",),
    }
