"""A small pinned part of the corpus."""

import pytest

import compare_readelf
from harness import real_packages

SUBSET = {
    "wheels": ["torchtext-*", "pillow-*", "tokenizers-*", "numpy-*musllinux*", "six-*"],
    "conda": ["libffi-*", "libzlib-*", "krb5-1.19.1-*", "libstdcxx-15.2.0-*", "libsqlite-3.4*"],
}


@pytest.mark.parametrize("ecosystem", SUBSET)
def test_every_symbol_equals_readelf(symdb, ecosystem):
    packages = real_packages(ecosystem, *SUBSET[ecosystem])
    assert symdb.index(*packages)["indexed"] == len(packages)
    symbols = 0
    for package in packages:
        counts, differences = compare_readelf.compare(symdb.command, package)
        assert differences == []
        symbols += counts["exports"] + counts["imports"]
    stats = symdb.json("stats")
    assert symbols == stats["exports"] + stats["imports"] > 10_000
    symdb.run("verify")


def test_torchtext_needs_the_symbol_that_torch_2_4_dropped(symdb):
    symdb.index(*real_packages("wheels", "torchtext-*"))
    assert symdb.json("who-imports", "_ZN5torch3jit17parseSchemaOrNameERKSs")["matches"]
    symdb.run("who-exports", "_ZN5torch3jit17parseSchemaOrNameERKSs", status=1)
