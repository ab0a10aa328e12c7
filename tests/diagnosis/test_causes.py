"""For each cause: the real loader fails, doctor says why, and its advice makes the import work."""

import gzip
import os
import platform
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from builders import AARCH64, compiled, edited, run
from harness import BUILD
from installed_pair import IMPORT, NEW_STRING, OLD_STRING, app, core
from venvs import PYTHON, SUFFIX, module, shared


def test_a_healthy_environment_has_no_findings(venv):
    venv.install(core(venv, "1", "f"), app(venv, "1", "f"))
    assert venv.python(IMPORT) == ""
    reply = venv.doctor("-v", status=0)
    assert reply["findings"] == []
    assert [one["rule"] for one in reply["libraries"] if one["name"] == "libcore.so"] == ["RUNPATH"]


@pytest.mark.parametrize(
    ("installed", "cause", "offered"),
    [("5", "provider-too-new", "3"), ("1", "provider-too-old", "2")],
)
def test_a_provider_of_the_wrong_age_gets_the_nearest_build_that_has_it(
    venv, installed, cause, offered
):
    wheels = {v: core(venv, v, "g" + v, *["f"] * (v in "23")) for v in "12345"}
    venv.symdb.index(venv.wheels)
    venv.install(wheels[installed], app(venv, "1", "f"), app(venv, "1", "f", name="other"))
    finding = venv.cure(IMPORT, cause)
    assert (finding["fixes"][0]["version"], len(finding["affected"])) == (offered, 2)


def test_a_build_that_would_break_another_importer_is_not_the_fix(venv):
    core(venv, "1", "f", "g")
    core(venv, "2", "f")
    newest = core(venv, "3", "g")
    venv.symdb.index(venv.wheels)
    venv.install(
        newest, app(venv, "1", "f"), app(venv, "1", "g", name="other", requires=["core>=3"])
    )
    fix, hope = venv.cure(f"{IMPORT}, other.ext", "provider-too-new")["fixes"]
    assert hope["command"].endswith("core==2 other") and not hope["verified"]
    assert (fix["version"], fix["conflicts"]) == ("1", ["other 1 requires core>=3"])


def test_a_build_comes_with_the_packages_that_it_needs(venv):
    helper = shared("libhelper.so", "h")
    venv.publish("helper", "7", {"helper/libhelper.so": helper})
    old = shared("libcore.so", "f", calls=["h"], links=[helper], rpath="$ORIGIN/../helper")
    venv.publish("core", "1", {"core/libcore.so": old}, ["helper==7"])
    newest = core(venv, "2")
    venv.symdb.index(venv.wheels)
    venv.install(newest, app(venv, "1", "f"))
    assert "helper==7" in venv.cure(IMPORT, "provider-too-new")["fixes"][0]["command"]


def test_a_build_for_another_python_or_libc_is_not_offered(venv):
    files = {"core/libcore.so": shared("libcore.so", "f")}
    machine = platform.machine()
    venv.publish("core", "1", files, tag=f"cp27-cp27mu-linux_{machine}")
    venv.publish("core", "2", files, tag=f"py3-none-musllinux_1_2_{machine}")
    venv.publish("core", "3", files, tag=f"py3-none-manylinux_2_99_{machine}")
    newest = core(venv, "4")
    venv.symdb.index(venv.wheels)
    venv.install(newest, app(venv, "1", "f"))
    assert [fix["command"] for fix in venv.diagnose(IMPORT, "provider-too-new")["fixes"]] == [None]


def test_without_an_index_a_broken_requirement_shows_the_direction(venv):
    venv.install(core(venv, "5"), app(venv, "1", "f", requires=["core>=2,<4"]))
    venv.diagnose(IMPORT, "provider-too-new", "likely")


def test_version_nodes_show_the_direction_without_an_index(venv):
    venv.install(
        core(venv, "1", "g", script="CORE_1 { g; };"), app(venv, "1", "f", script="CORE_2 { f; };")
    )
    venv.diagnose(IMPORT, "provider-too-old")


def test_dual_abi(venv):
    installed = (core(venv, "1", NEW_STRING), app(venv, "1", OLD_STRING))
    venv.install(*installed)
    assert "_GLIBCXX_USE_CXX11_ABI=1" in venv.diagnose(IMPORT, "dual-abi")["fixes"][0]["summary"]
    app(venv, "2", NEW_STRING)
    venv.symdb.index(venv.wheels)
    venv.cure(IMPORT, "dual-abi")


