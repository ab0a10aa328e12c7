"""A wheel's tag is judged as auditwheel judges it."""

import json
from importlib.resources import files

import pytest

import platform_tags
from builders import AARCH64, wheel
from packaged_pair import needing

POLICIES = json.loads((files("auditwheel.policy") / "manylinux-policy.json").read_text())
LIBRARIES = {
    "GLIBC": "libc.so.6",
    "GLIBCXX": "libstdc++.so.6",
    "CXXABI": "libstdc++.so.6",
    "GCC": "libgcc_s.so.1",
    "ZLIB": "libz.so.1",
    "LIBATOMIC": "libatomic.so.1",
}


def boundary_nodes(arch):
    """Of what each policy adds to a series, the first and the last, and all without a number."""
    allowed, nodes = set(), {"GLIBC_PRIVATE", "GLIBCXX_3.4.99"}
    for policy in sorted(POLICIES, key=lambda policy: -policy["priority"]):
        for series, versions in policy["symbol_versions"].get(arch, {}).items():
            new = [version for version in versions if (series, version) not in allowed]
            allowed.update((series, version) for version in new)
            numbered = [version for version in new if version[0].isdigit()]
            numbered.sort(key=lambda version: [int(part) for part in version.split(".")])
            chosen = numbered[:1] + numbered[-1:] + [one for one in new if one not in numbered]
            nodes.update(f"{series}_{version}" for version in chosen)
    return sorted(nodes)


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_each_boundary_of_each_policy(folder, arch):
    options = {"compiler": AARCH64} if arch == "aarch64" else {}
    for node in boundary_nodes(arch):
        content = needing(LIBRARIES[node.split("_")[0]], node, **options)
        name = node.lower().replace(".", "_")
        wheel(folder, name, "1", {"p/ext.so": content}, f"cp311-cp311-manylinux_2_17_{arch}")
    minors = [int(one["name"].split("_")[2]) for one in POLICIES if arch in one["symbol_versions"]]
    count, differing = platform_tags.disagreements(sorted(folder.iterdir()), minors)
    assert differing == [] and count > 500


def test_musllinux_may_not_take_the_systems_libstdcxx(symdb, folder):
    content = needing("libstdc++.so.6", "GLIBCXX_3.4")
    package = wheel(folder, "p", "1", {"p/ext.so": content}, "cp311-cp311-musllinux_1_2_x86_64")
    symdb.index(package)
    (finding,) = symdb.json("check", package, status=1)["findings"]
    assert (finding["cause"], "libstdc++.so.6" in finding["summary"]) == ("platform-tag", True)
