"""What a person sees of doctor, explain and check: both streams and the exit status.

Each case has its file in tests/screens. SYMDB_UPDATE_SCREENS=1 writes them anew; read the diff.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from builders import AARCH64, conda
from harness import Symdb
from images import PREFIX, SITE, SUFFIX, Image, ext, lib

SCREENS = Path(__file__).parents[1] / "screens"
OLD_STRING = "_ZN3lib5parseERKSs"
NEW_STRING = "_ZN3lib5parseERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
MODULE = "/srv/venv/lib/python3.11/site-packages/app/ext.so"
UNDEFINED = f"ImportError: {MODULE}: undefined symbol: "
LDD = "".join(f"\tlib{n}.so.1 => /lib/lib{n}.so.1 (0x7f)\n" for n in "wxyz")


class Scene(Image):
    """An image, an index, and the transcript of the commands that were run on them."""

    def __init__(self, folder):
        super().__init__(folder)
        self.folder, self.symdb, self.transcript = folder, Symdb(folder / "db"), ""

    def index(self):
        self.symdb.index(self.wheels)

    def show(self, *words, text="", **variables):
        def run(*flags):
            command = [*self.symdb.command, *map(str, words), *flags]
            options = {"input": text, "env": variables, "cwd": self.folder}
            return subprocess.run(command, capture_output=True, text=True, **options)

        result = run()
        findings = json.loads(run("--json").stdout).get("findings", [])
        verified = [[fix["verified"] for fix in finding["fixes"]] for finding in findings]
        self.transcript += f"$ symdb {' '.join(map(str, words))}\n"
        self.transcript += "".join(f"< {line}\n" for line in text.splitlines())
        self.transcript += result.stdout
        self.transcript += "".join(f"! {line}\n" for line in result.stderr.splitlines())
        self.transcript += f"[exit status {result.returncode}; verified {verified}]\n\n"

    def doctor(self, *flags):
        self.show("doctor", PREFIX, "--root", "root", *flags)

    def explain(self, *texts):
        for text in texts:
            self.show("explain", text=text)

    def check(self, package, *flags):
        self.show("check", package.relative_to(self.folder), *flags)


def doctor_healthy(scene):
    scene.install(scene.provider("1", "f"), scene.consumer("f"))
    scene.doctor()
    scene.doctor("-v")
    scene.show("doctor", "/nowhere", "--root", "root")


def doctor_provider_too_new(scene):
    scene.provider("1", "_ZN3lib5parseEi", "_ZN3lib4stopEv")
    installed = scene.provider("2", "_ZN3lib5parseEib")
    scene.install(installed, scene.consumer("_ZN3lib5parseEi", "_ZN3lib4stopEv"))
    scene.doctor()
    scene.index()
    scene.doctor()


def doctor_provider_too_old(scene):
    scene.install(scene.provider("1", "g", script="CORE_1 { g; };"))
    scene.install(scene.consumer("f", script="CORE_2 { f; };"))
    scene.doctor()
    scene.provider("2", "f", script="CORE_2 { f; };")
    scene.index()
    scene.doctor()


def doctor_broken_requirement(scene):
    scene.install(scene.provider("5"), scene.consumer("f", requires=["core>=2,<4"]))
    scene.doctor()


def doctor_fix_with_a_conflict(scene):
    scene.provider("1", "f", "g")
    scene.provider("2", "f")
    other = scene.consumer("g", name="other", requires=["core>=3"])
    scene.install(scene.provider("3", "g"), scene.consumer("f"), other)
    scene.index()
    scene.doctor()


def doctor_dual_abi(scene):
    scene.install(scene.provider("1", NEW_STRING), scene.consumer(OLD_STRING))
    scene.doctor()


def doctor_shadowed(scene):
    scene.install(scene.provider("1", "f"), scene.consumer("f"))
    scene.write("/opt/site/libcore.so", lib("libcore.so"))
    site = scene.path("/opt/site")
    scene.show("doctor", scene.path(PREFIX), LD_LIBRARY_PATH=f"{site}:/opt")
    scene.show("doctor", scene.path(PREFIX), LD_PRELOAD=f"{site}/libcore.so")


def doctor_shadowed_by_the_system(scene):
    scene.install(scene.provider("1", "f"), scene.consumer("f", rpath=None))
    scene.write("/usr/lib/libcore.so", lib("libcore.so"))
    scene.doctor()


def doctor_load_order(scene):
    for name, exports in (("old", ["f"]), ("new", ["f", "g"])):
        own = lib("libsame.so", *exports)
        options = {"links": [own], "rpath": "$ORIGIN", "files": {f"{name}/libsame.so": own}}
        scene.install(scene.consumer(*exports, name=name, uses=None, **options))
    scene.doctor()


def doctor_underlinked(scene):
    scene.install(scene.provider("1", "f"))
    scene.write(f"{SITE}/mine{SUFFIX}", ext("mine", calls=["f"]))
    scene.doctor()


def doctor_runtime_too_old(scene):
    for name, soname, series in (
        ("a", "libstdc++.so.6", "GLIBCXX_3"),
        ("b", "libm.so.6", "GLIBC_2"),
    ):
        scene.write(f"/usr/lib/{soname}", lib(soname, "g", script=f"{series}.4 {{ g; }};"))
        future = lib(soname, "f", script=f"{series}.99 {{ f; }};")
        scene.install(scene.consumer("f", name=name, uses=None, links=[future]))
    scene.doctor()


def doctor_missing_library(scene):
    scene.provider("1", "f")
    scene.install(scene.consumer("f"))
    scene.doctor()
    scene.index()
    scene.doctor()


def doctor_library_on_no_search_path(scene):
    scene.install(scene.provider("1", "f"), scene.consumer("f", rpath=None))
    scene.doctor()


def doctor_clobbered(scene):
    scene.install(scene.provider("1", "f"), scene.consumer("f"))
    scene.write(f"{SITE}/core/libcore.so", b"")
    scene.doctor()
    scene.path(f"{SITE}/core/libcore.so").unlink()
    scene.doctor()
    scene.install(scene.publish("rival", "1", {"core/libcore.so": lib("libcore.so", "g")}))
    scene.doctor()


def doctor_unowned_file(scene):
    scene.install(scene.publish("app", "1", {}))
    scene.write(f"{SITE}/app/ext{SUFFIX}", ext(calls=["gone"]))
    scene.doctor()


def doctor_cpython_api(scene):
    scene.install(scene.consumer("PyModule_FromFuture", uses=None))
    scene.install(scene.consumer(name="embeds", uses=None, links=[lib("libpython3.9.so.1.0")]))
    scene.install(scene.publish("old", "1", {"old/ext.cpython-36m-x86_64-linux-gnu.so": ext()}))
    scene.doctor()


def doctor_builds_for_other_systems(scene):
    scene.install(
        scene.consumer(name="musl", uses=None, links=[lib("libc.musl-x86_64.so.1")]),
        scene.publish("arm", "1", {"arm/ext.abi3.so": ext(compiler=AARCH64)}),
        scene.publish("riscv", "1", {"riscv/ext.cpython-311-riscv64-linux-gnu.so": ext()}),
    )
    scene.doctor()


def doctor_loader_refusal(scene):
    tls = '__thread __attribute__((tls_model("initial-exec"))) char big[8192]; char *f(void) { return big; }'
    scene.install(
        scene.publish("lfs", "1", {f"lfs/ext{SUFFIX}": b"version https://example.invalid/\n" * 3}),
        scene.provider("1", source=tls),
        scene.consumer(),
    )
    scene.doctor()


def doctor_build_variant(scene):
    scene.install(scene.provider("1", "_Z5parsei"), scene.consumer("parse"))
    scene.doctor()


def doctor_never_defined(scene):
    source = 'void size(void) __asm__("_ZN4Grid4sizeEv"); void size(void) {}'
    scene.install(scene.consumer("_ZN4Grid4drawEv", uses=None, source=source))
    scene.doctor()


def doctor_notes(scene):
    spare = {"quiet/libspare.so": lib("libspare.so", links=[lib("libabsent.so")])}
    gpu = scene.consumer(name="gpu", uses=None, links=[lib("libcuda.so.1")])
    scene.install(scene.publish("quiet", "1", spare), gpu)
    scene.doctor()
    scene.doctor("-v")


def doctor_without_an_interpreter(scene):
    scene.path(f"{PREFIX}/bin/python3").unlink()
    scene.doctor()


def with_conda_builds(scene):
    for version, names in (("1.0", ["gone"]), ("2.0", ["added"])):
        exports = ["always", "versioned", NEW_STRING, *names]
        core = lib("libcore.so.1", *exports, script="V_1 { versioned; };")
        conda(scene.wheels, "core", version, {"lib/libcore.so.1.5": core})
    scene.provider("2.0", OLD_STRING)
    scene.index()


def explain_without_an_index(scene):
    scene.explain(UNDEFINED + OLD_STRING, UNDEFINED + OLD_STRING[1:], "ValueError: no")


def explain_symbols(scene):
    with_conda_builds(scene)
    scene.explain(
        f"{UNDEFINED}gone",
        f"{UNDEFINED}gone\ncore==2.0",
        f"{UNDEFINED}added\ncore  1.0  h1_0",
        f"{UNDEFINED}always\n$ ldd ext.so\n{LDD}",
        f"{UNDEFINED}always\n\tlibcore.so.1 => /site/lib/libcore.so.1 (0x7f)",
        f"{UNDEFINED}versioned, version V_1",
        f"{UNDEFINED}{NEW_STRING}\ncore  2.0+cu121",
        f"{UNDEFINED}nobody",
        "a.cc:(.text+0x5): undefined reference to `always'",
    )


def explain_runtimes(scene):
    scene.explain(
        f"{UNDEFINED}PyUnicode_FromFuture",
        f"{UNDEFINED}_dl_fatal_printf, version GLIBC_PRIVATE",
        f"/lib/libc.so.6: version `GLIBC_2.99' not found (required by {MODULE})",
        f"/lib/libstdc++.so.6: version `GLIBCXX_3.4.99' not found (required by {MODULE})",
        f"Error relocating {MODULE}: __strcpy_chk: symbol not found",
        "Symbol not found: _f\n Expected in: /usr/lib/libc++.1.dylib",
    )


def explain_libraries(scene):
    with_conda_builds(scene)
    missing = "ImportError: {}: cannot open shared object file: No such file or directory"
    names = ("libcore.so.1", "libcuda.so.1", "libc10.so", "libpython3.9.so.1.0", "/x/ext.so")
    scene.explain(
        *map(missing.format, names),
        f"/x/libcore.so.1: version `V_1' not found (required by {MODULE})",
        "sh: /x/libcore.so.1: no version information available (required by /x/sh)",
    )


def explain_refusals(scene):
    scene.explain(
        "/x/p.so: cannot allocate memory in static TLS block",
        "/x/p.so: invalid ELF header",
        "p.so: wrong ELF class: ELFCLASS32",
        "DLL load failed while importing _C: The specified module could not be found.",
        "DLL load failed while importing _C: %1 is not a valid Win32 application.",
    )


def explain_in_the_environment(scene):
    scene.install(scene.provider("1", NEW_STRING), scene.consumer(OLD_STRING))
    for symbol in (OLD_STRING, "other"):
        scene.show("explain", "--env", PREFIX, "--root", "root", text=UNDEFINED + symbol)


def check_ranges(scene):
    for version in "123456":
        scene.provider(version, "lib_base", *["lib_f"] * (version in "245"))
    scene.index()
    scene.check(scene.consumer("lib_f", requires=["core>=0.5"]))
    scene.check(scene.consumer("lib_f", requires=["core>=4,<6"]))
    scene.check(scene.consumer("lib_f", requires=[]))


def check_layout(scene):
    helper = {"app/libhelper.so": lib("libhelper.so", "help")}
    scene.check(scene.consumer("nobody", uses=None))
    scene.check(scene.consumer("help", uses=None, files=helper))
    scene.check(scene.consumer(requires=[]))
    scene.check(scene.consumer(uses=None, links=[lib("libpython3.9.so.1.0")]))
    scene.check(scene.consumer("lib_f"))


def check_promises(scene):
    future = lib("libm.so.6", "future", script="GLIBC_2.30 { future; };")
    options = {"uses": None, "links": [future], "rpath": "/build/lib:/usr/lib64"}
    package = scene.consumer("future", tag="cp311-cp311-manylinux2014_x86_64", **options)
    scene.check(package)
    scene.check(package, "--baseline", "accepted.txt", "--update-baseline")
    scene.check(scene.consumer(uses=None, tag="cp312-cp312-linux_x86_64"))
    scene.check(scene.consumer(uses=None, tag="cp311-cp311-linux_aarch64"))


CASES = [value for name, value in globals().items() if re.match("doctor_|explain_|check_", name)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_the_screen_is_as_recorded(case):
    # Lines wrap by their length, so the folder and the name that stands for it are equally long.
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="") as folder:
        scene = Scene(Path(folder))
        case(scene)
    seen = scene.transcript.replace(folder, "/srv/examples")
    seen = re.sub(r"(?m)^(/srv/examples/.*, glibc) [\d.]+\)$", r"\1)", seen)
    recorded = SCREENS / f"{case.__name__}.txt"
    if os.environ.get("SYMDB_UPDATE_SCREENS"):
        recorded.write_text(seen)
    assert seen == recorded.read_text()
