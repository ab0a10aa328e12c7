"""The generated completions and man page, in the real shells and man."""

import re

import pytest

from builders import run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("symdb who-p", ["who-provides"]),
        ("symdb search --reg", ["--regex"]),
        ("symdb list --arch a", ["aarch64"]),
    ],
)
def test_bash_and_fish_complete(symdb, line, expected):
    call = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _symdb; echo ${{COMPREPLY[@]}}"
    bash = run("bash", "-c", symdb.text("completion", "bash") + call, text=True)
    assert bash.stdout.split() == expected
    fish = run("fish", "-Nc", symdb.text("completion", "fish") + f"complete -C '{line}'", text=True)
    assert [row.split("\t")[0] for row in fish.stdout.splitlines()] == expected


def test_zsh_registers_the_completion(symdb):
    script = "autoload compinit; compinit -uD\n" + symdb.text("completion", "zsh")
    assert run("zsh", "-fc", script + "echo $_comps[symdb]", text=True).stdout == "_symdb\n"


def test_the_man_page_has_every_command_and_option(symdb):
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=symdb.text("man"), text=True)
    assert page.stderr == ""
    commands = re.findall(r"^  ([a-z-]+)  ", symdb.text("--help"), re.MULTILINE)
    assert "history" in commands
    for command in commands:
        assert f"symdb {command}" in page.stdout
        for option in set(re.findall(r"--[a-z-]+", symdb.text(command, "--help"))) - {"--help"}:
            assert option in page.stdout
