"""What a release stored still opens, and the codes and data that it gave still have their values.

tests/release/freeze.py wrote the fixtures with each released program. Never write them again: name
a deliberate change in CORRECTIONS instead.
"""

import json
import re
import shutil
import subprocess

import pytest

from harness import BUILD, FIXTURES, Symdb

RELEASES = ["0.1.0", "0.2.0"]
RECORDS = [
    (release, json.loads(line))
    for release in RELEASES
    for line in (FIXTURES / release / "replies.jsonl").read_text().splitlines()
]
FROZEN_IN = "/srv/symdb"

# These hold English. They must still be there, and may say it in other words.
SENTENCES = re.compile(
    r".*\.(summary|headline|tested|evidence|details|warnings|conflicts|problems"
    r"|errors\[\d+\]\.repairs|error\.message|(failed|unreadable)\[\d+\]\.cause)"
)
# These depend on the day, or on how well a library compresses.
MEASUREMENTS = re.compile(
    r"\.seconds|\.origin\.(age_days|stale)|\.(written_)?(bytes|files)|\.origin\.date"
)

# By release, command, and the path of a field in its reply: the value that it has now, and why.
ABSENT = "a requirement that is not installed, and is named like the missing library, is the fix"
INSTALL_ABSENT = {
    ".findings[4].fixes[0].command": ("/opt/env/bin/python3 -m pip install absent", ABSENT),
    ".findings[4].fixes[0].package": ("absent", ABSENT),
}
NONE_WORKS = "with no build that works, nothing proves that the variant is to blame"
CUT = {"path": "lib/libcut.so", "cause": "the program header table lies past the end of the file"}
POINTER = {
    "path": "lfs/ext.cpython-311-x86_64-linux-gnu.so",
    "cause": "it is a Git LFS pointer",
}
INCOMPLETE = [
    {"path": "packages/base-1.0-h0_0.tar.bz2", "unreadable": [CUT]},
    {"path": "packages/lfs-1-cp311-cp311-linux_x86_64.whl", "unreadable": [POINTER]},
]
UNJUDGED = {
    "exit status": (2, "a package passed, though one version of its dependency was not judged")
}
WITH_BASELINE = (
    "check packages/loose-1-cp311-cp311-manylinux2014_x86_64.whl --baseline baseline.txt"
)
CORRECTIONS = {
    f"0.1.0 {WITH_BASELINE}": UNJUDGED,
    f"0.2.0 {WITH_BASELINE}": UNJUDGED,
    "0.1.0 doctor report.gz": INSTALL_ABSENT,
    "0.1.0 doctor report.gz -v --db none": INSTALL_ABSENT,
    "0.1.0 check packages/loose-1-cp311-cp311-manylinux2014_x86_64.whl": {
        ".findings[0].confidence": ("likely", NONE_WORKS)
    },
    "0.2.0 check unindexed.txt --python 3.11 --arch x86_64 --glibc 2.28": {
        "exit status": (2, "a lock passed, though one of its packages was not looked at")
    },
    "0.1.0 index packages --db new": {
        ".incomplete": (INCOMPLETE, "a Git LFS pointer in place of a module drew no word")
    },
}
# The errors of a text that have other findings now. A name that dyld seeks in one library is no
# missing link, and Windows' "module could not be found" is a missing library.
REJUDGED = {"explain posts/several.txt": {3: ["provider-too-new"], 4: ["missing-library"]}}


def differences(released, now, path=""):
    """The released fields that are gone or have another value. New fields are welcome."""
    is_free = SENTENCES.fullmatch(path) or (
        MEASUREMENTS.fullmatch(path) and not isinstance(released, list)
    )
    if is_free and type(released) is type(now) and now != "(gone)":
        return
    if isinstance(released, dict) and isinstance(now, dict):
        for name, value in released.items():
            yield from differences(value, now.get(name, "(gone)"), f"{path}.{name}")
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for position, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{path}[{position}]")
    elif (type(released), released) != (type(now), now):
        yield path, now


def thawed(release, tmp_path):
    return shutil.copytree(FIXTURES / release, tmp_path / "release")


def name_of(release, record):
    return " ".join([release, *record["command"]])


@pytest.mark.parametrize(("release", "record"), RECORDS, ids=[name_of(*one) for one in RECORDS])
def test_a_command_gives_every_released_field(release, record, tmp_path):
    frozen = thawed(release, tmp_path)
    verb, *words = (word.replace(FROZEN_IN, str(frozen)) for word in record["command"])
    index = [] if "--db" in words else ["--db", "index"]
    result = subprocess.run(
        [BUILD / "symdb", *index, verb, "--json", *words],
        cwd=frozen,
        env={"PIP_NO_INDEX": "1"},
        capture_output=True,
        text=True,
    )
    name = name_of(release, record)
    reply = json.loads(result.stdout.replace(str(frozen), FROZEN_IN))
    for error, causes in REJUDGED.get(" ".join(record["command"]), {}).items():
        assert [one["cause"] for one in reply["findings"] if one["error"] == error] == causes
        for both in (reply, record["reply"]):
            both["findings"] = [one for one in both["findings"] if one["error"] != error]
    changed = dict(differences(record["reply"], reply))
    changed |= differences(record["status"], result.returncode, "exit status")
    assert changed == {path: value for path, (value, _reason) in CORRECTIONS.get(name, {}).items()}


@pytest.mark.parametrize("release", RELEASES)
def test_the_snapshot_holds_all_that_the_index_does(release, tmp_path, symdb):
    frozen = thawed(release, tmp_path)
    symdb.run("merge", frozen / "all.symdb")
    assert symdb.everything() == Symdb(frozen / "index").everything()


def test_the_published_index_holds_all_that_the_index_does(tmp_path, own_settings, monkeypatch):
    frozen = thawed("0.2.0", tmp_path)
    monkeypatch.setenv("SYMDB_PUBLIC_KEY", str(frozen / "minisign.pub"))
    assert Symdb(f"file://{frozen}/site").everything() == Symdb(frozen / "index").everything()


@pytest.mark.parametrize("release", RELEASES)
def test_the_index_can_be_written_to_and_loses_nothing(release, tmp_path):
    frozen = thawed(release, tmp_path)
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


def test_a_sentence_may_be_reworded_and_may_not_go():
    released = {"cause": "a", "summary": "One.", "evidence": ["Two."], "headline": "Three."}
    now = {"cause": "b", "summary": "Other.", "evidence": ["More", "lines."]}
    assert dict(differences(released, now)) == {".cause": "b", ".headline": "(gone)"}


def test_format_1_is_read_as_it_is_and_its_next_commit_is_format_3(tmp_path):
    def binary():
        return symdb.json("show", "app")["artifacts"][0]["binaries"][0]

    frozen = thawed("0.1.0", tmp_path)
    symdb = Symdb(frozen / "index")
    assert symdb.json("stats")["format"] == 1
    assert binary()["numpy_abi"] == "unknown"
    symdb.index(*frozen.glob("packages/lfs-*"))
    assert (symdb.json("stats")["format"], binary()["numpy_abi"]) == (3, "unknown")
    assert symdb.index(*frozen.glob("packages/app-*"))["indexed"] == 1
    assert (binary()["numpy_abi"], binary()["need_kinds"]) == ("none", ["plain"])
    symdb.run("verify")
