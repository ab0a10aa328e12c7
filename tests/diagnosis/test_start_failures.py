"""Failures that are no missing symbol."""

import pytest

from builders import wheel
from harness import real_packages
from images import PREFIX, Image, lib
from installed_pair import IMPORT, app, core
from venvs import SUFFIX, module, shared

NUMPY1 = ["module compiled against ABI version 0x%x", "numpy.core._multiarray_umath"]
NUMPY2 = [*NUMPY1, "numpy._core._multiarray_umath", "(NumPy 1.25) but the running NumPy has"]
XCB = "PyQt5/Qt5/plugins/platforms/libqxcb.so"


def numpy_user(venv, version, marks, requires=("numpy",), padding=0):
    """The field benchmark's cases have real modules. This one has only their texts."""
    source = f"const char padding[{padding + 1}] = {{1}};"
    source += "".join(f'const char mark{n}[] = "{mark}";' for n, mark in enumerate(marks))
    content = module("ext", source, calls=["PyCapsule_GetPointer"])
    return venv.publish("app", version, {f"app/ext{SUFFIX}": content}, requires)


def numpy(venv, version):
    return venv.publish("numpy", version, {f"numpy/own{SUFFIX}": module("own")})


def offered(finding):
    return [(fix["package"], fix["version"], fix["verified"]) for fix in finding["fixes"]]


def test_numpy_is_fitted_in_doctor_its_fixes_compat_and_check(venv):
    numpys = [numpy(venv, version) for version in ("1.24.0", "1.26.4", "2.0.0")]
    old, new = numpy_user(venv, "1", NUMPY1), numpy_user(venv, "2", NUMPY2, padding=3 << 20)
    venv.install(numpys[2], old)
    (finding,) = venv.doctor()["findings"]
    assert (finding["cause"], finding["confidence"]) == ("numpy-abi", "proved")
    assert finding["fixes"][0]["command"].endswith("pip install 'numpy<2'")
    assert (
        venv.symdb.json("check", old, status=1)["findings"][0]["fixes"][0]["summary"]
        == "Require `numpy<2`."
    )

    venv.symdb.index(venv.wheels)
    assert offered(venv.doctor()["findings"][0]) == [("numpy", "1.26.4", True), ("app", "2", True)]
    cells = venv.symdb.json("compat", "app", "numpy")["cells"]
    assert [cell["numpy_abi"] for cell in cells] == [None, None, "1.x", "2.x", None, None]
    assert [cell["state"] for cell in cells[:3]] == ["loads", "loads", "fails"]
    checked = venv.symdb.json("check", new, status=1)
    assert (checked["findings"][0]["cause"], checked["requirements"][0]["failing"]) == (
        "numpy-abi",
        ["1.24.0"],
    )
    venv.symdb.run("check", numpy_user(venv, "3", NUMPY1, ["numpy<2"]))


def test_a_module_for_a_later_numpy_is_an_extra_of_a_package_that_takes_this_one(venv):
    def built(name, marks):
        source = "".join(f'const char mark{n}[] = "{mark}";' for n, mark in enumerate(marks))
        return module(name, source, calls=["PyCapsule_GetPointer"])

    later = [mark.replace("1.25", "2.0") for mark in NUMPY2]
    files = {f"app/ext{SUFFIX}": built("ext", NUMPY2), f"app/new{SUFFIX}": built("new", later)}
    venv.install(numpy(venv, "1.26.4"), venv.publish("app", "1", files, ["numpy>=1.25"]))
    assert venv.symdb.json("doctor", venv.prefix)["notes"][0]["code"] == "optional"
    assert venv.doctor("--import", "app.new")["findings"][0]["cause"] == "numpy-abi"


@pytest.mark.parametrize(("function", "status"), [("app_init_numpy", 1), ("app_start", 0)])
def test_a_library_that_starts_numpy_for_a_module_counts(venv, function, status):
    source = "".join(f'const char mark{n}[] = "{mark}";' for n, mark in enumerate(NUMPY1))
    helper = shared("libapp_python.so", function, calls=["PyCapsule_GetPointer"], source=source)
    ext = module("ext", calls=[function], links=[helper], rpath="$ORIGIN")
    files = {f"app/ext{SUFFIX}": ext, "app/libapp_python.so": helper}
    venv.install(numpy(venv, "2.0.0"), venv.publish("app", "1", files))
    reply = venv.symdb.json("doctor", venv.prefix, status=status)
    assert [finding["cause"] for finding in reply["findings"]] == ["numpy-abi"] * status


