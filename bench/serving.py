#!/usr/bin/env python3
"""Load `symdb serve` with wrk: beside nginx with the same reply, and while the index grows."""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import round_trip
from measure import CORES, Table
from ratios import BUILD, HIT
from servers import free_port, nginx, started

ROUTE = "/api/v1/who-exports?symbol="
SLOW_ROUTES = [
    "/api/v1/search?regex=1&pattern=(a|b).*x.y{}",
    "/api/v1/explain?text=undefined+symbol:+copied_open+{}",
    "/api/v1/compat?consumer=many-builds&provider=many-builds&limit={}",
]
SPREAD = """
local names = {}
for line in io.lines("%s") do names[#names + 1] = line end
request = function() return wrk.format(nil, "%s" .. names[math.random(#names)]) end
"""


def wrk(url: str, seconds: int, *flags: str | Path) -> tuple[float, int]:
    """Requests a second, and how many failed."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", *map(str, flags), url]
    text = subprocess.check_output(command, text=True)
    failures = [line for line in text.splitlines() if re.search("Non-2xx|Socket errors", line)]
    errors = sum(int(number) for line in failures for number in re.findall(r" (\d+)\b(?!x)", line))
    return float(re.findall(r"Requests/sec:\s+(\S+)", text)[0]), errors


def resident_mb(port: int, field: str = "VmRSS") -> float:
    pid = subprocess.check_output(["pgrep", "-f", f"serve --port {port}"], text=True).split()[0]
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1e3


def churn(
    symdb: list[str], url: str, scratch: Path, stop: threading.Event, counts: dict[str, int]
) -> None:
    """Publishes generations, and after each checks what must and must not have changed."""
    expected = json.load(urllib.request.urlopen(url + ROUTE + HIT))
    while not stop.is_set():
        counts["generations"] += 1
        version = counts["generations"]
        with zipfile.ZipFile(path := scratch / f"churn-{version}-py3-none-any.whl", "w") as out:
            out.writestr("churn.dist-info/METADATA", f"Name: churn\nVersion: {version}\n")
            out.writestr("churn.dist-info/WHEEL", "Tag: py3-none-any\n")
        subprocess.run([*symdb, "index", "-q", path], check=True, capture_output=True)
        reply = json.load(urllib.request.urlopen(url + ROUTE + HIT))
        fresh = reply["searched"]["artifacts"] == expected["searched"]["artifacts"] + version
        counts["wrong"] += not fresh or any(
            reply[key] != expected[key] for key in ("matches", "absent")
        )
        stop.wait(0.1)


def under_pressure(table: Table, shaped: Path) -> None:
    """Cheap questions beside twelve clients with slow ones, and beside 600 that stall."""
    port = free_port()
    with (
        started([BUILD / "symdb", "--db", shaped, "serve", "--port", port], port) as url,
        contextlib.ExitStack() as stack,
    ):
        numbers = itertools.count()

        def seconds_of(route: str) -> float:
            start = time.perf_counter()
            with contextlib.suppress(urllib.error.HTTPError):
                urllib.request.urlopen(url + route.format(next(numbers))).read()
            return time.perf_counter() - start

        def slowest_cheap_ms() -> float:
            return 1000 * max(seconds_of(ROUTE + "malloc{}") for _ in range(200))

        with ThreadPoolExecutor(12) as pool:
            slow = pool.map(seconds_of, SLOW_ROUTES * 24)
            table.at_most(
                "the slowest of 200 lookups, beside 12 clients with slow questions",
                slowest_cheap_ms(),
                200,
                "ms",
            )
            table.at_most(
                "the slowest of those questions, with a limit of 2 s", max(slow), 2.5, "s"
            )
        for _ in range(600):
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(b"GET /")
        table.at_most(
            "the slowest of 200 lookups, beside 600 stalled clients", slowest_cheap_ms(), 200, "ms"
        )
        table.at_most("peak memory", resident_mb(port, "VmHWM"), 500, "MB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="of the conda corpus; a copy is used")
    parser.add_argument("shaped", type=Path, help="the index that scale.py leaves under that name")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    table = Table()
    under_pressure(table, parser.parse_args().shaped)
    with tempfile.TemporaryDirectory() as name:
        scratch, port = Path(name), free_port()
        shutil.copytree(parser.parse_args().index, scratch / "index")
        symdb = [str(BUILD / "symdb"), "--db", str(scratch / "index")]
        names = [symbol["name"] for symbol in round_trip.all_names(symdb)]
        (scratch / "names").write_text("\n".join(random.Random(1).sample(names, 100_000)))
        (scratch / "spread.lua").write_text(SPREAD % (scratch / "names", ROUTE))
        with (
            started([*symdb, "serve", "--port", port], port) as url,
            nginx(scratch, scratch, "off") as peer,
        ):
            (scratch / "reply").write_bytes(urllib.request.urlopen(url + ROUTE + HIT).read())
            theirs, ours = wrk(f"{peer}/reply", 5)[0], wrk(url + ROUTE + HIT, 5)[0]
            figure = f"{ours / theirs:.2f} x ({ours:,.0f} / {theirs:,.0f} a second)"
            table.row("one exact lookup, repeated, to nginx", figure, "0.25 x", ours >= theirs / 4)
            spread = wrk(url, 5, "-s", scratch / "spread.lua")[0]
            table.row(
                "100,000 different ones, with their relatives", f"{spread:,.0f} a second", "", True
            )

            stop, counts = threading.Event(), {"generations": 0, "wrong": 0}
            writer = threading.Thread(target=churn, args=(symdb, url, scratch, stop, counts))
            writer.start()
            memory = []
            for _ in range(4):
                counts["wrong"] += wrk(url, 5, "-s", scratch / "spread.lua")[1]
                memory.append(resident_mb(port))
            stop.set()
            writer.join()
            title = f"errors and wrong answers over {counts['generations']} generations"
            table.row(title, str(counts["wrong"]), "0", counts["wrong"] == 0)
            figures = ", ".join(f"{mb:.0f}" for mb in memory) + " MB"
            table.row("memory meanwhile, every 5 s", figures, "flat", memory[-1] < 1.2 * memory[0])
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
