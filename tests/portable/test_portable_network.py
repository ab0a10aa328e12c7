"""`sync` and `serve`, on loopback."""

import functools
import json
import os
import re
import shutil
import ssl
import subprocess
import threading
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from servers import write_certificate, write_simple_index


@pytest.fixture
def mirror(tmp_path, released, monkeypatch):
    """The address of an index with TLS, and its certificate."""
    site = tmp_path / "site"
    wheels = list(released.glob("packages/core-*-win_amd64.whl"))
    (site / "files").mkdir(parents=True)
    for path in wheels:  # On Windows not every user may make a link.
        shutil.copy(path, site / "files")
    write_simple_index(site, wheels)
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    monkeypatch.setenv("OPENSSL_CONF", os.devnull)  # Not every installation has its own.
    write_certificate(key, certificate, "IP:127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_port}/simple", certificate
        server.shutdown()


def test_sync_trusts_only_the_certificate_of_the_users_settings(program, mirror):
    address, certificate = mirror
    asked = ("--db", "db", "sync", "core", "--os", "windows")
    assert "certificate" in program.run(*asked, "--index-url", address, "--retries", "0", status=1)
    settings = program.folder / "home" / ("pip/pip.ini" if os.name == "nt" else ".pip/pip.conf")
    settings.parent.mkdir(parents=True)
    settings.write_text(f"[global]\nindex-url = {address}\ncert = {certificate}\n")
    assert program.json(*asked)["indexed"] == 2
    assert program.json(*asked)["indexed"] == 0


def test_sync_takes_a_folder_of_wheels(program, released):
    shutil.copytree(released / "packages", program.folder / "колёса 1")
    asked = ("--db", "db", "sync", "core", "--os", "windows")
    assert program.json(*asked, "--find-links", program.folder / "колёса 1")["indexed"] == 2


def test_serve_answers(program, released):
    with program.start(
        "--db", released / "index", "serve", "--port", "0", stderr=subprocess.PIPE
    ) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline().decode())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{address}api/v1/who-exports?symbol=_ZN3lib5parseEi") as reply:
                assert json.load(reply)["total"] == 2
            report = (released / "report.gz").read_bytes()
            with direct.open(f"{address}api/v1/doctor", report) as reply:
                assert json.load(reply)["findings"]
        finally:
            server.kill()