def test_health_is_qualified_by_a_broken_requirement(venv):
    venv.install(numpy(venv, "1.25.0"), numpy_user(venv, "1", NUMPY2, ["numpy>=1.26"]))
    text = " ".join(venv.symdb.text("doctor", venv.prefix).split())
    assert "code of app 1, which requires numpy>=1.26, works with numpy 1.25.0" in text


def test_health_is_qualified_by_a_requirement_that_only_compiled_code_may_import(venv):
    venv.install(numpy_user(venv, "1", [], ["cffi>=1.12"]))
    text = " ".join(venv.symdb.text("doctor", venv.prefix).split())
    assert "which requires cffi>=1.12, works without it" in text
    assert "none fails, but 1 requirement is not met." in text


def test_explain_leads_with_the_package_of_the_traceback(venv):
    users = {}
    for name in ("early", "late"):
        source = "".join(f'const char mark{n}[] = "{mark}";' for n, mark in enumerate(NUMPY1))
        files = {f"{name}/ext{SUFFIX}": module("ext", source, calls=["PyCapsule_GetPointer"])}
        users[name] = venv.publish(name, "1", files, ["numpy"])
    venv.install(numpy(venv, "2.0.2"), *users.values())
    for name in users:
        text = (
            f'  File "{venv.site}/{name}/__init__.py", line 1, in <module>\n'
            "ValueError: numpy.dtype size changed, may indicate binary incompatibility. "
            "Expected 96 from C header, got 88 from PyObject\n"
        )
        (finding,) = venv.symdb.json("explain", input=text, status=1)["findings"]
        assert (finding["consumer_package"]["name"], finding["confidence"]) == (name, "proved")


def test_a_report_and_a_snapshot_keep_the_numpy_facts(venv, tmp_path):
    venv.install(numpy(venv, "1.24.0"), numpy_user(venv, "1", NUMPY2))
    venv.doctor("--report", tmp_path / "report.gz")
    (finding,) = venv.symdb.json("doctor", tmp_path / "report.gz", status=1)["findings"]
    assert (
        finding["summary"]
        == "app 1 is built for NumPy 1.25 or later, and numpy 1.24.0 is installed."
    )
    venv.symdb.index(venv.wheels)
    venv.symdb.run("export", tmp_path / "all.symdb")
    merged = type(venv.symdb)(tmp_path / "merged")
    merged.run("merge", tmp_path / "all.symdb")
    assert merged.json("show", "app")["artifacts"][0]["binaries"][0]["numpy_floor"] == "1.25"


def test_a_real_wheel_says_which_numpy_it_takes(symdb):
    symdb.index(*real_packages("wheels", "pandas-2.2.2-*"))
    (artifact,) = symdb.json("show", "pandas")["artifacts"]
    facts = {(one["numpy_abi"], one["numpy_floor"]) for one in artifact["binaries"]}
    assert (facts, artifact["abi_tags"][0][:3]) == ({("2.x", "1.20"), ("none", None)}, "cp3")


def test_two_copies_fail_only_in_one_scope(venv):
    first, second = shared("libgflags.so.2.8"), shared("libgflags.so.2.9")
    files = {"app/libgflags.so.2.8": first, "app/libgflags.so.2.9": second}
    files[f"app/other{SUFFIX}"] = module("other", links=[second], rpath="$ORIGIN")
    for version, links in (("1", [first]), ("2", [first, second])):
        files[f"app/ext{SUFFIX}"] = module("ext", links=links, rpath="$ORIGIN")
        venv.install(venv.publish("app", version, files))
        causes = [one["cause"] for one in venv.doctor(status=len(links) - 1)["findings"]]
        assert causes == ["duplicate-library"] * (len(links) - 1)


def torch(venv, version, cuda):
    files = {"torch/lib/libc10.so": shared("libc10.so")}
    if cuda:
        runtime = files[f"torch/lib/libcudart.so.{cuda}"] = shared(f"libcudart.so.{cuda}")
        files["torch/lib/libc10_cuda.so"] = shared(
            "libc10_cuda.so", links=[runtime], rpath="$ORIGIN"
        )
    links = [content for path, content in files.items() if "libc10" in path]
    files[f"torch/_C{SUFFIX}"] = module("_C", links=links, rpath="$ORIGIN/lib")
    return venv.publish("torch", version, files)


