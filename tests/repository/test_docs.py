"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from builders import conda, exporting, wheel
from harness import BUILD, conda_environment, real_packages
from servers import nginx, write_simple_index

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else [""]
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readmes_output_is_real(tmp_path):
    (tmp_path / "wheels").mkdir()
    for path in real_packages("wheels", "torch-2.3.1-*aarch64*", "torch-2.4.0-*aarch64*"):
        (tmp_path / "wheels" / path.name).symlink_to(path)
    (block,) = blocks(PAGES[0], "text")
    examples = block.split("$ symdb ")[1:]
    assert len(examples) == 2
    for example in examples:
        words, shown = example.split("\n", 1)
        printed = subprocess.check_output(
            [BUILD / "symdb", *words.split()], cwd=tmp_path, text=True
        )
        pattern = re.escape(shown).replace(re.escape("...\n"), ".*").replace(r"2\.9\ s", r"\S+ m?s")
        assert re.fullmatch(pattern, printed, re.S)


def test_the_python_example_runs(symdb, tmp_path):
    (tmp_path / "wheels").mkdir()
    shutil.copy(*real_packages("wheels", "pillow-*"), tmp_path / "wheels")
    variables = os.environ | {"SYMDB_DB": str(symdb.db), "PYTHONPATH": str(BUILD / "python")}
    (code,) = blocks(ROOT / "docs/tools.md", "python")
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=variables, text=True
    )
    assert output.startswith("pillow 10.3.0 pillow.libs/libtiff")


def test_the_shell_examples_run_on_stand_ins_for_what_they_name(venv, tmp_path, own_settings):
    """Each must get as far as an answer, which is exit status 0 or 1."""
    content = exporting("f")
    names = ("torch", "pytorch_scatter", "libtorch")
    wheels = [wheel(tmp_path / "wheels", name, "1.0.0", {"x.so": content}) for name in names]
    wheels.append(wheel(tmp_path / "wheels", "torch", "2.1", {"x.so": content}))
    wheel(tmp_path / "dist", "ext", "1.0", {"x.so": content}, "cp311-cp311-manylinux_2_28_x86_64")
    conda(tmp_path / "miniforge3/pkgs", "mkl", "1", {})
    snappies = [
        conda(tmp_path, "snappy", version, {"lib/x.so": content}) for version in ("1.1.10", "1.2.0")
    ]
    write_simple_index(tmp_path, wheels)
    (tmp_path / "conda-forge/noarch").mkdir(parents=True)
    (tmp_path / "conda-forge/noarch/repodata.json").write_text("{}")
    (tmp_path / "ext.so").write_bytes(content)
    (tmp_path / "environment.yml").write_text("dependencies:\n  - pip:\n    - torch\n")
    for name in ("uv.lock", "requirements.txt"):
        (tmp_path / name).write_text("torch==2.1\n")
    venv.symdb.index(*wheels, *snappies)
    venv.symdb.run("export", tmp_path / "all.symdb")
    shutil.copytree(venv.symdb.db, tmp_path / "other-index")
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    lines = [
        line.replace("build/", "").replace("/srv/", "")
        for line in lines
        if re.search("symdb |^minisign", line) and not re.search("--from|tar x", line)
    ]
    assert len(lines) > 15
    with nginx(tmp_path, tmp_path) as url:
        variables = venv.variables | {
            "VIRTUAL_ENV": str(venv.prefix),
            "SYMDB_DB": str(venv.symdb.db),
            "WHEEL": str(next(tmp_path.glob("dist/*"))),
            "MIRROR": url,
            "SERVER": url,
        }
        variables |= {
            "PATH": f"{BUILD}:{venv.prefix}/bin:/usr/bin:/bin",
            "PIP_NO_INDEX": "0",
            "PIP_INDEX_URL": f"{url}/simple",
            "CONDA_CHANNEL_ALIAS": url,
            "CONDA_CHANNELS": "conda-forge",
        }
        for line in (line for line in lines if "symdb-cluster" not in line):
            result = subprocess.run(
                ["bash", "-c", line], cwd=tmp_path, env=variables, capture_output=True, text=True
            )
            has_answered = result.returncode in (0, 1) or "no pass" in result.stderr
            assert has_answered, f"{line}\n{result.stderr}"


def test_the_workflows_pass_actionlint():
    program = conda_environment("actionlint", "actionlint") / "bin/actionlint"
    subprocess.run(
        [program, *ROOT.glob("examples/*.yml"), *ROOT.glob(".github/workflows/*")], check=True
    )
