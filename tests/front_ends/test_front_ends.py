"""The command line, C++, Python and HTTP give the same answers, which follow the schema."""

import json
import os
import subprocess
import sys
import threading
import typing
import urllib.error
import urllib.parse
import urllib.request

import duckdb
import pandas
import pytest
import symdb as package

from builders import exporting, run, wheel
from harness import BUILD
from served import ERROR, NEW, OLD, ROOT, SCHEMA, fetch, serve, validate

QUESTIONS = [
    ("who-exports", {"symbol": OLD}, {}),
    ("who-exports", {"symbol": "lib::parse(long)"}, {"package": "core", "limit": 1}),
    ("who-imports", {"symbol": OLD}, {"arch": "x86_64"}),
    ("who-provides", {"name": "libcore.so"}, {}),
    ("who-needs", {"name": "libcore.so"}, {}),
    ("search", {"pattern": "pars"}, {"limit": 1}),
    ("history", {"symbol": OLD}, {}),
    ("diff", {"old": "core==1", "new": "core==2"}, {}),
    ("compat", {"consumer": "app", "provider": "core"}, {}),
    ("impact", {"package": "core==2"}, {}),
    ("list", {}, {}),
    ("show", {"package": "app"}, {}),
    ("symbols", {"package": "core"}, {}),
]


def test_every_front_end_gives_the_same_reply(indexed, folder):
    index = package.Index(indexed.db)
    with serve(indexed) as url:
        for command, operands, options in QUESTIONS:
            flags = [f"--{name}={value}" for name, value in options.items()]
            words = [*indexed.command, command, "--json", *operands.values(), *flags]
            reply = validate(command, json.loads(subprocess.run(words, capture_output=True).stdout))
            assert index.ask(command, **operands, **options) == reply
            assert (
                json.loads(
                    fetch(f"{url}/api/v1/{command}?{urllib.parse.urlencode(operands | options)}")[1]
                )
                == reply
            )
        explained = validate("explain", indexed.json("explain", input=ERROR, status=1))
        assert json.loads(fetch(f"{url}/api/v1/explain", ERROR.encode())[1]) == explained
        assert package.explain(ERROR, db=indexed.db) == explained
    *lines, last = run(
        BUILD / "symdb-example", indexed.db, folder, OLD, text=True
    ).stdout.splitlines()
    assert json.loads(last) == index.who_exports(OLD)
    assert lines == [
        "core-1-cp311-cp311-linux_x86_64.whl core/libcore.so",
        "1 exported",
        "2 relative",
    ]


def test_the_other_commands_follow_the_schema(indexed, folder, tmp_path, own_settings):
    doctor = json.loads(
        subprocess.run(
            [*indexed.command, "doctor", sys.prefix, "--json"], capture_output=True
        ).stdout
    )
    assert package.doctor(sys.prefix, db=indexed.db) == validate("doctor", doctor)
    validate("check", indexed.json("check", next(folder.glob("app*")), status=1))
    validate("run", json.loads(indexed.text("run", "--json", "--", "true")))
    validate("error", indexed.json("diff", "a", "b", status=2))
    for words in (
        ["stats"],
        ["export", tmp_path / "s"],
        ["dump", tmp_path],
        ["merge", tmp_path / "s"],
        ["remove", "app"],
        ["sync", "-n", "app", "--find-links", folder],
        ["verify"],
    ):
        validate(words[0], indexed.json(*words))


def test_pythons_types_have_the_fields_of_real_replies(indexed):
    def check(kind, value):
        if typing.is_typeddict(kind):
            fields = typing.get_type_hints(kind)
            assert kind.__required_keys__ <= value.keys() <= fields.keys(), kind
            for name in value:
                check(fields[name], value[name])
        for item in value if typing.get_origin(kind) is list else []:
            check(typing.get_args(kind)[0], item)

    index = package.Index(indexed.db)
    check(package.types.Lookup, index.who_exports(OLD))
    check(package.types.History, index.history(OLD))
    check(package.types.Diagnosis, package.explain(ERROR, db=indexed.db))
    with pytest.raises(package.Error, match="colour") as caught:
        index.who_exports(OLD, colour="red")
    assert caught.value.code == "usage"


def test_python_lets_other_threads_run_meanwhile(symdb, tmp_path):
    # Opening a FIFO blocks until this thread opens its other end, which needs the GIL.
    symdb.db.mkdir()
    os.mkfifo(symdb.db / "symdb.head")
    script = f"""if 1:
        import symdb, threading
        threading.Timer(0.3, lambda: open({str(symdb.db / "symdb.head")!r}, "w").close()).start()
        try: symdb.Index({str(symdb.db)!r})
        except symdb.Error as error: print(error.code)"""
    assert (
        run(sys.executable, "-c", script, cwd=BUILD / "python", timeout=60).stdout == b"damaged\n"
    )