@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
def test_shadowed(venv, tmp_path, variable):
    venv.install(core(venv, "1", "_ZTIN2at10TensorImplE"), app(venv, "1", "_ZTIN2at10TensorImplE"))
    (tmp_path / "site").mkdir()
    (tmp_path / "site/libcore.so").write_bytes(shared("libcore.so", "older"))
    venv.variables[variable] = f"{tmp_path}/site" + (
        "/libcore.so" if variable == "LD_PRELOAD" else ":/opt"
    )
    finding = venv.cure(IMPORT, "shadowed")
    assert finding["provider"] == f"{tmp_path}/site/libcore.so"
    assert finding["fixes"][0]["command"] in ("unset LD_PRELOAD", "export LD_LIBRARY_PATH=/opt")


def test_underlinked(venv):
    files = {"core/libcore.so": shared("libcore.so"), "core/libglue.so": shared("libglue.so", "f")}
    venv.install(venv.publish("core", "1", files))
    content = module("mine", calls=["f"], links=[files["core/libcore.so"]], rpath="$ORIGIN/core")
    (venv.site / f"mine{SUFFIX}").write_bytes(content)
    assert venv.cure("import mine", "underlinked")["provider"].endswith("libglue.so")


def test_underlinked_behind_a_preload_that_fails_silently(venv, tmp_path):
    driver, nvrtc = shared("libcuda.so.1"), shared("libnvrtc.so", "nvrtcGetProgramLogSize")
    torch = shared("libtorch.so.1", calls=["nvrtcGetProgramLogSize"], flags=["-Wl,-z,now"])
    init = "import os, sys\nsys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_LAZY)\n"
    init += "try:\n import torch._nvrtc\nexcept ImportError:\n pass\nimport torch._C\n"
    files = {
        "torch/__init__.py": init,
        "torch/lib/libnvrtc.so": nvrtc,
        "torch/lib/libtorch.so.1": torch,
        f"torch/_nvrtc{SUFFIX}": module("_nvrtc", links=[driver, nvrtc], rpath="$ORIGIN/lib"),
        f"torch/_C{SUFFIX}": module("_C", links=[torch], rpath="$ORIGIN/lib"),
    }
    venv.install(venv.publish("torch", "1.0.1", files))
    finding = venv.diagnose("import torch", "underlinked")
    assert any("libcuda.so.1" in line for line in finding["evidence"])
    assert any("NVIDIA driver" in fix["summary"] for fix in finding["fixes"])
    (tmp_path / "libcuda.so.1").write_bytes(driver)
    venv.variables["LD_LIBRARY_PATH"] = str(tmp_path)
    assert venv.python("import torch") == ""
    venv.doctor(status=0)


@pytest.mark.parametrize(
    ("soname", "node"), [("libstdc++.so.6", "GLIBCXX_3.4.99"), ("libm.so.6", "GLIBC_2.99")]
)
def test_runtime_too_old(venv, soname, node):
    future = shared(soname, "future", script=f"{node} {{ future; }};")
    broken = app(venv, "2", calls=["future"], links=[future], requires=())
    app(venv, "1", links=[], requires=())
    venv.symdb.index(venv.wheels)
    venv.install(broken)
    assert venv.cure(IMPORT, "runtime-too-old")["fixes"][0]["package"] == "app"


def test_missing_library(venv):
    core(venv, "1", "f")
    venv.symdb.index(venv.wheels)
    venv.install(app(venv, "1", "f"))
    assert venv.cure(IMPORT, "missing-library")["library"] == "libcore.so"


@pytest.mark.parametrize("how", ["two owners", "overwritten", "deleted", "emptied"])
def test_clobbered(venv, how):
    venv.install(core(venv, "1", "f"), app(venv, "1", "f"))
    path = venv.site / "core/libcore.so"
    if how == "two owners":
        venv.install(venv.publish("rival", "1", {"core/libcore.so": shared("libcore.so", "g")}))
    elif how == "deleted":
        path.unlink()
    else:
        path.write_bytes(shared("libcore.so", "g") if how == "overwritten" else b"")
    assert venv.cure(IMPORT, "clobbered")["fixes"][0]["package"] == "core"