@pytest.mark.parametrize(
    ("cuda", "code", "summary"),
    [
        (None, "", "app 1 is built for CUDA, and torch 2 for the CPU alone."),
        (
            11,
            "# compiled with different CUDA major versions",
            "app 1 is built for CUDA 12, and torch 2 for CUDA 11.",
        ),
        (11, "", None),
        (12, "# compiled with different CUDA major versions", None),
    ],
)
def test_a_cuda_build_needs_its_own_kind_of_torch(venv, cuda, code, summary):
    runtime = shared("libcudart.so.12")
    content = module("ext", links=[shared("libc10_cuda.so"), runtime], rpath="$ORIGIN")
    files = {"app/__init__.py": code, "app/libcudart.so.12": runtime, f"app/ext{SUFFIX}": content}
    venv.install(torch(venv, "2", cuda), venv.publish("app", "1", files, ["torch"]))
    findings = venv.doctor(status=int(bool(summary)))["findings"]
    assert [(one["cause"], one["summary"]) for one in findings] == [
        ("build-variant", summary)
    ] * bool(summary)


def test_every_system_library_of_qts_plug_in_is_named_at_once(symdb, tmp_path):
    image = Image(tmp_path)
    (tmp_path / "root/etc/apt").mkdir(parents=True)
    names = ["libxcb-icccm.so.4", "libglib-2.0.so.0", "libgthread-2.0.so.0"]
    plug_in = lib("libqxcb.so", links=[lib(name) for name in names])
    image.install(wheel(image.wheels, "pyqt5_qt5", "1", {XCB: plug_in}))
    (finding,) = symdb.json("doctor", PREFIX, "--root", tmp_path / "root", status=1)["findings"]
    assert finding["fixes"][0]["command"] == "sudo apt install libxcb-icccm4 libglib2.0-0"

    (tmp_path / "root/etc/apt").rename(tmp_path / "root/etc/dnf")
    (finding,) = symdb.json("doctor", PREFIX, "--root", tmp_path / "root", status=1)["findings"]
    assert finding["fixes"][0]["command"] == "sudo dnf install xcb-util-wm glib2"
    assert "not checked" in finding["fixes"][0]["summary"]


def test_only_the_plug_in_that_qt_would_take_counts(venv):
    venv.install(
        venv.publish("PyQt5", "1", {XCB: shared("libqxcb.so", links=[shared("libabsent.so")])})
    )
    venv.doctor()
    assert venv.doctor("--import", "PyQt5", status=2)["findings"] == []
    venv.variables["QT_QPA_PLATFORM"] = "offscreen"
    venv.doctor(status=0)


def test_a_name_that_is_kept_only_as_a_hidden_version_was_not_linked(venv):
    source = 'void old(void) {} __asm__(".symver old, f@V1"); void older(void) {} __asm__(".symver older, g@V0");'
    library = shared("libcore.so", source=source, script="V0 { g; }; V1 { f; };")
    venv.install(venv.publish("core", "1", {"core/libcore.so": library}), app(venv, "1", "f"))
    assert venv.diagnose(IMPORT, "underlinked")["facts"][0]["version"] == "V1"


def test_packages_of_one_release_are_told_to_match(venv):
    core(venv, "6.6.3", "f")
    venv.install(core(venv, "6.7.0"), app(venv, "6.6.1", "f", requires=["core>=6.6.0"]))
    finding = venv.cure(IMPORT, "provider-too-new", "likely")
    assert finding["fixes"][0]["summary"] == "Install core==6.6.*."


def test_without_evidence_for_a_file_only_its_package_is_named(venv):
    venv.install(core(venv, "3"), app(venv, "1", "f", requires=["core<3"]))
    finding = venv.diagnose(IMPORT, "provider-too-new", "likely")
    assert (finding["provider"], finding["provider_package"]["name"]) == (None, "core")
    text = venv.symdb.text("doctor", venv.prefix, status=1)
    assert "app 1 requires core<3, and core 3 is installed." in text and "no longer" not in text


