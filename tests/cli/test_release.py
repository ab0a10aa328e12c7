"""What a release stored still opens, and every field that it gave still has its value.

tests/release/freeze.py wrote the fixtures with the released program. Never write them again: name
a deliberate change in CORRECTIONS instead.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import BUILD, Symdb

RELEASE = Path(__file__).parents[1] / "release/0.1.0"
RECORDS = [json.loads(line) for line in (RELEASE / "replies.jsonl").read_text().splitlines()]
FROZEN_IN = "/srv/symdb"

# By command, and by the path of a field in its reply: the value that it has now, and why.
ABSENT = "a requirement that is not installed, and is named like the missing library, is the fix"
INSTALL_ABSENT = {
    ".findings[4].fixes[0].command": ("/opt/env/bin/python3 -m pip install absent", ABSENT),
    ".findings[4].fixes[0].package": ("absent", ABSENT),
    ".findings[4].fixes[0].summary": ("Install absent.", ABSENT),
}
CORRECTIONS = {"doctor report.gz": INSTALL_ABSENT, "doctor report.gz -v --db none": INSTALL_ABSENT}
DROPPED = "a name that the provider has dropped points to its version, before a missing link"
CORRECTIONS["explain posts/several.txt"] = {".findings[3].confidence": ("unknown", DROPPED)}
LOOSE = "check packages/loose-1-cp311-cp311-manylinux2014_x86_64.whl"
NONE_WORKS = "with no build that works, nothing proves that the variant is to blame"
UNJUDGED = "core 1: what it lacks may be in a library that is not indexed or cannot be read"
BY_VERSION = {".notes[0].details[0]": (UNJUDGED, "the builds of a version share a line")}
CORRECTIONS[f"{LOOSE} --baseline baseline.txt"] = BY_VERSION
CORRECTIONS[LOOSE] = BY_VERSION | {
    ".findings[0].confidence": ("likely", NONE_WORKS),
    ".findings[0].summary": (
        "ext.cpython-311-x86_64-linux-gnu.so loads with no indexed build that `core` allows: core 2.",
        NONE_WORKS,
    ),
}
CUT = {"path": "lib/libcut.so", "cause": "the program header table lies past the end of the file"}
POINTER = {
    "path": "lfs/ext.cpython-311-x86_64-linux-gnu.so",
    "cause": "it is named like an extension module, and is no binary",
}
INCOMPLETE = [
    {"path": "packages/base-1.0-h0_0.tar.bz2", "unreadable": [CUT]},
    {"path": "packages/lfs-1-cp311-cp311-linux_x86_64.whl", "unreadable": [POINTER]},
]
CORRECTIONS["index packages --db new"] = {
    ".incomplete": (INCOMPLETE, "a Git LFS pointer in place of a module was passed over in silence")
}
# By command: two findings that have changed places, and why.
SWAPS = {"explain posts/several.txt": (3, 4, DROPPED)}


def differences(released, now, path=""):
    """The released fields that are gone or have another value. New fields are welcome."""
    if isinstance(released, dict) and isinstance(now, dict):
        for name, value in released.items():
            yield from differences(value, now.get(name, "(gone)"), f"{path}.{name}")
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for position, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{path}[{position}]")
    elif path == ".seconds" and isinstance(now, float):
        return
    elif (type(released), released) != (type(now), now):
        yield path, now


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "release")


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: " ".join(record["command"]))
def test_a_command_gives_every_released_field(record, frozen):
    command = [BUILD / "symdb", "--db", "index", *record["command"], "--json"]
    variables = {"PIP_NO_INDEX": "1"}
    result = subprocess.run(command, cwd=frozen, env=variables, capture_output=True, text=True)
    assert result.returncode == record["status"], result.stderr
    reply = json.loads(result.stdout.replace(str(frozen), FROZEN_IN))
    if swap := SWAPS.get(" ".join(record["command"])):
        findings, (first, second, _reason) = reply["findings"], swap
        findings[first], findings[second] = findings[second], findings[first]
    corrections = CORRECTIONS.get(" ".join(record["command"]), {})
    expected = {path: value for path, (value, _reason) in corrections.items()}
    assert dict(differences(record["reply"], reply)) == expected


def test_the_snapshot_holds_all_that_the_index_does(frozen, symdb):
    symdb.run("merge", frozen / "all.symdb")
    assert symdb.everything() == Symdb(frozen / "index").everything()


def test_the_index_can_be_written_to_and_loses_nothing(frozen):
    symdb = Symdb(frozen / "index")
    before = symdb.everything()
    assert symdb.index(*frozen.glob("packages/lfs-*"))["indexed"] == 1
    symdb.run("verify")
    symdb.run("remove", "lfs")
    assert symdb.everything() == before


def test_a_changed_or_missing_field_is_noticed():
    released = {"a": [{"b": 1, "c": True}], "d": None}
    now = {"a": [{"b": 2, "c": 1, "new": 3}]}
    assert dict(differences(released, now)) == {".a[0].b": 2, ".a[0].c": 1, ".d": "(gone)"}


def test_format_1_is_read_as_it_is_and_its_next_commit_is_format_2(frozen):
    def binary():
        return symdb.json("show", "app")["artifacts"][0]["binaries"][0]

    symdb = Symdb(frozen / "index")
    assert symdb.json("stats")["format"] == 1
    assert (binary()["numpy_abi"], binary()["need_kinds"]) == ("unknown", None)
    symdb.index(*frozen.glob("packages/lfs-*"))
    assert (symdb.json("stats")["format"], binary()["numpy_abi"]) == (2, "unknown")
    assert symdb.index(*frozen.glob("packages/app-*"))["indexed"] == 1
    assert (binary()["numpy_abi"], binary()["need_kinds"]) == ("none", ["plain"])
    symdb.run("verify")
