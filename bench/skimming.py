#!/usr/bin/env python3
"""Compare skimmed reads of real wheels with whole ones, and measure what skimming saves."""

import argparse
import csv
import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import servers
from field_cases import Workshop, chosen_cases
from measure import Command, Table, for_each_file, once, warm
from ratios import BUILD

CUDA_WHEEL = "torch-2.4.0-cp311-cp311-manylinux1_x86_64.whl"
BROKEN_CASE = "torch.text-0.18-torch-2.4"


def fresh_index(folder: Path) -> Command:
    shutil.rmtree(folder, ignore_errors=True)
    return [BUILD / "symdb", "--db", folder]


def ask(symdb: Command, *words: str | Path) -> Any:
    return json.loads(
        subprocess.run([*symdb, *words, "--json"], stdout=subprocess.PIPE, check=False).stdout
    )


def records(symdb: Command, work: Path) -> dict[str, Any]:
    """For each wheel, its link facts and the hashes of its symbol tables."""
    found = {}
    for artifact in ask(symdb, "list", "--limit", "0")["artifacts"]:
        (shown,) = ask(symdb, "show", artifact["sha256"])["artifacts"]
        for binary in shown["binaries"]:
            binary |= {"numpy_abi": None, "numpy_floor": None}  # A skim may leave them unknown.
        found[artifact["sha256"]] = [shown[key] for key in ("binaries", "unreadable", "skipped")]
    once([*symdb, "dump", work / "dump"])
    with gzip.open(work / "dump/binaries.csv.gz", "rt") as table:
        for row in csv.DictReader(table):
            found[row["sha256"]].append(row)
    return found


def sync(symdb: Command, wheels: list[Path], work: Path) -> tuple[float, int]:
    """The megabytes that the server sent, and the requests."""
    shutil.rmtree(work / "served", ignore_errors=True)
    servers.write_simple_index(work / "served", wheels)
    with servers.nginx(work / "served", work, "off") as url:
        reply = ask(symdb, "sync", "--all", "-q", "--index-url", f"{url}/simple")
    assert reply["indexed"] == len(wheels), reply
    return reply["received_bytes"] / 1e6, reply["requests"]


def megabytes(files: list[Path]) -> float:
    return sum(file.stat().st_size for file in files) / 1e6


def compare(table: Table, name: str, wheels: list[Path], work: Path, share: float) -> None:
    whole, skimmed, synced = (fresh_index(work / how) for how in ("whole", "skimmed", "synced"))
    once([*whole, "index", "-q", *wheels])
    once([*skimmed, "index", "-q", "--skim", *wheels])
    received, requests = sync(synced, wheels, work)
    expected = records(whole, work)
    for how, symdb in (("index --skim", skimmed), ("sync", synced)):
        got = records(symdb, work)
        table.share(
            f"{name}: `{how}` records what a whole read does",
            [got.get(key) == value for key, value in expected.items()],
            1,
        )
    table.ratio(
        f"{name}: bytes that `sync` takes, in {requests:,} requests",
        received,
        megabytes(wheels),
        share,
        "MB",
    )


def time_indexing(table: Table, wheels: list[Path], work: Path) -> None:
    warm(wheels)
    rounds = []
    for _ in range(3):  # They take turns, and the round with the median ratio counts.
        skim, whole = (
            once([*fresh_index(work / "timed"), "index", "-q", *flags, *wheels]).seconds
            for flags in (["--skim"], [])
        )
        rounds.append((skim, whole, for_each_file(["unzip", "-tq"], wheels)))
    for position, name, limit in ((0, "index --skim", 0.25), (1, "index", 0.4)):
        ours, peer = sorted(
            ((one[position], one[2]) for one in rounds), key=lambda pair: pair[0] / pair[1]
        )[1]
        table.ratio(f"`{name}`, to `unzip -tq`", ours, peer, limit, "s")


def measure_fetch(table: Table, wheels: list[Path], field: Path, work: Path) -> None:
    (case,) = chosen_cases([BROKEN_CASE])
    prefix = Workshop(field).install(case)
    shutil.rmtree(work / "served", ignore_errors=True)
    servers.write_simple_index(work / "served", wheels)
    (work / "access.log").unlink(missing_ok=True)
    with servers.nginx(work / "served", work) as url:
        reply = ask(
            fresh_index(work / "fetched"),
            "doctor",
            prefix,
            "--fetch",
            "-q",
            "--index-url",
            f"{url}/simple",
        )
    # No fix can install it, since the corpus lacks the NVIDIA wheels that it requires.
    assert "torch (wheel) 2.3.1" in " ".join(reply["findings"][0]["evidence"]), reply
    sent = sum(
        int(line.split('"')[2].split()[1])
        for line in (work / "access.log").read_text().splitlines()
    )
    table.at_most("`doctor --fetch` for torchtext 0.18 on torch 2.4", sent / 1e6, 200, "MB")


def measure_listing(table: Table, work: Path) -> None:
    channel = work / "large-channel"
    (channel / "linux-64").mkdir(parents=True, exist_ok=True)
    with (channel / "linux-64/repodata.json").open("w") as out:
        out.write('{"packages.conda": {')
        for number in range(1_000_000):
            name, version = f"package{number // 50}", f"1.{number % 50}"
            record = {
                "name": name,
                "version": version,
                "build": "0",
                "build_number": 0,
                "subdir": "linux-64",
                "size": 10**6,
                "sha256": f"{number:064x}",
                "depends": ["libgcc-ng >=12", "libstdcxx-ng >=12", "python >=3.11,<3.12.0a0"],
            }
            out.write(f'{"," if number else ""}"{name}-{version}-0.conda": {json.dumps(record)}')
        out.write("}}")
    with servers.nginx(work, work, "off") as url:
        usage = once(
            [
                *fresh_index(work / "listed"),
                "sync",
                "--all",
                "--dry-run",
                "-q",
                "-c",
                f"{url}/large-channel",
            ]
        )
    shutil.rmtree(channel)
    table.at_most(
        "peak memory of `sync --all --dry-run` of 1,000,000 conda records", usage.peak_mb, 500, "MB"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the DEST of fetch_corpus.py")
    parser.add_argument("field", type=Path, help="the FOLDER of field.py")
    parser.add_argument("--work", type=Path, default=BUILD / "bench-work/skimming")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    wheels, later = (
        sorted(arguments.corpus.resolve().glob(f"{name}/*.whl")) for name in ("wheels", "later")
    )
    table = Table()
    compare(table, "the corpus", wheels, work, 0.3)
    compare(table, "the later wheels", later, work, 1)
    cuda = [wheel for wheel in wheels if wheel.name == CUDA_WHEEL]
    received, requests = sync(fresh_index(work / "synced"), cuda, work)
    table.ratio(
        f"bytes of a CUDA torch wheel, in {requests} requests", received, megabytes(cuda), 0.1, "MB"
    )
    measure_fetch(table, wheels, arguments.field.resolve(), work)
    measure_listing(table, work)
    time_indexing(table, wheels, work)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
