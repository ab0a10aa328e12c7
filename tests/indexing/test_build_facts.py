"""What is recorded of how and when a package was built."""

import zipfile

from builders import conda, dll, mach_o, run, wheel

RESOURCE = "1 VERSIONINFO\nFILEVERSION 14,40,33810,0\n{}\n"


def shown(symdb, package):
    symdb.index(package)
    (artifact,) = symdb.json("show", "p")["artifacts"]
    return artifact


def test_a_dylib_has_its_systems_and_the_kinds_of_its_needs(symdb, folder, tmp_path):
    (tmp_path / "libw.dylib").write_bytes(mach_o("int w;", "-Wl,-install_name,libw.dylib"))
    flags = [f"-Wl,-weak_library,{tmp_path}/libw.dylib", "-Wl,-platform_version,macos,12.0,14.2"]
    files = {"a.dylib": mach_o("int a;", *flags)}
    artifact = shown(symdb, wheel(folder, "p", "1", files, "cp313-cp313t-any"))
    (binary,) = artifact["binaries"]
    assert artifact["abi_tags"] == ["cp313t"]
    assert binary["need_kinds"] == ["weak"]
    assert (binary["minimum_os"], binary["sdk_version"]) == ("12.0", "14.2")


def test_a_dll_has_its_versions_and_ordinals(symdb, folder, tmp_path):
    (tmp_path / "a.rc").write_text(RESOURCE)
    run("llvm-rc-19", "-no-preprocess", "a.rc", cwd=tmp_path)
    exports = [
        "-Xlinker",
        "/export:a,@5",
        "-Xlinker",
        "/export:b,@6",
        "-Xlinker",
        "/export:c,@9,NONAME",
    ]
    source = 'extern "C" { void a() {} void b() {} void c() {} }'
    files = {"a.dll": dll(source, *exports, f"-Wl,{tmp_path}/a.res")}
    (binary,) = shown(symdb, wheel(folder, "p", "1", files, "py3-none-win_amd64"))["binaries"]
    assert (binary["minimum_os"], binary["linker_version"]) == ("6.0", "14.0")
    assert binary["file_version"] == "14.40.33810.0"
    assert binary["ordinals"] == [{"first": 5, "count": 2}, {"first": 9, "count": 1}]


def test_a_conda_package_has_the_day_of_its_timestamp(symdb, folder):
    package = conda(folder, "p", "1", {}, timestamp=1_700_000_000_000)
    assert shown(symdb, package)["built"] == "2023-11-14"


def test_a_wheel_has_the_day_of_its_files(symdb, folder):
    package = wheel(folder, "p", "1", {}, built=(2024, 3, 5))
    assert {entry.date_time[:3] for entry in zipfile.ZipFile(package).infolist()} == {(2024, 3, 5)}
    assert shown(symdb, package)["built"] == "2024-03-05"


def test_the_fixed_date_of_a_reproducible_wheel_is_no_date(symdb, folder):
    assert shown(symdb, wheel(folder, "p", "1", {}, built=(1980, 1, 1)))["built"] is None
