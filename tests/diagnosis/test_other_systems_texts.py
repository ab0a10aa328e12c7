"""explain on the messages of Windows and macOS."""

import pytest

IMPORT = "ImportError: DLL load failed while importing ext: "
MODULE = "/v/lib/python3.11/site-packages/a/ext.so"
DLOPEN = f"ImportError: dlopen({MODULE}, 0x0002): "
TRIED = f"{DLOPEN}tried: '{MODULE}' "
CASES = [
    (IMPORT + "The specified module could not be found.", "missing-library"),
    (IMPORT + "Das angegebene Modul wurde nicht gefunden.", "missing-library"),
    (IMPORT + "Не найден указанный модуль.", "missing-library"),
    (IMPORT + "找不到指定的模块。", "missing-library"),
    (IMPORT + "找不到指定的程序。", "shadowed"),
    (IMPORT + "La procédure spécifiée est introuvable.", "shadowed"),
    (IMPORT + "指定されたプロシージャが見つかりません。", "shadowed"),
    (IMPORT + "%1 no es una aplicación Win32 válida.", "wrong-arch"),
    (IMPORT + "DLL 초기화 루틴을 실행할 수 없습니다.", "runtime-too-old"),
    (IMPORT + "An Application Control policy has blocked this file.", "loader-refusal"),
    (IMPORT + "Zzz.", "unknown"),
    ('OSError: [WinError 126] Zzz. Error loading "C:\\x\\a.dll" or one of its dependencies.', "missing-library"),
    ("OSError: [WinError 1114] Zzz", "runtime-too-old"),
    ("OSError: cannot load library 'a.dll': error 0xc1", "wrong-arch"),
    ("OSError: cannot load library 'gobject-2.0-0': error 0x7e.", "missing-library"),
    ("".join(f"dlopen({name}, 0x0002): tried: '{name}' (no such file)\n" for name in ("libx.so.2", "libx.2.dylib", "x.dll")), "missing-library"),
    ("Windows fatal exception: code 0xc06d007f", "missing-library"),
    ("Process finished with exit code -1073741515", "missing-library"),
    ("ImportError: Module use of python39.dll conflicts with this version of Python.", "cpython-api"),
    ("RuntimeError: Library cublas64_12.dll is not found or cannot be loaded", "missing-library"),
    (f'  File "C:\\v\\Lib\\site-packages\\torch_scatter\\__init__.py", line 1\n{IMPORT}procedure', "provider-too-new"),
    (TRIED + "(mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))", "wrong-arch"),
    (TRIED + "(duplicate LC_RPATH '@loader_path')", "loader-refusal"),
    (TRIED + "(code signature invalid in <1> 'x' (errno=1))", "loader-refusal"),
    (TRIED + "(no such file)", "missing-library"),
    (f"{DLOPEN}no suitable image found.  Did find:\n\t{MODULE}: mach-o, but wrong architecture", "wrong-arch"),
    (f"{DLOPEN}no suitable image found.  Did find:\n\t{MODULE}: cannot load (load command 0x80000034 is unknown)", "runtime-too-old"),
    (f"{DLOPEN}symbol not found in flat namespace '_Pm_Close'", "underlinked"),
    (f"{DLOPEN}Symbol not found: _f\n  Referenced from: {MODULE}\n  Expected in: /v/lib/libx.dylib", "provider-too-old"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "cause"), CASES)
def test_the_first_cause(symdb, text, cause):
    reply = symdb.json("explain", input=text, status=1)
    assert len(reply["errors"]) == 1
    assert reply["findings"][0]["cause"] == cause
    assert reply["findings"][0]["confidence"] != "proved"
    assert reply["findings"][0]["fixes"]


@pytest.mark.parametrize(
    "text",
    [
        "OSError: [WinError 5] Access is denied",
        "error 126",
        "id 3221225477",
        "_winapi.CreateProcess(executable,\nOSError: [WinError 193] %1 is not a valid Win32 application",
    ],
)
def test_other_numbers_are_no_errors_of_the_loader(symdb, text):
    assert not symdb.json("explain", input=text, status=1)["errors"]


def test_a_message_of_every_system_gets_the_quotes_of_the_one_in_its_paths(symdb):
    text = (
        'File "C:\\v\\Lib\\site-packages\\pandas\\__init__.py", line 1\n'
        "ValueError: numpy.dtype size changed, may indicate binary incompatibility. "
        "Expected 96 from C header, got 88 from PyObject"
    )
    assert 'install "numpy<2"' in symdb.text("explain", input=text, status=1)
