"""The first answer of explain for errors that people often post."""

import pytest

from builders import exporting, wheel
from harness import Symdb
from pasted_errors import POSTS, explain

SITE = "/opt/env/lib/python3.11/site-packages"
NEW_STRING = (
    "_ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
)


def first(text):
    return explain(Symdb("@builtin"), text)["findings"][0]


@pytest.mark.parametrize("names_wheel", [False, True])
def test_an_extension_for_the_other_string_abi(names_wheel):
    post = "I have flash_attn-2.7.4+cu12torch2.4cxx11abiTRUE-cp311-cp311-linux_x86_64.whl\n"
    finding = first(
        post * names_wheel + f"{SITE}/flash_attn_2_cuda.so: undefined symbol: {NEW_STRING}"
    )
    assert finding["cause"] == "dual-abi"
    assert ("has cxx11abiFALSE" in finding["fixes"][0]["summary"]) == names_wheel


def test_a_published_extension_is_not_taken_for_underlinked():
    finding = first(f"{SITE}/torchcodec/libtorchcodec_core7.so: undefined symbol: torch_from_blob")
    assert finding["cause"] == "provider-too-old"
    assert finding["fixes"][0]["version"].startswith("2.11.")


def test_a_rebuild_names_both_packages_and_has_a_command():
    (post,) = [path for path in POSTS if "jetson" in path.name]
    fix = first(post.read_text())["fixes"][0]
    assert fix["summary"] == "Compile torch-scatter here, against the installed torch."
    assert fix["command"].endswith("--no-binary torch-scatter torch-scatter")


def test_the_one_release_that_lacks_a_symbol_is_named(symdb, folder):
    for version, name in (("1", "core_f"), ("2", "core_g"), ("3", "core_f")):
        symdb.index(wheel(folder, "core", version, {"core/libcore.so": exporting(name)}))
    finding = explain(symdb, f"{SITE}/app/ext.so: undefined symbol: core_f")["findings"][0]
    assert finding["cause"] == "provider-too-new"
    assert [fact["versions"] for fact in finding["facts"] if fact["kind"] == "absent-from"] == [
        ["2"]
    ]


def test_a_library_of_cuda_tells_for_which_its_consumer_is_built(symdb, folder):
    name = "libonnxruntime_providers_cuda.so"
    symdb.index(wheel(folder, "onnxruntime_gpu", "1", {f"onnxruntime/{name}": exporting("f")}))
    text = f"Failed to load library {name} with error: libcublasLt.so.11: cannot open shared object file"
    finding = explain(symdb, text)["findings"][0]
    assert finding["summary"].startswith("onnxruntime-gpu is built for CUDA 11")


def test_a_wheel_that_bundles_a_system_library_is_no_fix(symdb, folder):
    symdb.index(wheel(folder, "toolkit", "1", {"toolkit/libavutil.so.57": exporting("f")}))
    text = "OSError: libavutil.so.57: cannot open shared object file: No such file or directory"
    assert "toolkit" not in str(explain(symdb, text)["findings"][0]["fixes"])
