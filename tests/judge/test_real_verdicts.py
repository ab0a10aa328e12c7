"""Verdicts on the real packages of the built-in index."""

import pytest

from builders import wheel
from harness import Symdb
from venvs import module, shared

BUILTIN = Symdb("@builtin")
TARGET = ["--python", "3.11", "--arch", "x86_64"]


def extension(folder, calls, links, requires=""):
    content = module("ext", calls=calls, links=[shared(name) for name in links])
    metadata = f"Requires-Dist: {requires}\n" if requires else ""
    files = {"kernels/ext.cpython-311-x86_64-linux-gnu.so": content}
    return wheel(folder, "kernels", "1", files, metadata=metadata)


def test_torch_is_not_too_new_for_itself():
    reply = BUILTIN.json("check", "-", *TARGET, "--allow-unchecked", input="torch==2.16.0\n")
    assert reply["findings"] == []


def test_a_copy_in_an_old_torch_does_not_make_cublas_its_own(folder):
    links = ["libtorch_cuda.so", "libtorch_cpu.so", "libc10.so"]
    package = extension(folder, ["cublasGemmEx"], links, "torch==2.8.0")
    (cell,) = BUILTIN.json("compat", package, "torch==2.8.0", *TARGET)["cells"]
    assert cell["state"] == "loads"
    assert BUILTIN.json("check", package)["findings"] == []


def test_a_library_that_is_not_indexed_excuses_no_name_of_torch():
    reply = BUILTIN.json("compat", "torchvision==0.19.0", "torch==2.3.1", *TARGET, status=1)
    assert [cell["state"] for cell in reply["cells"]] == ["fails"]


def test_a_library_that_moved_to_a_dependency_is_not_lost():
    reply = BUILTIN.json("diff", "libstdcxx-ng==12.3.0", "libstdcxx-ng==12.4.0")
    assert (reply["verdict"], reply["counts"]["removed"]) == ("compatible", 0)


def test_numpy_2_breaks_what_was_built_for_numpy_1():
    reply = BUILTIN.json("diff", "numpy==1.26.4", "numpy==2.0.2")
    assert reply["verdict"] == "breaks"
    assert "pandas" in [importer["package"] for importer in reply["importers"]]


def test_the_bound_leaves_out_all_of_numpy_2():
    broken = BUILTIN.json("impact", "numpy==2.0.2", status=1)["broken"]
    assert broken
    assert all(build["requirement"].split(";")[0].endswith("<2") for build in broken), broken


@pytest.mark.parametrize(("requires", "status"), [("torch==2.16.0", 0), ("", 1)])
def test_a_library_may_come_through_an_extra_of_a_dependency(folder, requires, status):
    package = extension(folder, ["cudaMalloc"], ["libcudart.so.13"], requires)
    findings = BUILTIN.json("check", package, status=status)["findings"]
    assert [finding["cause"] for finding in findings] == ["undeclared-provider"] * status


def test_a_wheels_copy_of_ffmpeg_makes_no_dependants():
    reply = BUILTIN.json("impact", "pyqt6-qt6==6.12.1", "--arch", "x86_64", status=1)
    assert {build["package"] for build in reply["broken"]} == {"pyqt6"}
