"""The model of Windows' loader, and what the commands make of it."""

import pytest

from builders import record_row, wheel
from tiny_dll import ARM64, TinyDll
from windows_graphs import compare
from wine import Wine, can_run

TAG = "cp311-cp311-win_amd64"
EXTENSION = "ext.cp311-win_amd64.pyd"
LOCKS_MUTEX = {"MSVCP140.dll": ["_Mtx_lock"]}


def exporting(*names, **fields):
    return TinyDll(dict.fromkeys(names), **fields).content()


def module(imports, **fields):
    return exporting("PyInit_ext", imports=imports | {"python311.dll": ["PyList_New"]}, **fields)


def runtime(minor):
    return exporting("_Mtx_lock", "_Mtx_init_in_situ", version=(14, minor))


class Machine:
    """A venv, which lies on a drive with Windows and its base Python unless it was copied."""

    def __init__(self, drive, is_copied=False):
        self.prefix = drive / "my app/.venv"
        self.site = self.prefix / "Lib/site-packages"
        self.base = drive / "Python311"
        self.system32 = drive / "WINDOWS/system32"
        self.write(self.prefix / "Scripts/python.exe", exporting())
        (self.prefix / "pyvenv.cfg").write_text("home = c:\\python311\r\nversion = 3.11.9\r\n")
        if not is_copied:
            self.system32.mkdir(parents=True)
            self.write(self.base / "python.exe", exporting(imports={"python311.dll": ["Py_Main"]}))
            self.write(self.base / "python311.dll", exporting("Py_Main", "PyList_New"))

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def install(self, name, version, files, *requires):
        info = f"{name}-{version}.dist-info"
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
        rows = "".join(record_row(*file) for file in files.items())
        files = files | {
            f"{info}/METADATA": "\n".join(lines).encode(),
            f"{info}/RECORD": rows.encode(),
        }
        for path, content in files.items():
            self.write(self.site / path, content)

    def finding(self, symdb):
        (finding,) = symdb.json("doctor", self.prefix, status=1)["findings"]
        return finding


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "c")


@pytest.fixture
def copied(tmp_path):
    return Machine(tmp_path / "copy", is_copied=True)


def core_files(*exports):
    return {"core/core.dll": exporting(*exports), f"core/{EXTENSION}": module({"core.dll": ["a"]})}


def index_pair(symdb, folder):
    wheel(folder, "core", "1", core_files("a", "f"), TAG)
    wheel(folder, "core", "2", core_files("a"), TAG)
    app = {f"app/{EXTENSION}": module({"CORE.dll": ["f"]})}
    wheel(folder, "app", "1", app, TAG, "Requires-Dist: core\n")
    symdb.index(folder)
    return app


@pytest.mark.skipif(not can_run(), reason="needs Wine, and a network namespace to keep it in")
def test_the_model_agrees_with_wine_on_seeded_graphs(tmp_path):
    real, modelled = compare(Wine(tmp_path / "prefix"), [*range(60), 200, 346])
    assert 20 < len(real) < 100
    assert modelled == real


def test_a_missing_export_is_named_with_a_command_for_windows(symdb, machine, folder):
    machine.install("app", "1", index_pair(symdb, folder), "core")
    machine.install("core", "2", core_files("a"))
    finding = machine.finding(symdb)
    assert (finding["cause"], finding["symbols"]) == ("provider-too-new", ["f"])
    python = r'"C:\my app\.venv\Scripts\python.exe"'
    assert finding["fixes"][0]["command"].startswith(f"pip --python {python} install ")
    assert finding["fixes"][0]["command"].endswith(" core==1")


def test_no_command_is_given_with_a_path_that_the_shell_would_expand(symdb, machine, folder):
    machine.install("app", "1", index_pair(symdb, folder), "core")
    machine.install("core", "2", core_files("a"))
    machine.prefix = machine.prefix.rename(machine.prefix.with_name("%OS%"))
    fix = machine.finding(symdb)["fixes"][0]
    assert fix["steps"] and not fix["command"]


