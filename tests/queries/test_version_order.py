"""The order of versions, against Python's packaging and conda's own code."""

import json
import random

from packaging.version import Version

from builders import conda, run, wheel
from harness import conda_environment


def generated(*choices):
    generator = random.Random(1)
    return sorted({"".join(map(generator.choice, choices)) for _ in range(400)})


def listed(symdb, folder):
    symdb.index(folder)
    return [artifact["version"] for artifact in symdb.json("list", "--limit", "0")["artifacts"]]


def test_wheels_sort_as_packaging_does(symdb, folder):
    versions = generated(
        ["", "", "", "1!", "v"],
        ["1", "1.0", "1.0.1", "1.10", "1.9", "1.99999999999999999999999"],
        ["", "", "a1", ".alpha2", "b", "rc1", "c2", "_pre3"],
        ["", "", ".post1", "rev2", ".r"],
        ["", "", ".dev", "dev3"],
        ["", "", "+cpu", "+cu118", "+cu92", "+1", "+cpu.cxx11.abi"],
    )
    for version in versions:
        wheel(folder, "p", version, {})
    assert listed(symdb, folder) == sorted(versions, key=Version)


def test_conda_packages_sort_as_conda_does(symdb, folder):
    python = conda_environment("conda", "conda") / "bin/python"
    versions = generated(
        ["", "", "", "1!"],
        ["1", "1.1", "1.1.0", "1.1.1", "1.10", "2024", "1_2"],
        ["", "", "w", "a1", ".a1", "dev1", ".dev1", "post1", ".post1", "alpha", "RC2", "_"],
        ["", "", "+cpu", "+0", "+1.a"],
    )
    for version in versions:
        conda(folder, "p", version, {}, extension=".tar.bz2")
    script = (
        "import json, sys; from conda.models.version import VersionOrder;"
        "print(json.dumps(sorted(json.load(sys.stdin), key=VersionOrder)))"
    )
    expected = run(python, "-c", script, input=json.dumps(versions).encode()).stdout
    assert listed(symdb, folder) == json.loads(expected)