def test_the_server_follows_the_index_and_its_etags_do_too(indexed, folder):
    with serve(indexed) as url:
        route = f"{url}/api/v1/who-exports?symbol={OLD}"
        tag = fetch(route)[2]["ETag"]
        assert fetch(route, **{"If-None-Match": tag})[0] == 304
        statuses, stop = set(), threading.Event()
        reader = threading.Thread(
            target=lambda: [statuses.add(fetch(route)[0]) for _ in iter(stop.is_set, True)]
        )
        reader.start()
        for version in range(3, 8):
            indexed.index(wheel(folder, "core", str(version), {"x.so": exporting(OLD)}))
            assert json.loads(fetch(route, **{"If-None-Match": tag})[1])["total"] == version - 1
        stop.set()
        reader.join()
        assert statuses == {200} and fetch(f"{url}/healthz")[0] == 200


def test_the_server_reads_what_pythons_clients_send(indexed):
    with serve(indexed) as url:
        route = f"{url}/api/v1/symbols?package=app"
        assert fetch(f"{route}&imports=False")[1] == fetch(route)[1]
        assert fetch(f"{route}&imports=True")[1] != fetch(route)[1]
        form = urllib.parse.urlencode({"text": ERROR}).encode()
        route = f"{url}/api/v1/explain"
        assert fetch(route, form)[1] == fetch(route, ERROR.encode())[1]


def test_a_long_diff_can_be_had_whole_over_http(indexed, folder):
    indexed.index(wheel(folder, "core", "3", {"x.so": exporting(*(f"f{i}" for i in range(1100)))}))
    with serve(indexed) as url:
        reply = json.loads(fetch(f"{url}/api/v1/diff?old=core==2&new=core==3&limit=0")[1])
        assert len(reply["added"]) == 1100


def test_two_values_for_one_option_are_refused(indexed):
    assert "one value" in indexed.run("list", "--os=linux", "--os=macos", status=2).stderr
    with pytest.raises(package.Error, match="one value"):
        package.Index(indexed.db).who_exports(OLD, os=["linux", "macos"])
    assert package.explain("\ud83d\n" + ERROR, db=indexed.db)["errors"]


def test_the_server_refuses_what_it_must(indexed, folder):
    path = urllib.parse.quote(str(next(folder.glob("app*"))))
    with serve(indexed) as url:
        assert fetch(f"{url}/api/v1/explain", b"x" * (2 << 20))[0] == 413
        assert fetch(f"{url}/api/v1/who-exports?symbol={'x' * 70_000}")[0] == 414
        assert fetch(f"{url}/api/v1/stats", Cookie="x" * 70_000)[0] == 431
        status, _, headers = fetch(f"{url}/api/v1/stats", b"x")
        assert (status, headers["Allow"]) == (405, "GET, HEAD")
        for route in ("remove?package=app", "run", "../../etc/passwd"):
            assert fetch(f"{url}/api/v1/{route}")[0] == 404
        for route in (
            "who-exports",
            "stats?db=/",
            "explain?env=/",
            "search?pattern=(&regex=1",
            "list?limit=x",
            "list?os=linux&os=macos",
            "symbols?package=app&imports=no",
            "explain?text=a&text=b",
        ):
            status, body, _ = fetch(f"{url}/api/v1/{route}")
            assert (status, validate("error", json.loads(body))["error"]["code"]) == (400, "usage")
        assert str(indexed.db).encode() not in fetch(f"{url}/api/v1/stats")[1]
        paths = json.loads(fetch(f"{url}/api/v1/openapi.json")[1])["paths"]
        assert {f"/api/v1/{command}" for command, _, _ in QUESTIONS} < set(paths)
        assert json.loads(fetch(f"{url}/api/v1/schema.json")[1]) == SCHEMA
        indexed.run("remove", "app")
        assert fetch(f"{url}/api/v1/compat?consumer={path}&provider=core")[0] == 400
    with serve(indexed, "--time-limit-ms", "0") as url:
        assert fetch(f"{url}/api/v1/search?pattern=*")[0] == 422


def test_the_server_does_not_look_at_an_environment_that_a_text_names(indexed, venv):
    (venv.site / "ext.so").write_bytes(exporting("PyInit_ext", imports=[OLD]))
    with serve(indexed) as url:
        reply = json.loads(fetch(f"{url}/api/v1/explain", venv.python("import ext").encode())[1])
    assert reply["errors"] and reply["environment"] is None


def test_duckdb_and_pandas_read_a_dump(indexed, tmp_path, monkeypatch):
    indexed.run("dump", tmp_path / "tables")
    monkeypatch.chdir(tmp_path / "tables")
    rows = duckdb.execute((ROOT / "examples/exporters.sql").read_text(), {"name": OLD}).fetchall()
    assert rows == [("core", "1", "core/libcore.so")]
    names = pandas.read_csv("symbols.csv.gz", keep_default_na=False)["name"]
    assert sorted(names) == sorted([OLD, OLD, NEW, "f", "nan", "nan"])
