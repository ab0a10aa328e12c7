"""kill -9 at random moments of each writer, with a reader running. SYMDB_KILLS says how often."""

import json
import os
import random
import subprocess
import threading
import time

from builders import exporting, wheel
from conftest import Symdb

GROUPS, VERSIONS = 6, 4


def packages_in(reply):
    """Which versions of which packages export the symbol that all have, twice each."""
    found = {}
    for match in reply["matches"]:
        found.setdefault(match["package"], []).append(match["version"])
    assert all(versions.count(one) == 2 for versions in found.values() for one in versions)
    return {name: set(versions) for name, versions in found.items()}


def test_no_kill_loses_a_published_package_or_shows_half_of_one(symdb, tmp_path):
    for group in range(GROUPS):
        names = [f"g{group}_{n}" for n in range(150)]
        for version in range(VERSIONS):
            files = {"a.so": exporting("all", *names[version:]), "b.so": exporting("all")}
            wheel(tmp_path / f"p{group}", f"p{group}", str(version), files)
        source = Symdb(tmp_path / f"source{group}")
        source.index(tmp_path / f"p{group}")
        source.run("export", tmp_path / f"p{group}.symdb")
    whole = {str(version) for version in range(VERSIONS)}
    symdb.index(wheel(tmp_path, "kept", "1", {"a.so": exporting("all"), "b.so": exporting("all")}))

    def state():
        return packages_in(symdb.json("who-exports", "all", "--limit", "0"))

    stop, seen = threading.Event(), []

    def read():
        while not stop.is_set():
            seen.append(
                subprocess.run(
                    [*symdb.command, "who-exports", "all", "--json"], capture_output=True
                ).stdout
            )

    reader = threading.Thread(target=read)
    reader.start()
    chance, kills, longest = random.Random(1), 0, dict.fromkeys(("index", "merge", "remove"), 0.05)
    try:
        while kills < int(os.environ.get("SYMDB_KILLS", "30")):
            before, name = state(), f"p{chance.randrange(GROUPS)}"
            command = "remove" if name in before else chance.choice(["index", "merge"])
            operand = {
                "remove": name,
                "index": tmp_path / name,
                "merge": tmp_path / f"{name}.symdb",
            }[command]
            with subprocess.Popen(
                [*symdb.command, command, operand],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as writer:
                time.sleep(chance.uniform(0, longest[command]))
                writer.kill()
            assert writer.returncode in (0, -9)
            killed = writer.returncode == -9
            kills += killed
            longest[command] *= (
                1.05 if killed else 0.85
            )  # Keeps the moments spread over a whole run.
            after = state()
            was, now = before.pop(name, set()), after.pop(name, set())
            assert after == before
            done = set() if command == "remove" else whole
            assert now == done or (killed and (now == was or command == "index"))
            symdb.run("verify")
    finally:
        stop.set()
        reader.join()
    assert len(seen) > kills and all("kept" in packages_in(json.loads(reply)) for reply in seen)
