"""Real servers on loopback, for the benchmarks and the tests."""

import contextlib
import hashlib
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def write_certificate(key: Path, certificate: Path, host: str) -> None:
    """It signs itself. `host` is such as "DNS:a.test" or "IP:127.0.0.1"."""
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", f"subjectAltName={host}", "-keyout", str(key), "-out", str(certificate)]
    subprocess.run(request, check=True, capture_output=True)


@contextlib.contextmanager
def started(command: Sequence[object], port: int, **options: Any) -> Iterator[str]:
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


def nginx(
    root: Path, scratch: Path, log: str = "access.log"
) -> contextlib.AbstractContextManager[str]:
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


def write_simple_index(root: Path, wheels: Sequence[Path]) -> None:
    """Static pages with hashes and relative links, beside links to the wheels."""
    (root / "files").mkdir(parents=True, exist_ok=True)
    pages: dict[str, str] = {}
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
