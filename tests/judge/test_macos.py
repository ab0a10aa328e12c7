"""The model of dyld, and what the commands make of it."""

import pytest

from builders import compiled, mach_o, record_row, wheel

EXTENSION = "app/ext.cpython-311-darwin.so"
TAG = "cp311-cp311-macosx_12_0_arm64"


def functions(names, calls=()):
    declarations = "".join(f'extern "C" void {name}();' for name in calls)
    body = "".join(f"{name}();" for name in calls)
    return declarations + "".join(f'extern "C" void {name}() {{ {body} }}' for name in names)


def options(rpaths=(), sdk="14.0"):
    return [f"-Wl,-platform_version,macos,12.0,{sdk}", *(f"-Wl,-rpath,{path}" for path in rpaths)]


def dylib(install_name, *names, calls=(), rpaths=(), flags=(), **more):
    flags = [f"-Wl,-install_name,{install_name}", *options(rpaths), *flags]
    return mach_o(functions(names, calls), *flags, **more)


def module(*calls, **more):
    return dylib("ext", "PyInit_ext", calls=calls, **more)


class Mac:
    """A disk with macOS and a Python in /env."""

    def __init__(self, root):
        self.root = root
        self.prefix = root / "env"
        self.site = self.prefix / "lib/python3.11/site-packages"
        plist = b"<key>ProductVersion</key>\n<string>15.5</string>"
        self.write("System/Library/CoreServices/SystemVersion.plist", plist)
        self.write("env/pyvenv.cfg", b"version = 3.11.9\n")
        self.set_python()

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)

    def set_python(self, **more):
        compiler = ("clang-19", "--target=arm64-apple-macos12", "-nostdlib", "-fuse-ld=lld")
        self.write("env/bin/python", compiled("int main() {}", *options(**more), compiler=compiler))

    def install(self, name, files):
        info = f"{name}-1.dist-info"
        rows = "".join(record_row(*file) for file in files.items())
        files = files | {
            f"{info}/METADATA": f"Name: {name}\nVersion: 1\n".encode(),
            f"{info}/WHEEL": f"Tag: {TAG}\n".encode(),
            f"{info}/RECORD": rows.encode(),
        }
        for path, content in files.items():
            self.write(self.site / path, content)

    def findings(self, symdb, status=1):
        return symdb.json("doctor", "/env", "--root", self.root, status=status)["findings"]


@pytest.fixture
def mac(tmp_path):
    return Mac(tmp_path / "disk")


def searched(finding):
    (folders,) = (one["folders"] for one in finding["facts"] if one["kind"] == "searched")
    return folders


SITE = "/env/lib/python3.11/site-packages"
FALLBACKS = ["/usr/local/lib", "/usr/lib"]


# The shapes of the `tried:` lists in public reports, without their repetitions and Cryptexes.
@pytest.mark.parametrize(
    ("name", "rpaths", "sdk", "tried"),
    [
        ("/opt/homebrew/opt/x/lib/libx.dylib", [], "14.0", ["/opt/homebrew/opt/x/lib"]),
        ("/usr/local/opt/x/lib/libx.dylib", [], "12.0", ["/usr/local/opt/x/lib", *FALLBACKS]),
        ("@rpath/libx.dylib", ["/opt/homebrew/opt/x/lib"], "14.0", ["/opt/homebrew/opt/x/lib"]),
        ("@rpath/libx.dylib", ["@loader_path/../../.."], "12.0", ["/env/lib", *FALLBACKS]),
        ("@loader_path/../app.dylibs/libx.dylib", [], "14.0", [f"{SITE}/app.dylibs"]),
    ],
)
def test_the_places_that_are_tried(symdb, mac, name, rpaths, sdk, tried):
    mac.set_python(sdk=sdk)
    mac.install("app", {EXTENSION: module("f", links=[dylib(name, "f")], rpaths=rpaths)})
    (finding,) = mac.findings(symdb)
    assert (finding["cause"], finding["confidence"]) == ("missing-library", "likely")
    assert searched(finding) == tried


def test_search_paths_go_up_the_chain_of_loads_and_end_with_the_programs(symdb, mac):
    mac.set_python(rpaths=["@executable_path/../third"])
    middle = dylib(
        "@rpath/libm.dylib",
        "m",
        calls=["f"],
        links=[dylib("@rpath/libx.dylib", "f")],
        rpaths=["/first"],
    )
    mac.install(
        "app",
        {EXTENSION: module("m", links=[middle], rpaths=["@loader_path"]), "app/libm.dylib": middle},
    )
    assert searched(mac.findings(symdb)[0]) == ["/first", f"{SITE}/app", "/env/third"]
    mac.write("first/libx.dylib", dylib("@rpath/libx.dylib", "f", cpu="x86_64"))
    mac.write("env/third/libx.dylib", dylib("@rpath/libx.dylib", "f"))
    mac.findings(symdb, status=0)


def test_an_import_binds_only_in_its_library_and_what_that_reexports(symdb, mac, tmp_path):
    inner = dylib("@loader_path/libinner.dylib", "f")
    name = "@loader_path/libouter.dylib"
    files = {EXTENSION: module("f", links=[dylib(name, "f")]), "app/libinner.dylib": inner}
    mac.install("app", files | {"app/libouter.dylib": dylib(name, "g", calls=["f"], links=[inner])})
    assert [finding["symbols"] for finding in mac.findings(symdb)] == [["f"]]
    (tmp_path / "inner.dylib").write_bytes(inner)
    outer = dylib(name, "g", flags=[f"-Wl,-reexport_library,{tmp_path}/inner.dylib"])
    mac.install("app", files | {"app/libouter.dylib": outer})
    mac.findings(symdb, status=0)