def test_a_saved_report_and_a_pasted_error_get_the_same_finding(symdb, machine, folder):
    machine.install("app", "1", index_pair(symdb, folder), "core")
    machine.install("core", "2", core_files("a"))
    symdb.run("doctor", machine.prefix, "--report", folder / "report", status=1)
    saved = symdb.json("doctor", folder / "report", status=1)
    text = "ImportError: DLL load failed while importing ext: Die angegebene Prozedur wurde nicht gefunden."
    pasted = symdb.json("explain", "--env", machine.prefix, input=text, status=1)
    for reply in (saved, pasted):
        assert reply["os"] == "windows"
        assert [(f["cause"], f["symbols"]) for f in reply["findings"]] == [
            ("provider-too-new", ["f"])
        ]


def test_a_lock_and_a_pick_are_judged_for_windows(symdb, folder):
    index_pair(symdb, folder)
    target = ["--os", "windows", "--python", "3.11"]
    symdb.run("check", "-", *target, input="app==1\ncore==1\n")
    (finding,) = symdb.json("check", "-", *target, input="app==1\ncore==2\n", status=1)["findings"]
    assert finding["fixes"][0]["summary"] == "Install core 1."
    assert sorted(symdb.text("pick", "app", "core", "--no-resolver", *target).split()) == [
        "app==1",
        "core==1",
    ]
    assert (
        "is for Linux"
        in symdb.run("check", "-", *target, "--glibc", "2.28", input="app==1", status=2).stderr
    )


def test_the_runtime_is_missing_only_where_the_system_is_seen(symdb, machine, copied):
    for one in (machine, copied):
        one.install("app", "1", {f"app/{EXTENSION}": module(LOCKS_MUTEX)})
    finding = machine.finding(symdb)
    assert (finding["cause"], finding["library"]) == ("missing-library", "msvcp140.dll")
    assert finding["fixes"][0]["command"].startswith("winget install Microsoft.VCRedist")
    assert "whether the system has msvcp140.dll" in symdb.text("doctor", copied.prefix)


@pytest.mark.parametrize(
    ("toolset", "imports", "minor", "status"),
    [(40, [], 26, 1), (40, [], 40, 0), (39, [], 26, 0), (42, ["_Mtx_init_in_situ"], 26, 0)],
)
def test_an_old_runtime_fails_only_code_that_fills_in_its_mutexes(
    symdb, machine, toolset, imports, minor, status
):
    content = module({"MSVCP140.dll": ["_Mtx_lock", *imports]}, toolset=toolset)
    machine.install("app", "1", {f"app/{EXTENSION}": content})
    machine.write(machine.system32 / "msvcp140.dll", runtime(minor))
    findings = symdb.json("doctor", machine.prefix, status=status)["findings"]
    assert [(f["cause"], f["confidence"]) for f in findings] == [
        ("runtime-too-old", "likely")
    ] * status


def test_another_packages_old_runtime_is_a_matter_of_order(symdb, machine, copied):
    machine.write(machine.system32 / "msvcp140.dll", runtime(44))
    for one in (machine, copied):
        one.install("app", "1", {f"app/{EXTENSION}": module(LOCKS_MUTEX, toolset=42)})
        one.install(
            "gui", "1", {f"gui/{EXTENSION}": module(LOCKS_MUTEX), "gui/msvcp140.dll": runtime(26)}
        )
        finding = one.finding(symdb)
        assert (finding["cause"], finding["fixes"][0]["summary"]) == (
            "load-order",
            "Import app before gui.",
        )


def test_a_copy_beside_python_wins_over_the_wheels_own(symdb, machine):
    machine.install(
        "app",
        "1",
        {f"app/{EXTENSION}": module({"gdal.dll": ["f"]}), "app.libs/gdal.dll": exporting("f")},
    )
    symdb.run("doctor", machine.prefix)
    machine.write(machine.base / "GDAL.dll", exporting("g"))
    finding = machine.finding(symdb)
    assert (finding["cause"], finding["fixes"][0]["summary"]) == (
        "shadowed",
        f"Move {machine.base}/GDAL.dll aside.",
    )


