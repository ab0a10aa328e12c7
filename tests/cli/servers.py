"""Servers on loopback: real ones, and one that misbehaves on request."""

import contextlib
import hashlib
import re
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def started(command, port, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} has ended"
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def nginx(root, scratch, log="access.log"):
    port = free_port()
    paths = "".join(
        f"{kind}_temp_path {scratch};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    server = f"server {{ listen 127.0.0.1:{port}; root {root}; autoindex on; }}"
    (scratch / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}}"
        f"http {{ access_log {log}; sendfile on; default_type text/html; {paths} {server} }}"
    )
    return started(["/usr/sbin/nginx", "-p", scratch, "-c", "nginx.conf", "-e", "error.log"], port)


def write_simple_index(root, wheels):
    """Static pages with hashes and relative links, beside links to the wheels."""
    (root / "files").mkdir(parents=True, exist_ok=True)
    pages = {}
    for wheel in wheels:
        if not (root / "files" / wheel.name).exists():
            (root / "files" / wheel.name).symlink_to(wheel)
        with wheel.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        name = wheel.name.split("-")[0].replace("_", "-").lower()
        pages[name] = (
            pages.get(name, "") + f'<a href="../../files/{wheel.name}#sha256={digest}">x</a>'
        )
    pages[""] = "".join(f'<a href="{name}/">{name}</a>' for name in pages)
    for name, page in pages.items():
        (root / "simple" / name).mkdir(parents=True, exist_ok=True)
        (root / "simple" / name / "index.html").write_text(page)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", cut=False, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

    def do_GET(self):
        self.server.seen.append((time.monotonic(), self.path, dict(self.headers)))
        fault = self.server.fault(self) or ""
        if isinstance(fault, tuple):
            return self.reply(fault[0], **fault[1])
        path = self.server.root / re.sub(r"^http://[^/]*", "", self.path).lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        if not path.exists():
            return self.reply(404)
        body = path.read_bytes()
        if fault == "flip":
            body = body[:200] + bytes([body[200] ^ 1]) + body[201:]
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not span or fault == "no ranges":
            return self.reply(200, body, cut=fault == "cut")
        first = int(span[1]) + (fault == "wrong range")
        part = body[first : int(span[2] or len(body)) + 1]
        said = f"bytes {first}-{first + len(part) - 1}/{len(body)}"
        return self.reply(206, part, cut=fault == "cut", Content_Range=said)


@contextlib.contextmanager
def faulty(root, fault=lambda request: None):
    """`fault` gives a kind of misbehaviour, or a status with headers, or nothing."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.fault, server.seen = root, fault, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
