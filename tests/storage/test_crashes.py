"""kill -9 at random moments of each writer, with a reader running. SYMDB_KILLS says how often."""

import json
import os
import random
import shutil
import subprocess
import threading
import time

from builders import exporting, wheel
from faulty_server import faulty
from harness import FIXTURES, Symdb

GROUPS, VERSIONS = 6, 4

KILLS = int(os.environ.get("SYMDB_KILLS", "30"))


class Killer:
    """Runs commands, and kills most of them at moments that are spread over a whole run."""

    def __init__(self):
        self.kills = 0
        self.chance = random.Random(1)
        self.longest = {}

    def killed(self, kind, command, **options):
        longest = self.longest.get(kind, 0.05)
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
        ) as victim:
            time.sleep(self.chance.uniform(0, longest))
            victim.kill()
        assert victim.returncode in (0, -9)
        killed = victim.returncode == -9
        self.kills += killed
        self.longest[kind] = longest * (1.05 if killed else 0.85)
        return killed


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
    killer, chance = Killer(), random.Random(1)
    try:
        while killer.kills < KILLS:
            before, name = state(), f"p{chance.randrange(GROUPS)}"
            command = "remove" if name in before else chance.choice(["index", "merge"])
            operand = {
                "remove": name,
                "index": tmp_path / name,
                "merge": tmp_path / f"{name}.symdb",
            }[command]
            killed = killer.killed(command, [*symdb.command, command, operand])
            after = state()
            was, now = before.pop(name, set()), after.pop(name, set())
            assert after == before
            done = set() if command == "remove" else whole
            assert now == done or (killed and (now == was or command == "index"))
            symdb.run("verify")
    finally:
        stop.set()
        reader.join()
    assert len(seen) > killer.kills and all(
        "kept" in packages_in(json.loads(reply)) for reply in seen
    )


def release_of_p(symdb, folder, version):
    symdb.index(
        wheel(folder, "p", str(version), {"a.so": exporting("all", *(f"f{n}" for n in range(300)))})
    )
    return [str(number) for number in range(1, version + 1)]


def test_no_kill_of_publish_leaves_a_site_that_cannot_be_asked(
    symdb, folder, tmp_path, own_settings
):
    site, killer = tmp_path / "site", Killer()
    published = current = release_of_p(symdb, folder, 1)
    symdb.run("publish", site)
    with faulty(site) as server:
        while killer.kills < KILLS:
            if published == current:
                current = release_of_p(symdb, folder, len(current) + 1)
            killed = killer.killed("publish", [*symdb.command, "publish", site])
            shutil.rmtree(tmp_path / "cache", ignore_errors=True)
            seen = Symdb(server.url).versions("all", "--limit", "0")
            assert seen == current or (killed and seen == published)
            published = seen
        symdb.run("publish", site)
        Symdb(server.url).run("verify")


def test_no_kill_of_a_reader_spoils_its_cache(symdb, folder, tmp_path, own_settings):
    versions = [release_of_p(symdb, folder, version) for version in range(1, 9)][-1]
    symdb.run("publish", tmp_path / "site")
    killer = Killer()
    with faulty(tmp_path / "site") as server:
        reader = Symdb(server.url)
        while killer.kills < KILLS:
            shutil.rmtree(tmp_path / "cache", ignore_errors=True)
            killer.killed("ask", [*reader.command, "who-exports", "all"])
            assert reader.versions("all") == versions


def test_no_kill_of_the_first_commit_to_a_released_index_loses_anything(folder, tmp_path):
    package = wheel(folder, "new", "1", {"a.so": exporting("fresh")})
    released, killer = Symdb(FIXTURES / "0.1.0/index"), Killer()
    before = released.listing("symbols", "core")
    while killer.kills < KILLS:
        shutil.rmtree(tmp_path / "db", ignore_errors=True)
        symdb = Symdb(shutil.copytree(FIXTURES / "0.1.0/index", tmp_path / "db"))
        killer.killed("index", [*symdb.command, "index", package])
        symdb.run("verify")
        symdb.index(package)
        assert symdb.versions("fresh") == ["1"] and symdb.json("stats")["format"] == 3
        assert (
            json.loads(symdb.listing("symbols", "core"))["matches"] == json.loads(before)["matches"]
        )