@pytest.mark.parametrize(
    ("name", "status"), [("Pm_Close", 1), ("PyList_New", 0), ("objc_retain", 0), ("CFRelease", 0)]
)
def test_a_flat_import_that_nobody_has(symdb, mac, name, status):
    system = dylib("/usr/lib/libSystem.B.dylib", "malloc")
    mac.install("app", {EXTENSION: module("malloc", name, links=[system])})
    assert [finding["symbols"] for finding in mac.findings(symdb, status)] == [[name]] * status


def test_a_module_for_the_other_processor(symdb, mac):
    mac.install("app", {EXTENSION: module(cpu="x86_64")})
    (finding,) = mac.findings(symdb)
    assert finding["cause"] == "wrong-arch" and "macOS on aarch64" in finding["summary"]


@pytest.mark.parametrize(("sdk", "status"), [("14.0", 0), ("15.4", 1)])
def test_a_repeated_search_path_is_refused_by_the_sdk(symdb, mac, sdk, status):
    content = mach_o(functions(["PyInit_ext"]), *options(["/aaa", "/bbb"], sdk))
    mac.install("app", {EXTENSION: content.replace(b"/bbb", b"/aaa")})
    assert [finding["cause"] for finding in mac.findings(symdb, status)] == [
        "loader-refusal"
    ] * status


def test_a_copied_venv_leaves_homebrew_open_and_not_the_builders_path(symdb, mac):
    mac.write("opt/homebrew/bin/python3.11", (mac.prefix / "bin/python").read_bytes())
    (mac.prefix / "bin/python").unlink()
    (mac.prefix / "bin/python").symlink_to("/opt/homebrew/bin/python3.11")
    brewed = dylib("/opt/homebrew/opt/libomp/lib/libomp.dylib", "f")
    mac.install("app", {EXTENSION: module("f", links=[brewed])})
    assert "whether the system has libomp.dylib" in symdb.text("doctor", mac.prefix)
    assert mac.findings(symdb)[-1]["fixes"][0]["command"] == "brew install libomp"
    mac.install(
        "app", {EXTENSION: module("f", links=[dylib("/Users/runner/work/libx.dylib", "f")])}
    )
    assert symdb.json("doctor", mac.prefix, status=1)["findings"][0]["cause"] == "missing-library"


def test_check_of_a_wheel_holds_it_to_its_tag_and_to_what_it_ships(symdb, folder):
    symdb.index(wheel(folder, "app", "1", {EXTENSION: module()}, TAG))
    symdb.run("check", next(folder.glob("*.whl")))
    early = wheel(folder / "a", "app", "1", {EXTENSION: module()}, "cp311-cp311-macosx_11_0_arm64")
    assert "needs macOS 12.0" in symdb.text("check", early, status=1)
    brewed = dylib("/opt/homebrew/opt/libomp/lib/libomp.dylib", "f")
    unshipped = wheel(folder / "b", "app", "1", {EXTENSION: module("f", links=[brewed])}, TAG)
    assert "delocate" in symdb.text("check", unshipped, status=1)


def test_pick_takes_the_builds_for_a_release_of_macos(symdb, folder):
    wheel(folder, "app", "1", {EXTENSION: module()}, TAG)
    wheel(folder, "app", "2", {EXTENSION: module()}, "cp311-cp311-macosx_14_0_arm64")
    symdb.index(folder)
    pick = ["pick", "app", "--no-resolver", "--python", "3.11"]
    assert symdb.text(*pick, "--os", "macos") == "app==2\n"
    assert symdb.text(*pick, "--macos", "13") == "app==1\n"
    assert "--macos takes" in symdb.run(*pick, "--macos", "sonoma", status=2).stderr


def test_a_deleted_library_is_tied_to_its_package(symdb, mac):
    library = dylib("@loader_path/libx.dylib", "f")
    mac.install("app", {EXTENSION: module("f", links=[library]), "app/libx.dylib": library})
    (mac.site / "app/libx.dylib").unlink()
    assert [finding["cause"] for finding in mac.findings(symdb)] == ["clobbered"]


def test_a_package_for_windows_is_no_pass(symdb, mac):
    mac.install("app", {"app/ext.cp311-win_amd64.pyd": b"MZ"})
    (finding,) = mac.findings(symdb)
    assert finding["cause"] == "wrong-arch" and "Windows" in finding["summary"]
    mac.write(mac.site / "app/__init__.py", b"")
    symdb.run("doctor", "/env", "--root", mac.root, "--import", "app", status=1)


def test_both_halves_of_a_universal_wheel_are_checked(symdb, folder):
    absent = dylib("/Users/runner/libx.dylib", "f")
    files = {"app/intel/ext.so": module(cpu="x86_64"), EXTENSION: module("f", links=[absent])}
    package = wheel(folder, "app", "1", files, "cp311-cp311-macosx_12_0_universal2")
    symdb.index(package)
    (finding,) = symdb.json("check", package, status=1)["findings"]
    assert "libx.dylib" in finding["summary"]
