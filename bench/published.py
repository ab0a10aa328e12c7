#!/usr/bin/env python3
"""Count what questions to a published index cost, and what publishing again writes.

Exits 1 if a figure misses its target.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

from field_cases import Workshop, read_families
from measure import Table
from ratios import BUILD, HIT, MISS

LATENCY = 0.1  # Far longer than symdb thinks, so that requests that are sent together overlap.
QUESTIONS = (HIT, MISS, "_ZN6snappy11RawCompressEPKcmPcPm", "sqlite3_deserialize")


class Request(NamedTuple):
    start: float
    end: float
    size: int


class Cost(NamedTuple):
    requests: int
    in_a_row: int
    megabytes: float


@contextlib.contextmanager
def slow_server(site: Path, seen: list[Request]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def log_message(self, *arguments: Any, **options: Any) -> None:
            pass

        def do_GET(self) -> None:
            start, body = time.monotonic(), (site / self.path.lstrip("/")).read_bytes()
            time.sleep(LATENCY)
            seen.append(Request(start, time.monotonic(), len(body)))
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def longest_chain(requests: list[Request]) -> int:
    """The most requests of which each began after the one before had ended."""
    count, free = 0, 0.0
    for request in sorted(requests, key=lambda one: one.end):
        if request.start >= free:
            count, free = count + 1, request.end
    return count


def ask(index: str | Path, *words: str | Path, cache: str = "") -> Any:
    command = [BUILD / "symdb", "--db", index, "--json", *words]
    variables = os.environ | {"XDG_CACHE_HOME": cache}
    result = subprocess.run(command, env=variables, stdout=subprocess.PIPE)
    if result.returncode > 1:
        raise subprocess.CalledProcessError(result.returncode, command)
    return json.loads(result.stdout)


def cold_and_warm(index: Path, site: Path, *words: str | Path) -> list[Cost]:
    costs = []
    seen: list[Request] = []
    with slow_server(site, seen) as url, tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            seen.clear()
            if ask(url, *words, cache=cache) != ask(index, *words):
                raise AssertionError(f"the published index answers {words} differently")
            costs.append(Cost(len(seen), longest_chain(seen), sum(r.size for r in seen) / 1e6))
    return costs


def lookups(table: Table, index: Path, site: Path) -> None:
    stats = ask(index, "stats")
    size = f"{stats['bytes'] / 1e6:,.0f} MB in {stats['sorted_runs']} runs"
    table.row(f"**{index.name}**", size, "", True)
    for symbol in QUESTIONS:
        cold, warm = cold_and_warm(index, site, "who-exports", symbol)
        figure = f"{cold.in_a_row} in a row of {cold.requests} requests, {cold.megabytes:.2f} MB"
        met = cold.in_a_row <= 12 and cold.megabytes <= 1.5
        table.row(f"`who-exports {symbol}`", figure, "12, 1.5 MB", met)
        table.at_most("the same with a warm cache", warm.requests, 1, "requests")


def doctor(table: Table, index: Path, site: Path, field: Path) -> None:
    cases = [case for family in read_families() for case in family.cases]
    (case,) = (case for case in cases if (case.family, case.name) == ("conda-torch", "mkl-2024.1"))
    cold, warm = cold_and_warm(index, site, "doctor", Workshop(field).install(case))
    figure = f"{cold.requests} requests, {cold.in_a_row} in a row, {cold.megabytes:.1f} MB"
    met = cold.requests <= 60 and cold.megabytes <= 10
    table.row("`doctor` on torch with mkl 2024.1", figure, "60, 10 MB", met)
    table.at_most("the same with a warm cache", warm.requests, 1, "requests")


def growth(table: Table, index: Path, site: Path) -> None:
    """Each step adds 1% more symbols, from builds of the built-in index drawn at random."""

    def occurrences() -> int:
        stats = ask(index, "stats")
        return int(stats["exports"] + stats["imports"])

    builds = ask("@builtin", "list", "--limit", "0")["artifacts"]
    random.Random(1).shuffle(builds)
    shares = []
    for step in range(30):
        wanted = occurrences() // 100
        snapshots: list[Path] = []
        while wanted > 0:
            sha256 = builds.pop()["sha256"]
            binaries = ask("@builtin", "show", sha256)["artifacts"][0]["binaries"]
            count = sum(binary["exports"] + binary["imports"] for binary in binaries)
            if count <= wanted + occurrences() // 500:
                snapshots.append(site.parent / f"{step}-{len(snapshots)}.symdb")
                ask("@builtin", "export", snapshots[-1], "--package", sha256)
                wanted -= count
        ask(index, "merge", *snapshots)
        reply = ask(index, "publish", site, "--prune", "0")
        shares.append(100 * reply["written_bytes"] / reply["bytes"])
    table.at_most("`publish` after 1% of growth, median of 30", statistics.median(shares), 5, "%")
    table.row("their mean", f"{statistics.mean(shares):.1f} %", "", True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="of the corpus")
    parser.add_argument("--large", type=Path, help="the index that scale.py leaves")
    parser.add_argument("--field", type=Path, help="the folder of field.py, for doctor")
    parser.add_argument("--no-growth", action="store_true")
    arguments = parser.parse_args()
    table = Table()
    with tempfile.TemporaryDirectory(dir=arguments.index.parent) as scratch:
        site = Path(scratch, "site")
        ask(arguments.index, "publish", site)
        lookups(table, arguments.index, site)
        if arguments.field:
            doctor(table, arguments.index, site, arguments.field.resolve())
        if not arguments.no_growth:
            growth(table, shutil.copytree(arguments.index, Path(scratch, "growing")), site)
        if arguments.large:
            ask(arguments.large, "publish", Path(scratch, "large"))
            lookups(table, arguments.large, Path(scratch, "large"))
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
