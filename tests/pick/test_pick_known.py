"""pick on the built-in index, and with micromamba."""

import json
import platform

import pytest

import tiny_registry
from harness import Symdb, need_micromamba
from installers import user_variables

TARGET = ("--no-resolver", "--python", "3.11", "--arch", "x86_64", "--glibc", "2.36")


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        # It links with torch 2.9.1, and aborts as it is imported.
        ("torchcodec==0.7.0", "torchcodec==0.7.0 torch==2.8.0"),
        ("torch torchtext", "torch==2.3.1 torchtext==0.18.0"),
        (
            "torch==2.10.0 torchcodec torchaudio",
            "torch==2.10.0 torchcodec==0.10.0 torchaudio==2.10.0",
        ),
        ("pandas==1.5.3", "pandas==1.5.3 numpy==1.26.4"),
        # One of its modules is only for NumPy 2.
        ("h5py numpy==1.26.4", "h5py==3.16.0 numpy==1.26.4"),
    ],
)
def test_real_packages_get_the_releases_that_they_were_made_for(requirements, expected):
    assert (
        Symdb("@builtin").text("pick", *requirements.split(), *TARGET).split() == expected.split()
    )


def test_check_fails_a_lock_in_which_no_back_end_loads():
    lock = "torch==2.11.0\ntorchcodec==0.10.0\n"
    reply = Symdb("@builtin").json("check", "-", *TARGET[1:], input=lock, status=1)
    assert [finding["cause"] for finding in reply["findings"]] == ["provider-too-new"]


def test_a_library_for_another_cuda_is_no_reason_against_a_pair():
    reply = Symdb("@builtin").json("compat", "bitsandbytes==0.49.2", "torch==2.4.0", *TARGET[3:5])
    assert "fails" not in [cell["state"] for cell in reply["cells"]]


def test_compat_refuses_the_wrong_order():
    for consumer, provider in (
        ("torch", "torchvision"),
        ("torch", "torchcodec"),
        ("numpy", "pandas"),
    ):
        refusal = Symdb("@builtin").run("compat", consumer, provider, status=2).stderr
        assert f"name {provider} first" in refusal


def test_compat_does_not_say_that_a_release_works_with_one_that_it_rules_out():
    text = Symdb("@builtin").text("compat", "pandas==3.1.2", "numpy<2.1", *TARGET[3:5])
    (line,) = (line for line in text.splitlines() if line.startswith("3.1.2"))
    works, further = line.split("(only links: ")
    assert works.split() == ["3.1.2", "2.0.2"] and "1.26.4" in further


def test_a_provider_gets_no_credit_for_a_library_that_another_package_brings():
    words = ("compat", "torch==2.16.0", "nvidia-cudnn-cu12==8.9.2.26")
    cells = Symdb("@builtin").json(*words, status=1)["cells"]
    assert {cell["state"] for cell in cells} == {"unrelated"}


def test_a_conflict_with_a_pinned_provider_names_it():
    words = ("pick", "torch==2.9.0", "torchaudio", "torchcodec==0.10.0", *TARGET)
    conflict = Symdb("@builtin").json(*words, status=1)["conflict"]
    assert sorted(conflict["packages"]) == ["torch", "torchcodec"]


def test_a_system_library_of_another_architecture_is_not_called_missing():
    other = {"x86_64": "aarch64", "aarch64": "x86_64"}[platform.machine()]
    words = ("check", "-", "--python", "3.11", "--arch", other, "--allow-unchecked")
    reply = Symdb("@builtin").json(*words, input="torch==2.9.0\ntorchaudio==2.9.0\n")
    assert reply["findings"] == []
    assert any("libgomp.so.1" in item["summary"] for item in reply["unchecked"])


def test_an_error_with_a_path_is_no_list_of_pins():
    text = "ImportError: /srv/app/ext.so: undefined symbol: f\n"
    refusal = Symdb("@builtin").run("check", "-", *TARGET[1:], input=text, status=2).stderr
    assert "is no requirement" in refusal


def test_micromamba_is_asked_for_conda_packages(symdb, tmp_path):
    need_micromamba()
    python = tiny_registry.Package("python", f"{tiny_registry.VERSION}.0")
    packages = [*tiny_registry.public_packages(), python, tiny_registry.Package("pip", "1")]
    tiny_registry.write_channel(tmp_path / "root/public", packages)
    with tiny_registry.serving(tmp_path / "root") as registries:
        words = ("pick", "coreapp", "--fetch", "--channel", registries.public, "--json")
        reply = json.loads(symdb.run(*words, env=user_variables(tmp_path)).stdout)
    assert reply["resolver"] == "micromamba"
    assert [tuple(pin.values()) for pin in reply["pins"]] == [("coreapp", "1.0"), ("core", "1.1")]
