"""The program under test, and the real packages that tests download."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

import fetch_corpus

BUILD = Path(os.environ.get("SYMDB_BUILD", Path(__file__).parents[2] / "build")).resolve()


CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "symdb-tests"


CACHE_LOCK = FileLock(CACHE / "lock")  # Test files run side by side.


class Symdb:
    """Runs the program on one index, and checks its exit status."""

    def __init__(self, db):
        self.db = db
        self.command = [str(BUILD / "symdb"), "--db", str(db)]

    def run(self, *arguments, status=0, **options):
        command = [*self.command, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        reply = json.loads(self.text(*arguments, "--json", **options))
        assert reply["schema"] == 1
        return reply

    def index(self, *paths, **options):
        return self.json("index", *paths, **options)

    def listing(self, *arguments):
        """The JSON text of a whole list. Only an empty one may have the exit status 1."""
        command = [*self.command, *arguments, "--json", "--limit", "0"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert result.returncode in (0, 1), result.stdout + result.stderr
        assert result.returncode == (json.loads(result.stdout)["total"] == 0), result.stdout
        return result.stdout

    def everything(self):
        """All that the index says, but for where and how each artifact was got."""
        answers = {}
        for artifact in self.json("list", "--limit", "0")["artifacts"]:
            name = artifact["sha256"]
            commands = (["show"], ["symbols"], ["symbols", "--imports"])
            texts = [self.listing(*words, name) for words in commands]
            answers[name] = re.sub(
                r'"(source|read_by_ranges|skimmed)":("[^"]*"|\w+)', "", "".join(texts)
            )
        return answers

    def versions(self, *arguments, **options):
        """The package versions that export a symbol."""
        return [m["version"] for m in self.json("who-exports", *arguments, **options)["matches"]]


def need_micromamba():
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba on PATH, to download conda packages")


def real_packages(ecosystem, *patterns):
    """Pinned packages of the corpus, which are downloaded once."""
    if ecosystem == "conda":
        need_micromamba()
    pins = fetch_corpus.pins(ecosystem, patterns)
    assert len(pins) >= len(patterns)
    with CACHE_LOCK:
        return [fetch_corpus.fetch(ecosystem, pin, CACHE) for pin in pins]


def conda_environment(name, *specs):
    """A real conda prefix, which is made once."""
    need_micromamba()
    prefix = CACHE / "envs" / name
    with CACHE_LOCK:
        if not (prefix / "complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            command = [
                "micromamba",
                "create",
                "-y",
                "-q",
                "-c",
                "conda-forge",
                "-p",
                prefix,
                *specs,
            ]
            subprocess.run(command, check=True)
            (prefix / "complete").touch()
    return prefix


FIXTURES = Path(__file__).parents[1] / "release"
