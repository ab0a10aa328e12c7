"""A few of the projects that bench/generated_projects.py makes up, with the real tools."""

import pytest

from generated_projects import try_seed
from harness import BUILD
from installers import installers
from tiny_registry import write_registries


@pytest.fixture(scope="module")
def registries(tmp_path_factory):
    root = tmp_path_factory.mktemp("registries")
    write_registries(root)
    return root


@pytest.mark.parametrize("seed", range(10))
def test_symdb_agrees_with_the_projects_tool(registries, tmp_path, seed):
    try_seed(seed, BUILD / "symdb", installers(), registries, tmp_path)
