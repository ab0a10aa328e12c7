#!/usr/bin/env python3
"""Try the files of scripts/release where their users are. It needs root, for chroot.

Each tarball runs in a root with glibc 2.17, in one with musl and in an empty one, with libraries on
LD_LIBRARY_PATH and LD_PRELOAD that would kill it. Another architecture runs under qemu-user.
Then the wheel, and `pip install git+file://...`, each diagnose an environment from a new venv.
"""

import argparse
import functools
import json
import os
import platform
import shutil
import ssl
import subprocess
import sys
import tarfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import uv

from measure import Command, Table
from servers import write_certificate, write_simple_index

ROOT = Path(__file__).resolve().parents[1]
DEBIAN_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}
CONDA_NAMES = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
# pandas 2.0 is built for NumPy 1, and allows NumPy 2.
BROKEN = ("pandas==2.0.3", "numpy==2.0.2")
# Each kind of root keeps its certificates where a distribution of that kind does.
CERTIFICATES = {
    "glibc 2.17": "etc/pki/tls/certs/ca-bundle.crt",
    "musl": "etc/ssl/cert.pem",
    "empty": "etc/ssl/certs/ca-certificates.crt",
}


def run(*command: str | Path, **options: Any) -> str:
    return str(subprocess.check_output(command, text=True, **options))


def conda_prefix(prefix: Path, *specs: str) -> Path:
    if not prefix.exists():
        run("micromamba", "create", "-yq", "-c", "conda-forge", "-p", prefix, *specs)
    return prefix


def debian_files(work: Path, package: str, arch: str) -> Path:
    """A package unpacked, without a change to this machine's own lists."""
    folder, state = work / f"{package}-{arch}", work / f"apt-{arch}"
    settings = [
        f"Dir::State={state}",
        "Dir::State::status=/dev/null",
        f"Dir::Cache={state}",
        "APT::Sandbox::User=root",
    ]
    settings += [f"APT::{name}={DEBIAN_NAMES[arch]}" for name in ("Architecture", "Architectures")]
    apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    if not folder.exists():
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [*apt, "update"], capture_output=True
        )  # One source that is down is no matter.
        run(*apt, "download", package, cwd=state)
        run("dpkg-deb", "-x", *state.glob(f"{package}_*.deb"), folder)
    return folder


def old_glibc(work: Path, arch: str) -> Path:
    prefix = conda_prefix(work / f"sysroot-{arch}", f"sysroot_{CONDA_NAMES[arch]}=2.17")
    return prefix / f"{arch}-conda-linux-gnu/sysroot"


def broken_environment(work: Path) -> Path:
    """A real one, whose import really fails."""
    if not (work / "env").exists():
        python = conda_prefix(work / "env", "python=3.11", "pip", "libstdcxx") / "bin/python"
        run(python, "-m", "pip", "download", "-q", "-d", work / "wheels", *BROKEN)
        run(python, "-m", "pip", "install", "-q", "--no-index", "-f", work / "wheels", *BROKEN)
    failure = subprocess.run([work / "env/bin/python", "-c", "import pandas"], capture_output=True)
    if b"numpy.dtype size changed" not in failure.stderr:
        raise RuntimeError("the environment is not broken as it should be")
    return work / "env"


def finds_the_cause(command: Command, **options: Any) -> bool:
    result = subprocess.run([*command, "--json"], stdout=subprocess.PIPE, **options)
    findings = json.loads(result.stdout).get("findings", [])
    return result.returncode == 1 and [one["cause"] for one in findings[:1]] == ["numpy-abi"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: Any) -> None:
        pass


@contextmanager
def tls_index(work: Path) -> Iterator[str]:
    """Its name is only in each root's /etc/hosts."""
    write_certificate(work / "key.pem", work / "certificate.pem", "DNS:mirror.test")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(work / "certificate.pem", work / "key.pem")
    shutil.rmtree(work / "site", ignore_errors=True)
    write_simple_index(work / "site", sorted((work / "wheels").glob("*.whl")))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(QuietHandler, directory=work / "site")
    ) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://mirror.test:{server.server_port}/simple"
        server.shutdown()


