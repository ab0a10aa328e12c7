"""What programs and coding agents use: POST routes, compression, CORS, the log and MCP."""

import asyncio
import gzip
import json
import sys
import urllib.request

from mcp import Client, StdioServerParameters

from harness import BUILD
from served import ERROR, NEW, OLD, fetch, serve, validate

PINS = "app==2\ncore==2\n"


def test_a_batch_gives_each_symbols_reply(indexed):  # noqa: F811
    with serve(indexed) as url:
        route = f"{url}/api/v1/who-exports"
        body = f"\ufeff   U {OLD}\r\n{NEW}\r\nnowhere\r\n".encode()
        results = validate("batch", json.loads(fetch(route, body)[1]))["results"]
        assert [[match["version"] for match in one["matches"]] for one in results] == [
            ["1"],
            ["2"],
            [],
        ]
        assert fetch(route, json.dumps([OLD, NEW]).encode())[0] == 400
        status, reply, _ = fetch(route, b"f\n" * 1001)
        assert status == 422 and b"limit" in reply


def test_a_posted_lock_gets_the_commands_findings(indexed, tmp_path, module_app):  # noqa: F811
    (tmp_path / "requirements.txt").write_text(PINS)
    local = indexed.json("check", tmp_path / "requirements.txt", "--python", "3.11", status=1)
    with serve(indexed) as url:
        reply = json.loads(fetch(f"{url}/api/v1/check?python=3.11", PINS.encode())[1])
    headlines = [
        [one["headline"] for one in validate("check", r)["findings"]] for r in (reply, local)
    ]
    assert headlines[0] == headlines[1] != []


def test_a_posted_file_reaches_nothing_of_the_servers(indexed, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TOKEN", "hunter2")
    (tmp_path / "private.txt").write_text("hunter2==1\n")
    with serve(indexed) as url:
        for body in (
            f"-r {tmp_path}/private.txt\n",
            "${TOKEN}==1\n",
            str(tmp_path / "private.txt"),
        ):
            status, reply, _ = fetch(f"{url}/api/v1/check?python=3.11", body.encode())
            assert status in (200, 400) and b"hunter2" not in reply
        for query in ("fetch=true", f"baseline={tmp_path}/private.txt", f"package-file={tmp_path}"):
            assert fetch(f"{url}/api/v1/check?{query}", PINS.encode())[0] == 400
        for query in ("", f"env={sys.prefix}"):
            assert fetch(f"{url}/api/v1/doctor?{query}")[0] == 400
        assert fetch(f"{url}/api/v1/doctor", sys.prefix.encode())[0] == 400


def test_a_posted_report_gets_the_commands_findings(indexed, venv, folder, tmp_path, module_app):  # noqa: F811
    venv.install(module_app, *folder.glob("core-2-*"))
    venv.doctor("--report", tmp_path / "report")
    local = indexed.json("doctor", tmp_path / "report", status=1)
    with serve(indexed) as url:
        reply = json.loads(fetch(f"{url}/api/v1/doctor", (tmp_path / "report").read_bytes())[1])
        assert (
            fetch(f"{url}/api/v1/doctor", gzip.compress(b"symdb-report\t" + bytes(1 << 28), 1))[0]
            == 422
        )
    assert validate("doctor", reply)["findings"] == local["findings"] != []


def test_a_reply_is_compressed_only_for_who_takes_it(indexed):  # noqa: F811
    with serve(indexed) as url:
        _, plain, headers = fetch(f"{url}/api/v1/list")
        assert "Content-Encoding" not in headers and "Accept-Encoding" in headers["Vary"]
        assert (
            gzip.decompress(fetch(f"{url}/api/v1/list", **{"Accept-Encoding": "br, gzip"})[1])
            == plain
        )
        assert fetch(f"{url}/api/v1/list", **{"Accept-Encoding": "gzip;q=0"})[1] == plain


def test_other_sites_may_ask_only_on_request(indexed):  # noqa: F811
    site, header = "https://docs.example", "Access-Control-Allow-Origin"
    with serve(indexed) as url:
        assert header not in fetch(f"{url}/api/v1/list", Origin=site)[2]
    with serve(indexed, "--cors", site) as url:
        assert fetch(f"{url}/api/v1/list", Origin=site)[2][header] == site
        assert header not in fetch(f"{url}/api/v1/list", Origin="https://other.example")[2]
        preflight = urllib.request.Request(
            f"{url}/api/v1/check", headers={"Origin": site}, method="OPTIONS"
        )
        with urllib.request.urlopen(preflight) as reply:
            assert "POST" in reply.headers["Access-Control-Allow-Methods"]


def test_the_access_log_has_a_line_for_each_request_and_no_body(indexed, tmp_path):  # noqa: F811
    with serve(indexed, "--access-log", tmp_path / "log") as url:
        fetch(f"{url}/api/v1/explain", ERROR.encode())
        fetch(f"{url}/no%0Awhere")
    first, second = (tmp_path / "log").read_text().splitlines()
    assert "POST /api/v1/explain" in first and " 200 " in first and OLD not in first
    assert " 404 " in second


def test_an_mcp_client_gets_the_command_lines_answers(indexed, tmp_path, module_app):  # noqa: F811
    lock = tmp_path / "requirements.txt"
    lock.write_text(PINS)
    questions = [
        ("who_exports", {"symbol": OLD, "filters": {"arch": "x86_64"}}, ["who-exports", OLD, "--arch", "x86_64"], 0),
        ("who_imports", {"symbol": OLD}, ["who-imports", OLD], 0),
        ("who_provides", {"name": "libcore.so"}, ["who-provides", "libcore.so"], 0),
        ("search", {"pattern": "PARS", "ignore_case": True}, ["search", "-i", "PARS"], 0),
        ("history", {"symbol": OLD}, ["history", OLD], 0),
        ("diff", {"old": "core==1", "new": "core==2"}, ["diff", "core==1", "core==2"], 0),
        ("compat", {"consumer": "app", "provider": "core"}, ["compat", "app", "core"], 0),
        ("impact", {"package": "core==2"}, ["impact", "core==2"], 1),
        ("list_builds", {"limit": 1}, ["list", "--limit", "1"], 0),
        ("check", {"path": str(lock), "python": "3.11"}, ["check", lock, "--python", "3.11"], 1),
        ("pick", {"requirement": ["app", "core"], "filters": {"python": "3.11"}}, ["pick", "app", "core", "--python", "3.11", "--no-resolver"], 0),
        ("explain", {"text": ERROR}, ["explain"], 1),
    ]  # fmt: skip
    arguments = ["-m", "symdb.mcp_server", "--db", str(indexed.db)]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, env={"PYTHONPATH": str(BUILD / "python")}
    )

    async def converse():
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {question[0] for question in questions} | {"doctor"}
            for tool, given, words, status in questions:
                result = await client.call_tool(tool, given)
                assert result.structured_content == indexed.json(*words, status=status, input=ERROR)
            refused = await client.call_tool("doctor", {"env": str(tmp_path / "none")})
            assert refused.is_error and str(tmp_path / "none") in refused.content[0].text

    asyncio.run(converse())
