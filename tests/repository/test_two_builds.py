"""Indexes pass between Debian's build and conda-forge's, which has a later RocksDB and LLVM."""

from pathlib import Path

import pytest

from builders import exporting, wheel
from harness import Symdb

BUILDS = Path(__file__).parents[2] / "build"


@pytest.mark.parametrize("first", [0, 1])
def test_each_reads_and_extends_what_the_other_wrote(folder, tmp_path, first):
    programs = [BUILDS / "symdb", BUILDS / "conda/symdb"]
    if not all(program.exists() for program in programs):
        pytest.skip("needs both builds: run scripts/build and scripts/build-conda")
    builds = [Symdb(tmp_path / "db"), Symdb(tmp_path / "db")]
    for build, program in zip(builds, programs, strict=True):
        build.command[0] = str(program)
    for version in range(1, 25):
        writer, reader = builds[(first + version // 4) % 2], builds[(first + version // 4 + 1) % 2]
        writer.index(
            wheel(folder, "p", str(version), {"p.so": exporting("all", f"_Z5parse{'i' * version}")})
        )
        reader.run("verify")
        assert len(reader.versions("all")) == version
        for question in (["search", "parse("], ["who-exports", "_Z5parsei"]):
            assert reader.json(*question) == writer.json(*question)
    assert reader.json("stats")["sorted_runs"] <= 8
