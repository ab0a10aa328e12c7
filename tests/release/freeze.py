"""Write the fixtures of a release with that release's own program.

    PYTHONPATH=tests/support:bench python tests/release/freeze.py PATH/TO/symdb tests/release/VERSION

Run it once, when the release is made. It works in /srv/symdb, since an index records where its
packages lay. tests/cli/test_release.py replays what it records.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from builders import AARCH64, Symlink, archive, compiled, conda, dll, mach_o, wheel
from faulty_server import faulty
from images import PREFIX, SITE, SUFFIX, X86, Image, ext, lib
from servers import write_simple_index

WORK = Path("/srv/symdb")
OLD, NEW = "_ZN3lib5parseEi", "_ZN3lib5parseEib"
OLD_STRING = "_ZN3str4joinERKSs"
NEW_STRING = "_ZN3str4joinERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
APP = "packages/app-1-cp311-cp311-linux_x86_64.whl"
LOOSE = "packages/loose-1-cp311-cp311-manylinux2014_x86_64.whl"
UNDEFINED = f"ImportError: {SITE}/app/ext{SUFFIX}: undefined symbol: {OLD}"
TARGET = ["--python", "3.11", "--arch", "x86_64", "--glibc", "2.28"]
SITE_INDEX = ["--db", f"file://{WORK}/site", "--public-key", "minisign.pub"]

COMMANDS = [
    ["who-exports", OLD],
    ["who-exports", "lib::parse", "--limit", "2"],
    ["who-exports", "lib::parse(long)", "--os", "linux"],
    ["who-exports", "versioned@@BASE_1"],
    ["who-exports", "?parse@lib@@YAXH@Z"],
    ["who-imports", OLD],
    ["who-provides", "libbase.so.1"],
    ["who-provides", "BASE_1"],
    ["who-needs", "libcore.so"],
    ["search", "pars"],
    ["history", OLD],
    ["diff", "core==1", "core==2", "--os", "linux"],
    ["compat", "app", "core"],
    ["compat", APP, "core"],
    ["impact", "core==2", "--os", "linux"],
    ["list"],
    ["show", "base"],
    ["show", "core==1"],
    ["symbols", "base"],
    ["symbols", "app", "--imports"],
    ["stats"],
    ["verify"],
    ["diff", "core==1", "absent==1"],
    ["doctor", "report.gz"],
    ["doctor", "report.gz", "-v", "--db", "none"],
    ["explain", "posts/symbol.txt"],
    ["explain", "posts/symbol.txt", "--env", "report.gz"],
    ["explain", "posts/several.txt"],
    ["check", APP],
    ["check", LOOSE],
    ["check", LOOSE, "--baseline", "baseline.txt"],
    ["check", APP, LOOSE],
    ["check", "broken.txt", *TARGET],
    ["check", "broken.txt", *TARGET, "--baseline", "lock-baseline.txt"],
    ["check", "sound.txt", *TARGET],
    ["check", "unindexed.txt", *TARGET],
    ["run", "--", "/bin/sh", "-c", "cat posts/symbol.txt >&2; exit 3"],
    ["publish", "another-site"],
    ["who-exports", OLD, *SITE_INDEX],
    ["history", OLD, *SITE_INDEX],
    ["show", "base", *SITE_INDEX],
    ["stats", *SITE_INDEX],
    ["export", "again.symdb"],
    ["dump", "tables"],
    ["merge", "all.symdb", "--db", "new"],
    ["index", "packages", "--db", "new"],
    ["sync", "core", "--find-links", "packages", "--dry-run", "--db", "new"],
    ["sync", "core", "--find-links", "packages", "--db", "new"],
    ["remove", "core==1"],
]


def linux_wheels(image):
    image.provider("1", OLD)
    future = lib("libm.so.6", "future", script="GLIBC_2.30 { future; };")
    image.consumer(
        OLD,
        "future",
        "nobody",
        name="loose",
        links=[lib("libcore.so", OLD), future],
        rpath="/build/lib:$ORIGIN/../core",
        tag="cp311-cp311-manylinux2014_x86_64",
    )
    image.install(image.provider("2", NEW), image.consumer(OLD))
    image.install(
        image.provider("1", NEW_STRING, name="text"),
        image.consumer(OLD_STRING, name="joiner", uses="text"),
        image.consumer("f", name="lonely", uses="absent"),
        image.publish("lfs", "1", {f"lfs/ext{SUFFIX}": b"version https://example.invalid/\n" * 3}),
        image.publish("arm", "1", {"arm/ext.abi3.so": ext(compiler=AARCH64)}),
    )


def conda_packages(folder):
    member = compiled("void in_archive(void) {}", "-c", compiler=X86)
    for version, extension, subdir, compiler in (
        ("1.0", ".tar.bz2", "linux-64", X86),
        ("1.1", ".conda", "linux-aarch64", AARCH64),
    ):
        base = lib("libbase.so.1", "versioned", script="BASE_1 { versioned; };", compiler=compiler)
        files = {"lib/libbase.so.1.0": base, "lib/libbase.so.1": Symlink("libbase.so.1.0")}
        if subdir == "linux-64":
            files |= {"lib/libbase.a": archive([("a.o", member)]), "lib/libcut.so": base[:200]}
        yield conda(folder, "base", version, files, "h0_0", extension, subdir=subdir)


def wheels_for_other_systems(folder):
    for version, parameters in (("1", "int"), ("2", "int, bool")):
        source = f"namespace lib {{ EXPORT void parse({parameters}) {{}} }}"
        content = mach_o(source, "-DEXPORT=", "-Wl,-install_name,@rpath/libcore.dylib")
        yield wheel(
            folder, "core", version, {"libcore.dylib": content}, "py3-none-macosx_11_0_arm64"
        )
        content = dll(source, "-DEXPORT=__declspec(dllexport)")
        yield wheel(folder, "core", version, {"core.dll": content}, "py3-none-win_amd64")


def private_index(run):
    """An index, a snapshot and a published index of a source with secrets in its addresses."""
    served = WORK / "served"
    metadata = "Requires-Dist: inner @ git+https://bot:PASSWORD1@host.invalid/inner\n"
    files = {"own/libown.so": lib("libown.so", "own_function")}
    write_simple_index(
        served / "TOKEN1/team", [wheel(served, "own", "1", files, metadata=metadata)]
    )
    with faulty(served) as server:
        address = f"{server.url}/TOKEN1/team/simple/"
        run("sync", "own", "--index-url", address, "--db", "private/index").check_returncode()
    run("export", "private/all.symdb", "--db", "private/index").check_returncode()
    run("publish", "private/site", "--db", "private/index").check_returncode()
    shutil.rmtree(served)


def main(program, destination):
    def run(*words):
        index = [] if "--db" in words else ["--db", "index"]
        command = [program, *index, *map(str, words)]
        variables = {"PIP_NO_INDEX": "1"}
        return subprocess.run(command, cwd=WORK, env=variables, capture_output=True, text=True)

    image = Image(WORK)
    image.wheels = WORK / "packages"
    linux_wheels(image)
    run("index", "packages").check_returncode()
    for package in [*conda_packages(image.wheels), *wheels_for_other_systems(image.wheels)]:
        run("index", package).check_returncode()
    run("remove", "lfs").check_returncode()
    run("export", "all.symdb").check_returncode()
    run("doctor", PREFIX, "--root", "root", "--report", "report.gz")
    run("check", LOOSE, "--baseline", "baseline.txt", "--update-baseline").check_returncode()
    for name, core in (("broken", "2"), ("sound", "1"), ("unindexed", "3")):
        (WORK / f"{name}.txt").write_text(f"app==1\ncore=={core}\n")
    accept = ["--baseline", "lock-baseline.txt", "--update-baseline"]
    run("check", "broken.txt", *TARGET, *accept).check_returncode()
    keys = ["minisign", "-G", "-W", "-p", "minisign.pub", "-s", "minisign.key"]
    subprocess.run(keys, cwd=WORK, check=True, capture_output=True)
    run("publish", "site", "--key", "minisign.key").check_returncode()
    (WORK / "minisign.key").unlink()
    private_index(run)
    shutil.rmtree(image.root)
    (WORK / "posts").mkdir()
    (WORK / "posts/symbol.txt").write_text(f"{UNDEFINED}\ncore==2\n".replace(PREFIX, "/srv/venv"))
    (WORK / "posts/several.txt").write_text(
        "ImportError: libbase.so.1: cannot open shared object file: No such file or directory\n"
        "/lib/libc.so.6: version `GLIBC_2.99' not found (required by /x/a.so)\n"
        "/x/p.so: cannot allocate memory in static TLS block\n"
        f"dlopen(/x/ext.so, 0x0002): Symbol not found: _{OLD}\n"
        "DLL load failed while importing _C: The specified module could not be found.\n"
    )
    shutil.move(WORK, destination)

    records = []
    for words in COMMANDS:
        shutil.copytree(destination, WORK)
        result = run(words[0], "--json", *words[1:])
        shutil.rmtree(WORK)
        reply = json.loads(result.stdout)
        records.append({"command": words, "status": result.returncode, "reply": reply})
    Path(destination, "replies.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))


if __name__ == "__main__":
    main(*sys.argv[1:])