def test_clobbered_by_a_file_that_nobody_owns(venv):
    venv.install(core(venv, "1", "f"), app(venv, "1", "f"))
    path = venv.site / f"app/ext{SUFFIX}"
    path.rename(path.with_name("ext.abi3.so"))
    record = venv.site / "app-1.dist-info/RECORD"
    record.write_text(record.read_text().replace(SUFFIX, ".abi3.so"))
    path.write_bytes(module("ext", calls=["gone"]))
    venv.cure(IMPORT, "clobbered", "likely")


def test_load_order(venv):
    def package(name, *exports):
        own = shared("libsame.so", *exports)
        files = {
            f"{name}/libsame.so": own,
            f"{name}/ext{SUFFIX}": module("ext", calls=exports, links=[own], rpath="$ORIGIN"),
        }
        return venv.publish(name, "1", files)

    venv.install(package("old", "f"), package("new", "f", "g"))
    finding = venv.diagnose("import old.ext, new.ext", "load-order")
    assert finding["fixes"][0]["summary"] == "Import new before old."
    assert venv.python("import new.ext, old.ext") == ""


def test_cpython_api(venv):
    broken = app(venv, "1", calls=["PyUnicode_FromFuture"], links=[], requires=())
    app(venv, "2", links=[], requires=())
    venv.symdb.index(venv.wheels)
    venv.install(broken)
    venv.cure(IMPORT, "cpython-api")


@pytest.mark.parametrize(
    ("cause", "file", "content"),
    [
        ("wrong-libc", f"ext{SUFFIX}", lambda: module("ext", compiler=("musl-gcc",))),
        ("wrong-arch", "ext.abi3.so", lambda: module("ext", compiler=AARCH64)),
        ("wrong-arch", f"ext.cpython-{PYTHON}-riscv64-linux-gnu.so", lambda: module("ext")),
        ("cpython-api", "ext.cpython-36m-x86_64-linux-gnu.so", lambda: module("ext")),
        (
            "loader-refusal",
            f"ext{SUFFIX}",
            lambda: b"version https://example.invalid/spec/v1\n" * 3,
        ),
    ],
)
def test_a_build_for_another_system(venv, cause, file, content):
    broken = venv.publish("app", "1", {f"app/{file}": content()})
    app(venv, "2", links=[], requires=())
    venv.symdb.index(venv.wheels)
    venv.install(broken)
    error = venv.python(IMPORT)
    (finding,) = venv.doctor()["findings"]
    assert error and finding["cause"] == cause
    assert venv.python(IMPORT, before=finding["fixes"][0]["command"]) == ""


def test_static_tls(venv, tmp_path):
    source = '__thread __attribute__((tls_model("initial-exec"))) char big[8192]; char *f(void) { return big; }'
    (tmp_path / "libtls.so").write_bytes(tls := shared("libtls.so", source=source))
    venv.install(app(venv, "1", links=[tls], rpath=tmp_path, requires=()))
    venv.cure(IMPORT, "loader-refusal")
    venv.variables["GLIBC_TUNABLES"] = "glibc.rtld.execstack=2"  # It gives no more room.
    venv.diagnose(IMPORT, "loader-refusal")


def test_an_executable_stack_is_refused_only_from_glibc_2_41(venv, tmp_path):
    venv.install(app(venv, "1", links=[], flags=["-Wl,-z,execstack"], requires=()))
    if tuple(map(int, platform.libc_ver()[1].split("."))) >= (2, 41):
        venv.diagnose(IMPORT, "loader-refusal")
        return
    assert venv.python(IMPORT) == ""
    libraries = venv.doctor("-v", status=0)["libraries"]
    # The model alone can be shown a newer glibc: a copy of the tree with another banner.
    root = tmp_path / "root"
    python = os.path.realpath(venv.prefix / "bin/python")
    for path in [one["path"] for one in libraries] + [
        one["name"] for one in libraries if "/" in one["name"]
    ]:
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        banner = f"release version {platform.libc_ver()[1]}".encode()
        (root / path[1:]).write_bytes(
            Path(path).read_bytes().replace(banner, b"release version 2.41")
        )
    reply = venv.symdb.json(
        "doctor", "--root", root, python, "--load", venv.site / f"app/ext{SUFFIX}", status=1
    )
    assert any("executable stack" in finding["summary"] for finding in reply["findings"])
    linker = next(root.rglob("ld-linux*"))
    shutil.copy(next(root.rglob("libc.so.6")), linker.parent / "libc.so.6.new")
    (linker.parent / "libc.so.6.new").replace(linker.parent / "libc.so.6")
    program = tmp_path / "program"
    program.write_bytes(compiled("int main(void) {}", f"-Wl,--dynamic-linker={linker}"))
    for tunables, answer in (("", "executable stack"), ("glibc.rtld.execstack=2", "ok")):
        command = [BUILD / "symdb-loader-probe", program, "l", venv.site / f"app/ext{SUFFIX}"]
        assert answer in run(*command, env={"GLIBC_TUNABLES": tunables}, text=True).stdout


