"""explain reads messages that hide the real error, and those of other systems."""

import pytest

from builders import conda, dll, wheel
from installed_pair import app, core
from venvs import shared

SITE = "/srv/work/.venv/lib/python3.11/site-packages"


def traceback(folder, message):
    frames = [
        f'  File "{SITE}/{name}/__init__.py", line 3, in <module>\n' for name in folder.split()
    ]
    return f"Traceback (most recent call last):\n{''.join(frames)}{message}\n"


def first(symdb, text):
    return symdb.json("explain", input=text, status=1)["findings"][0]


@pytest.mark.parametrize(
    ("folders", "message", "cause", "provider"),
    [
        (
            "pandas",
            "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88 from PyObject",
            "numpy-abi",
            "numpy",
        ),
        (
            "cv2 numpy",
            "AttributeError: _ARRAY_API not found\nImportError: numpy.core.multiarray failed to import",
            "numpy-abi",
            "numpy",
        ),
        (
            "cv2",
            "RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xe",
            "numpy-abi",
            "numpy",
        ),
        (
            "torchvision torch",
            "RuntimeError: operator torchvision::nms does not exist",
            "unknown",
            "torch",
        ),
        (
            "torchvision",
            "RuntimeError: Detected that PyTorch and torchvision were compiled with different CUDA major versions. PyTorch has CUDA Version=12.1 and torchvision has CUDA Version=11.8.",
            "build-variant",
            "torch",
        ),
        (
            "tsdate",
            "ValueError: No function '__pyx_fuse_0erfinv' found in __pyx_capi__ of 'scipy.special.cython_special'",
            "provider-too-old",
            "scipy",
        ),
        (
            "thinc",
            "ValueError: cymem.cymem.Pool size changed, may indicate binary incompatibility. Expected 64 from C header, got 48",
            "build-variant",
            "cymem",
        ),
        (
            "app",
            'qt.qpa.plugin: Could not load the Qt platform plugin "xcb" in "" even though it was found.',
            "missing-library",
            None,
        ),
        (
            "app",
            f'Could not load the Qt platform plugin "xcb" in "{SITE}/cv2/qt/plugins" even though it was found.',
            "duplicate-library",
            "opencv-python",
        ),
        (
            "app",
            'qt.qpa.xcb: could not connect to display\nCould not load the Qt platform plugin "xcb" in ""',
            "unknown",
            None,
        ),
        (
            "app",
            "OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized.",
            "duplicate-library",
            None,
        ),
        (
            "app",
            "ERROR: flag 'flagfile' was defined more than once (in files 'a' and 'b').",
            "duplicate-library",
            None,
        ),
        (
            "app",
            "[libprotobuf ERROR descriptor_database.cc:642] File already exists in database: onnx/onnx-ml.proto",
            "duplicate-library",
            None,
        ),
        ("app", "Illegal instruction (core dumped)", "wrong-arch", None),
    ],
)
def test_a_stand_in_gives_one_cause_and_its_packages(symdb, folders, message, cause, provider):
    (finding,) = symdb.json("explain", input=traceback(folders, message), status=1)["findings"]
    assert (finding["cause"], (finding["provider_package"] or {}).get("name")) == (cause, provider)
    assert finding["consumer_package"]["name"] == folders.split()[0]
    assert finding["fixes"]


def test_a_harmless_warning_is_no_error(symdb):
    text = "RuntimeWarning: numpy.ufunc size changed, may indicate binary incompatibility. Expected 192 from C header, got 216"
    assert symdb.json("explain", input=text, status=1)["errors"] == []


def test_the_environment_on_this_machine_shows_what_the_message_hides(venv):
    code = "try: from . import ext\nexcept ImportError: pass\nraise RuntimeError('operator app::nms does not exist')"
    wheels = [core(venv, "1"), core(venv, "2", "f"), app(venv, "1", "f", requires=["core==2"])]
    venv.symdb.index(*wheels)
    venv.install(wheels[0], wheels[2])
    (venv.site / "app/__init__.py").write_text(code)
    finding = first(venv.symdb, venv.python("import app"))
    assert (finding["cause"], finding["confidence"]) == ("provider-too-old", "proved")


