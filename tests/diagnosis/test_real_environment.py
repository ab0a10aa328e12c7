"""Four real breaks of one conda environment with PyTorch."""

import os
import subprocess

import pytest

from builders import compiled
from harness import Symdb, conda_environment, real_packages

SPECS = ("python=3.10", "pytorch=2.3.1=cpu_mkl*", "pytorch_scatter=2.1.2=cpu*")
VARIABLES = os.environ | {"MAMBA_ALWAYS_YES": "true"}


@pytest.fixture(scope="module")
def symdb(tmp_path_factory):
    symdb = Symdb(tmp_path_factory.mktemp("real") / "db")
    patterns = ("mkl-202[34].*", "libtorch-2.[34].*", "pytorch_scatter-*py310*")
    symdb.index(*real_packages("conda", *patterns))
    return symdb


@pytest.fixture
def prefix():
    return conda_environment("torch", *SPECS)


def error_of(prefix, code):
    result = subprocess.run([prefix / "bin/python", "-c", code], capture_output=True, text=True)
    return result.stderr if result.returncode else ""


def test_the_healthy_environment_has_no_findings(symdb, prefix):
    assert error_of(prefix, "import torch_scatter") == ""
    assert symdb.json("doctor", prefix)["environment"]["checked"] > 50


@pytest.mark.parametrize(
    ("change", "cause", "offered"),
    [
        ("mkl=2024.1.0", "provider-too-new", ("mkl", "2023.2.0")),
        (
            "pytorch_scatter=2.1.2=cpu_py310hdd4df28_8",
            "provider-too-old",
            ("pytorch_scatter", "2.1.2"),
        ),
    ],
)
def test_the_offered_command_cures_a_wrong_version(symdb, tmp_path, change, cause, offered):
    prefix = tmp_path / "env"
    for words in (["create", *SPECS], ["install", "--no-deps", change]):
        command = ["micromamba", words[0], "-q", "-c", "conda-forge", "-p", prefix, *words[1:]]
        subprocess.run(command, env=VARIABLES, check=True)
    error = error_of(prefix, "import torch_scatter")
    (finding,) = symdb.json("doctor", prefix, status=1)["findings"]
    assert (finding["cause"], finding["confidence"]) == (cause, "proved")
    assert symdb.json("explain", input=error, status=1)["findings"][0]["cause"] == cause
    fix = finding["fixes"][0]
    assert (fix["package"], fix["version"]) == offered
    subprocess.run(fix["command"], shell=True, env=VARIABLES, check=True, capture_output=True)
    assert error_of(prefix, "import torch_scatter") == ""


@pytest.mark.parametrize(
    ("symbol", "cause"),
    [
        ("_ZN5torch3jit17parseSchemaOrNameERKSs", "dual-abi"),
        ("_ZN8pybind116detail11type_casterIN2at6TensorEvE4loadENS_6handleEb", "underlinked"),
    ],
)
def test_an_operator_library_that_is_built_wrongly(symdb, prefix, tmp_path, symbol, cause):
    flags = ("-shared", "-fPIC", "-Wl,--no-as-needed", f"-L{prefix}/lib", "-ltorch_cpu", "-lc10")
    path = tmp_path / "ops.so"
    path.write_bytes(compiled(f"void {symbol}(); void f() {{ {symbol}(); }}", *flags))
    code = f"import torch; torch.ops.load_library({str(path)!r})"
    (finding,) = symdb.json("doctor", prefix, "--load", path, status=1)["findings"]
    assert (finding["cause"], finding["confidence"]) == (cause, "proved")
    assert finding["message"] in error_of(prefix, code)
    if cause == "underlinked":
        subprocess.run(finding["fixes"][0]["command"], shell=True, check=True)
        assert error_of(prefix, code) == ""