def test_build_variant(venv):
    app(venv, "2", "_Z5parsei")
    venv.symdb.index(venv.wheels)
    venv.install(core(venv, "1", "_Z5parsei"), app(venv, "1", "parse"))
    assert "_Z5parsei" in venv.cure(IMPORT, "build-variant", "likely")["evidence"][0]


def test_a_vendors_build_is_not_taken_for_the_indexed_one_of_its_version(venv, tmp_path):
    core(venv, "1", "f").rename(tmp_path / "published")
    venv.symdb.index(tmp_path / "published")
    venv.install(core(venv, "1", "g"), app(venv, "1", "f"))
    core(venv, "1", "f")
    finding = venv.cure(IMPORT, "build-variant")
    assert any("no indexed build" in line for line in finding["evidence"])


def test_never_defined(venv):
    def build(*defined):
        source = "".join(
            f'void d{n}(void) __asm__("{name}"); void d{n}(void) {{}}'
            for n, name in enumerate(defined)
        )
        (venv.site / f"mine{SUFFIX}").write_bytes(
            module("mine", source, calls=["_ZN4Grid4drawEv"][: 2 - len(defined)])
        )

    build("_ZN4Grid4sizeEv")
    venv.diagnose("import mine", "never-defined", "likely")
    build("_ZN4Grid4sizeEv", "_ZN4Grid4drawEv")
    assert venv.python("import mine") == ""


def test_unknown_says_what_to_index_and_an_index_settles_it(venv):
    core(venv, "1", "f")
    venv.install(core(venv, "2"), app(venv, "1", "f"))
    assert "--fetch" in venv.diagnose(IMPORT, "unknown", "unknown")["fixes"][0]["summary"]
    venv.symdb.index(venv.wheels)
    venv.cure(IMPORT, "provider-too-new")


def test_a_library_that_python_code_opens_counts_and_a_spare_one_is_a_note(venv):
    broken = edited(shared("libx.so"), "patchelf", "--add-needed", "libabsent.so")
    code = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libused.so'))\n"
    venv.install(venv.publish("quiet", "1", {"quiet/libspare.so": broken}))
    assert [note["code"] for note in venv.doctor(status=0)["notes"]] == ["optional"]
    venv.install(venv.publish("app", "1", {"app/__init__.py": code, "app/libused.so": broken}))
    venv.diagnose("import app", "missing-library")


@pytest.mark.parametrize("keep", [0, 30, 2000])
def test_a_damaged_library_that_its_package_names_is_a_finding(venv, keep):
    code = "import ctypes; ctypes.CDLL(__path__[0] + '/libused.so')"
    damaged = shared("libused.so", "f")[:keep]
    venv.install(venv.publish("quiet", "1", {"quiet/libspare.so": damaged}))
    assert venv.doctor(status=0)["findings"] == []
    venv.install(venv.publish("app", "1", {"app/__init__.py": code, "app/libused.so": damaged}))
    assert subprocess.run([venv.prefix / "bin/python", "-c", "import app"], check=False).returncode
    assert [finding["cause"] for finding in venv.doctor()["findings"]] == ["loader-refusal"]


def test_a_library_that_was_cut_after_its_install_is_a_finding_under_any_name(venv):
    code = "import ctypes; ctypes.CDLL(__path__[0] + '/lib%s.so' % 'used')"
    files = {"app/__init__.py": code, "app/libused.so": shared("libused.so", "f")}
    venv.install(venv.publish("app", "1", files))
    (venv.site / "app/libused.so").write_bytes(b"")
    venv.cure("import app", "clobbered")