def test_a_delay_import_is_only_a_note(symdb, machine):
    machine.install("app", "1", {f"app/{EXTENSION}": module({}, delayed={"later.dll": ["f"]})})
    assert "whether PATH leads to later.dll" in symdb.text("doctor", machine.prefix)


def test_cudas_folder_is_searched_only_for_code_that_adds_it(symdb, machine):
    files = {f"app/{EXTENSION}": module({"cudart64_12.dll": ["cudaMalloc"]})}
    toolkit = machine.base.parent / "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin"
    machine.write(toolkit / "cudart64_12.dll", exporting("cudaMalloc"))
    machine.install("app", "1", files)
    assert "nvidia-cuda-runtime-cu12" in machine.finding(symdb)["fixes"][0]["summary"]
    machine.write(
        machine.site / "app/__init__.py", b'os.add_dll_directory(os.environ["CUDA_PATH"] + "/bin")'
    )
    symdb.run("doctor", machine.prefix)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (EXTENSION, module({}, machine=ARM64), "wrong-arch"),
        (EXTENSION, b"version https://git-lfs", "loader-refusal"),
        ("ext.cp310-win_amd64.pyd", module({}), "cpython-api"),
        (
            "ext.pyd",
            exporting("PyInit_ext", imports={"python310.dll": ["PyList_New"]}),
            "cpython-api",
        ),
    ],
    ids=["arm64", "pointer", "suffix", "python-dll"],
)
def test_a_module_for_something_else(symdb, copied, name, content, cause):
    copied.install("app", "1", {f"app/{name}": content})
    assert copied.finding(symdb)["cause"] == cause


def test_check_of_a_wheel_names_the_dll_that_it_does_not_ship(symdb, folder):
    index_pair(symdb, folder)
    files = {
        f"w/{EXTENSION}": module(
            {"KERNEL32.dll": ["Sleep"], "Zlib1.dll": ["inflate"]} | LOCKS_MUTEX
        )
    }
    (finding,) = symdb.json("check", wheel(folder / "a", "w", "1", files, TAG), status=1)[
        "findings"
    ]
    assert finding["library"] == "Zlib1.dll" and "delvewheel" in finding["fixes"][0]["summary"]
    symdb.run(
        "check",
        wheel(folder / "b", "w", "1", files | {"w.libs/zlib1.dll": exporting("inflate")}, TAG),
    )


def test_fix_refuses_to_run_another_systems_python(symdb, machine):
    assert "for Windows" in symdb.run("fix", "app", "--env", machine.prefix, status=2).stderr


def test_a_folder_that_a_pth_file_adds_serves_every_package(symdb, machine):
    machine.install("pywin32", "1", {"pywin32_system32/pywintypes311.dll": exporting("f")})
    machine.install("app", "1", {f"app/{EXTENSION}": module({"pywintypes311.dll": ["f"]})})
    symdb.run("doctor", machine.prefix)


def test_an_unknown_dll_is_proved_missing_only_if_system32_was_read(symdb, machine, copied):
    for one, confidence in ((machine, "proved"), (copied, "likely")):
        one.install("app", "1", {f"app/{EXTENSION}": module({"rare.dll": ["f"]})})
        assert one.finding(symdb)["confidence"] == confidence


@pytest.mark.parametrize("name", ["ext.cp311-win32.pyd", "ext.cpython-311-x86_64-linux-gnu.so"])
def test_a_module_for_another_platform_is_no_pass(symdb, machine, name):
    machine.install("app", "1", {f"app/{name}": exporting("PyInit_ext")})
    assert machine.finding(symdb)["cause"] == "wrong-arch"


def test_a_32_bit_wheel_is_no_pass(symdb, folder):
    symdb.index(wheel(folder, "other", "1", {}))
    package = wheel(folder, "app", "1", {"app/__init__.py": b""}, "cp311-cp311-win32")
    assert "does not model win32" in symdb.run("check", package, status=2).stderr