def test_windows_is_told_which_dlls_the_wheel_does_not_ship(symdb, folder):
    def calling(name, **imports):
        declarations = "".join(f"void {one}();" for one in imports.values())
        calls = "".join(f"{one}();" for one in imports.values())
        source = (
            f'extern "C" {{ {declarations} __declspec(dllexport) void {name}() {{ {calls} }} }}'
        )
        return dll(source, imports={f"{library}.dll": one for library, one in imports.items()})

    own, content = calling("b", MSVCP140="a", KERNEL32="k"), calling("PyInit_ext", own="b")
    symdb.index(
        wheel(
            folder, "app", "1", {"app/ext.pyd": content, "app/own.dll": own}, "py3-none-win_amd64"
        )
    )
    text = 'File "c:\\users\\nick\\site-packages\\app\\top.py", line 1\nImportError: DLL load failed while importing ext: The specified module could not be found.'
    finding = first(symdb, text)
    assert (finding["cause"], finding["facts"][0]["names"]) == ("missing-library", ["MSVCP140.dll"])
    assert finding["fixes"][0]["command"].startswith("winget install Microsoft.VCRedist")
    unindexed = first(symdb, text.replace("\\app\\", "\\other\\"))
    assert all("names" not in fact for fact in unindexed["facts"])


def test_homebrews_library_gets_its_formula(symdb):
    text = "Library not loaded: '/usr/local/opt/libomp/lib/libomp.dylib'\n  Referenced from: '/x/lib_a.so'\n"
    finding = first(symdb, text)
    assert (finding["consumer"], finding["fixes"][0]["command"]) == (
        "/x/lib_a.so",
        "brew install libomp",
    )


def test_every_missing_library_of_a_text_is_installed_at_once(symdb):
    text = "\tlibGL.so.1 => not found\n\tlibglib-2.0.so.0 => not found\n\tlibc.so.6 => /lib/x86_64-linux-gnu/libc.so.6"
    assert first(symdb, text)["fixes"][0]["command"] == "sudo apt install libgl1 libglib2.0-0"
    cuda = first(symdb, "libcublas.so.12: cannot open shared object file")
    assert cuda["fixes"][0]["command"] == "python -m pip install nvidia-cublas-cu12"


def test_a_conda_package_that_holds_the_library_comes_with_its_command(symdb, folder):
    symdb.index(
        conda(folder, "libutf8proc", "2.8", {"lib/libutf8proc.so.2": shared("libutf8proc.so.2")})
    )
    text = 'File "/srv/e/lib/python3.11/site-packages/a/b.py", line 1\nImportError: libutf8proc.so.2: cannot open shared object file'
    assert first(symdb, text)["fixes"][0]["command"] == "conda install libutf8proc=2.8"


@pytest.mark.parametrize(
    "consumer",
    ["/opt/conda/envs/a/lib/libicuuc.so.75", "/srv/envs/a/lib/python3.11/site-packages/a/b.so"],
)
def test_a_conda_module_should_not_get_the_systems_runtime(symdb, consumer):
    text = f"/lib/x86_64-linux-gnu/libstdc++.so.6: version `CXXABI_1.3.15' not found (required by {consumer})"
    assert first(symdb, text)["cause"] == "shadowed"


def test_both_lines_of_ldd_for_one_module_are_read(symdb):
    text = "undefined symbol: first\t(./ext.so)\nundefined symbol: second\t(./ext.so)\n"
    errors = symdb.json("explain", input=text, status=1)["errors"]
    assert [(one["symbol"], one["consumer"]) for one in errors] == [
        ("first", "./ext.so"),
        ("second", "./ext.so"),
    ]