def test_a_library_that_its_package_preloads_is_no_finding(venv):
    helper = shared("libhelper.so", "f")
    code = "import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/libhelper.so', os.RTLD_GLOBAL)\n"
    files = {
        "app/__init__.py": code,
        "app/libhelper.so": helper,
        f"app/ext{SUFFIX}": module("ext", calls=["f"]),
    }
    venv.install(
        venv.publish("app", "1", files | {f"app/two{SUFFIX}": module("two", links=[helper])})
    )
    assert venv.python("import app.ext, app.two") == ""
    assert [note["code"] for note in venv.doctor(status=0)["notes"]] == ["assumed"]


def test_a_report_gives_the_same_findings_elsewhere_without_the_users_name(venv, tmp_path):
    unquoted = str.maketrans("", "", "'\"")  # A path with no space needs no quotes.
    core(venv, "1", "f")
    venv.install(core(venv, "2"), app(venv, "1", "f"))
    venv.symdb.index(venv.wheels)
    report = tmp_path.parent / "report (1).gz"
    (here,) = venv.doctor("--report", report)["findings"]
    shutil.rmtree(venv.prefix)
    assert tmp_path.name.encode() not in (text := gzip.decompress(report.read_bytes()))
    for content in (report.read_bytes(), text.replace(b"\n", b"\r\n")):
        report.write_bytes(content)
        (there,) = venv.symdb.json("doctor", report, status=1)["findings"]
        disguised = there["consumer"].split("/lib/python")[0]
        assert str(there).translate(unquoted) == str(here).replace(
            str(venv.prefix), disguised
        ).translate(unquoted)
    report.write_bytes(text[: len(text) // 2])
    assert "cut short" in venv.symdb.run("doctor", report, status=2).stderr


def test_an_interpreter_that_is_gone_is_the_one_finding(venv):
    venv.install(core(venv, "1", NEW_STRING), app(venv, "1", OLD_STRING))
    for link in (venv.prefix / "bin").glob("python*"):
        link.unlink()
    assert [finding["cause"] for finding in venv.doctor()["findings"]] == ["missing-library"]


def test_explain_proves_the_cause_in_the_environment_that_the_text_names(venv):
    venv.install(core(venv, "1", NEW_STRING), app(venv, "1", OLD_STRING))
    error = venv.python(IMPORT)
    for text, flags, confidence in (
        (error, [], "proved"),
        (error.replace(str(venv.prefix), "/srv/env"), [], "unknown"),
        (error.replace(str(venv.prefix), "/srv/env"), ["--env", venv.prefix], "proved"),
    ):
        finding = venv.symdb.json("explain", *flags, input=text, status=1)["findings"][0]
        assert (finding["cause"], finding["confidence"]) == ("dual-abi", confidence)


def test_of_several_system_libraries_the_real_one_is_named(venv):
    (venv.site / f"mine{SUFFIX}").write_bytes(module("mine", calls=["__cxa_throw"]))
    assert venv.python("import mine")
    (finding,) = venv.doctor()["findings"]
    assert "libstdc++" in finding["provider"] or "libc++abi" in finding["provider"]
    assert venv.python("import mine", before=finding["fixes"][0]["command"]) == ""
    (venv.site / f"mine{SUFFIX}").write_bytes(module("mine", calls=["f"]))
    for name in ("a", "b"):
        (venv.site / f"lib{name}.so").write_bytes(shared(f"lib{name}.so", "f"))
    venv.diagnose("import mine", "underlinked", "likely")


def test_tables_past_their_segment_load_if_they_share_its_page(venv):
    content = bytearray(module("ext"))
    (first_segment,) = struct.unpack_from("<Q", content, 32)
    assert struct.unpack_from("<I", content, first_segment) == (1,)  # PT_LOAD
    struct.pack_into("<QQ", content, first_segment + 32, 64, 64)  # In the file, and in memory.
    package = venv.publish("app", "1", {f"app/ext{SUFFIX}": bytes(content)})
    venv.install(package)
    assert venv.python("import app.ext") == ""
    assert venv.doctor(status=0)["findings"] == []
    assert venv.symdb.json("check", package)["findings"] == []