def link_tree(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    run("cp", "-al", f"{source}/.", target)


def make_root(work: Path, tarball: Path, arch: str, kind: str) -> Path:
    root = work / "root"
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    if kind != "empty":
        link_tree(
            debian_files(work, "musl", arch) if kind == "musl" else old_glibc(work, arch), root
        )
    if arch != platform.machine():
        qemu = debian_files(work, "qemu-user-static", platform.machine())
        shutil.copy(qemu / f"usr/bin/qemu-{arch}-static", root / "qemu")
    with tarfile.open(tarball) as archive:
        archive.extractall(root / "opt", filter="tar")
    link_tree(work / "wheels", root / "data/wheels")
    link_tree(old_glibc(work, platform.machine()), root / "data/system")
    link_tree(work / "env", root / "data/system/env")
    (root / "data/libc.so.6").write_text("no library")
    return root


def add_network_settings(work: Path, root: Path, kind: str) -> None:
    for name, text in (
        ("hosts", "127.0.0.1 mirror.test\n"),
        ("nsswitch.conf", "hosts: myhostname sss files\n"),
    ):
        (root / "etc").mkdir(exist_ok=True)
        (root / "etc" / name).unlink(missing_ok=True)
        (root / "etc" / name).write_text(text)
    (root / CERTIFICATES[kind]).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(work / "certificate.pem", root / CERTIFICATES[kind])


def try_tarball(table: Table, work: Path, tarball: Path, kind: str, address: str) -> None:
    arch = tarball.name.removesuffix(".tar.gz").split("-")[-1]
    root = make_root(work, tarball, arch, kind)
    program = [f"/opt/{tarball.name.removesuffix('.tar.gz')}/bin/symdb"]
    program = ["/qemu", *program] if arch != platform.machine() else program
    hostile = {"LD_LIBRARY_PATH": "/data", "LD_PRELOAD": "/data/libc.so.6"}

    def enter() -> None:
        os.chroot(root)
        os.chdir("/")

    def says(expected: str, *words: str) -> bool:
        result = subprocess.run(
            [*program, *words], env=hostile, preexec_fn=enter, stdout=subprocess.PIPE, text=True
        )
        if result.returncode == 0 and expected in result.stdout:
            return True
        print(result.stdout, file=sys.stderr)
        return False

    results = {
        "index": says("Indexed", "--db", "/db", "index", "-q", "/data/wheels")
        and says("2.0.2", "--db", "/db", "who-exports", "PyInit__multiarray_umath"),
        "built-in index": says("2024.0.0", "who-exports", "iJIT_NotifyEvent"),
        "doctor": finds_the_cause(
            [*program, "doctor", "--root", "/data/system", "/env"], env={}, preexec_fn=enter
        ),
    }
    add_network_settings(work, root, kind)
    results["sync"] = says("Indexed 1", "--db", "/synced", "sync", "pandas", "--index-url", address)
    if kind == "glibc 2.17" and arch == platform.machine():
        results["doctor of the root itself"] = finds_the_cause(
            [*program, "doctor", "/data/system/env"], env={}, preexec_fn=enter
        )
    failed = [name for name, passed in results.items() if not passed]
    table.row(
        f"{arch} in the {kind} root",
        f"fails: {failed}" if failed else ", ".join(results),
        "",
        not failed,
    )


def try_installed(table: Table, work: Path, name: str, source: str) -> None:
    venv = work / "venv"
    run(sys.executable, "-m", "venv", "--clear", venv)
    run(venv / "bin/pip", "install", "-q", "--disable-pip-version-check", source, cwd=work)
    code = "import symdb, sys; print(symdb.doctor(sys.argv[1])['findings'][0]['cause'])"
    works = finds_the_cause([venv / "bin/symdb", "doctor", work / "env"])
    works &= run(venv / "bin/python", "-c", code, work / "env", cwd=work) == "numpy-abi\n"
    table.row(name, "doctor, also from Python", "", works)


def try_wheels(table: Table, work: Path) -> None:
    for wheel in sorted(ROOT.glob("dist/*linux*.whl")):
        policy = json.loads(run(sys.executable, "-m", "auditwheel", "show", "--json", wheel))[
            "overall_tag"
        ]
        table.row(
            "auditwheel's policy",
            policy,
            "manylinux_2_28",
            policy.startswith("manylinux_2_") and int(policy.split("_")[2]) <= 28,
        )
    (wheel,) = ROOT.glob(f"dist/*{platform.machine()}*.whl")
    try_installed(table, work, "the wheel in a new venv", str(wheel))
    tool: Command = [
        uv.find_uv_bin(),
        "tool",
        "run",
        "-q",
        "--from",
        wheel,
        "symdb",
        "doctor",
    ]
    activated = os.environ | {"PATH": f"{work}/env/bin:{os.environ['PATH']}"}
    table.row(
        "`uv tool run --from WHEEL symdb doctor`",
        "for the Python on PATH",
        "",
        finds_the_cause(tool, env=activated, cwd="/"),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder outside the checkout")
    parser.add_argument("--no-source", action="store_true", help="leave out the install from git")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    broken_environment(work)
    table = Table()
    with tls_index(work) as address:
        for tarball in sorted(ROOT.glob("dist/*.tar.gz"), reverse=True):
            for kind in CERTIFICATES:
                try_tarball(table, work, tarball, kind, address)
    try_wheels(table, work)
    if not arguments.no_source:
        try_installed(table, work, "`pip install git+file://...`", f"git+file://{ROOT}")
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
