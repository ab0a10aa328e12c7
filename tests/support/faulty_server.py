"""A server on loopback that misbehaves on request."""

import base64
import contextlib
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", cut=False, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        with contextlib.suppress(OSError):
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.close_connection = cut

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        self.server.seen.append((time.monotonic(), self.path, dict(self.headers)))
        fault = self.server.fault(self) or ""
        if isinstance(fault, tuple):
            return self.reply(fault[0], **fault[1])
        asked = re.sub(r"^http://[^/]*|/t/\w+|\?(f=|.*)", "", self.path)
        path = self.server.root / asked.replace("%2B", "+").lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        if not path.exists():
            return self.reply(404)
        body = path.read_bytes()
        if fault == "flip":
            body = body[:200] + bytes([body[200] ^ 1]) + body[201:]
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not span or fault == "no ranges":
            kind = {"Content_Type": "text/html"} if path.suffix == ".html" else {}
            return self.reply(200, body, cut=fault == "cut", **kind)
        first = int(span[1]) + (fault == "wrong range")
        part = body[first : int(span[2] or len(body)) + 1]
        said = f"bytes {first}-{first + len(part) - 1}/{len(body)}"
        return self.reply(206, part, cut=fault == "cut", Content_Range=said)


@contextlib.contextmanager
def faulty(root, fault=lambda request: None, tls=None):
    """`fault` gives a kind of misbehaviour, or a status with headers, or nothing."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.fault, server.seen = root, fault, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http", "https")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def demand_login(request):
    """A fault: only "me" with the password "hush" is served."""
    if request.headers.get("Authorization") != "Basic " + base64.b64encode(b"me:hush").decode():
        return 401, {"WWW_Authenticate": "Basic"}
    return None


def with_login(url):
    return url.replace("//", "//me:hush@")