def test_a_release_that_dropped_a_name_is_too_new_even_if_a_later_one_has_it(venv):
    wheels = [core(venv, "1", "f"), core(venv, "2"), core(venv, "3", "f"), app(venv, "1", "f")]
    venv.symdb.index(*wheels)
    venv.install(wheels[1], wheels[3])
    venv.cure(IMPORT, "provider-too-new")
    assert (
        venv.symdb.json("check", wheels[3], status=1)["findings"][0]["cause"] == "provider-too-new"
    )


MANGLED = """
    void *PyModuleDef_Init(void *);
    void *_Z10PyInit_extv(void) { return PyModuleDef_Init(0); }"""


@pytest.mark.parametrize("suffix", [SUFFIX, ".so"])
@pytest.mark.parametrize("mishap", ["renamed", "mangled"])
def test_a_module_without_its_entry_point_is_found_and_cured(venv, mishap, suffix):
    content = module("other") if mishap == "renamed" else shared(None, source=MANGLED)
    code = {"app/__init__.py": "import app.ext"}
    venv.install(venv.publish("app", "3", code | {f"app/ext{suffix}": content}))
    venv.publish("app", "2", code | {f"app/ext{suffix}": module("another")})
    venv.publish("app", "1", code | {f"app/ext{suffix}": module("ext")})
    venv.symdb.index(venv.wheels)
    finding = venv.cure("import app", "never-defined")
    assert "does not export PyInit_ext" in finding["summary"]
    assert offered(finding)[0] == ("app", "1", True)


def test_every_command_names_a_renamed_module(venv, tmp_path):
    package = venv.publish("app", "1", {f"app/ext{SUFFIX}": module("other")})
    venv.install(package)
    traceback = tmp_path / "traceback.txt"
    traceback.write_text(venv.python("import app.ext"))
    replies = [
        venv.doctor(),
        venv.symdb.json("check", package, status=1),
        venv.symdb.json("explain", traceback, "--env", venv.prefix, status=1),
        venv.symdb.json("explain", traceback, status=1),
    ]
    assert [[(one["cause"], one["confidence"]) for one in got["findings"]] for got in replies] == [
        [("never-defined", confidence)] for confidence in ("proved", "likely", "proved", "likely")
    ]


IMPORT_BY_PATH = f"""
from importlib.util import module_from_spec, spec_from_file_location
module_from_spec(spec_from_file_location("ext", __path__[0] + "/ext_avx2{SUFFIX}"))
"""


@pytest.mark.parametrize("also_by_name", [False, True])
def test_a_module_that_is_imported_by_its_path_may_have_another_name(venv, also_by_name):
    code = IMPORT_BY_PATH + "import app.ext_avx2" * also_by_name
    files = {"app/__init__.py": code, f"app/ext_avx2{SUFFIX}": module("ext")}
    venv.install(venv.publish("app", "1", files))
    assert bool(venv.python("import app")) == also_by_name
    assert len(venv.doctor(status=int(also_by_name))["findings"]) == also_by_name
    assert "PyInit_ext_avx2" in venv.python("import app.ext_avx2")
    assert venv.doctor("--import", "app.ext_avx2")["findings"][0]["cause"] == "never-defined"


def test_files_that_need_no_entry_point_of_their_name_are_healthy(venv):
    files = {
        f"app/sub/__init__{SUFFIX}": module("sub"),
        f"app/caf\u00e9{SUFFIX}": module("caf", "#define PyInit_caf PyInitU_caf_dma\n"),
        f"app/for_ctypes{SUFFIX}": shared(None, "f"),
        "app/libembedded.so": module("inner"),
    }
    package = venv.publish("app", "1", files)
    venv.install(package)
    assert venv.python("import app.sub, app.caf\u00e9") == ""
    assert venv.doctor(status=0)["notes"] == []
    assert venv.symdb.json("check", package)["findings"] == []


def test_a_compiled_init_file_is_a_module(venv):
    venv.install(
        venv.publish("app", "1", {f"app/sub/__init__{SUFFIX}": module("sub", calls=["f"])})
    )
    assert "undefined symbol: f" in venv.python("import app.sub")
    assert venv.doctor()["findings"][0]["symbols"] == ["f"]


def test_a_text_in_place_of_an_untagged_module_is_a_finding(venv):
    pointer = b"version https://git-lfs.invalid/spec/v1\n" * 3
    files = {"app/__init__.py": "import app.ext", "app/ext.so": pointer}
    venv.install(venv.publish("app", "1", files))
    venv.diagnose("import app", "loader-refusal")
