"""Sync many packages on a Dask cluster: `symdb-cluster OUTPUT -- SYNC-ARGUMENTS`.

The listing of `symdb sync --dry-run` is cut into shards of about the same size. A worker runs
symdb on a shard in a temporary folder and returns a snapshot's bytes, which are merged as they
come. So the workers need symdb on their PATH and no shared file system, and Dask can repeat any
task whose worker was lost.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

try:
    from distributed import Client, as_completed
except ImportError as error:
    raise ImportError("symdb.cluster needs Dask: pip install distributed") from error

__all__ = ["Outcome", "fill", "sync"]

MOST_FILES = 2000  # In one shard.
SHARDS_AHEAD = 2  # For each thread of the cluster. It bounds the snapshots that wait in memory.
UNLISTED_BYTES = 20 * 10**6  # A guess, for an index that gives no sizes.
# The shards name their own files, so of the arguments only these go to the workers.
SOURCE_FLAGS = ("--index-url", "--find-links", "--channel", "-c")
KEPT_FLAGS = (
    *SOURCE_FLAGS,
    "--os",
    "--arch",
    "--python",
    "--connections",
    "--retries",
    "--timeout",
)
KEPT_SWITCHES = ("--whole", "--one-python")


@dataclass
class Outcome:
    """A snapshot, and the files that are not in it, each with its cause."""

    snapshot: bytes
    failed: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Shard:
    ecosystem: str
    hashes: dict[str, list[str]] = field(default_factory=dict)  # Of the files of each pin.
    size: int = 0
    files: int = 0

    def takes(self, file: dict[str, Any], most_bytes: int) -> bool:
        """The files of one version stay together, since they share most of their symbols."""
        has_room = self.size + size_of(file) <= most_bytes and self.files < MOST_FILES
        return file["ecosystem"] == self.ecosystem and (has_room or pin_of(file) in self.hashes)

    def add(self, file: dict[str, Any]) -> None:
        self.hashes.setdefault(pin_of(file), []).append(file["sha256"])
        self.size += size_of(file)
        self.files += 1

    def requirements(self) -> str:
        lines = []
        for pin, hashes in self.hashes.items():
            exact = self.ecosystem == "wheel" and all(hashes)
            lines.append(pin + "".join(f" --hash=sha256:{one}" for one in hashes if exact))
        return "\n".join(lines)


def size_of(file: dict[str, Any]) -> int:
    return int(file["size"] or UNLISTED_BYTES)


def pin_of(file: dict[str, Any]) -> str:
    if file["ecosystem"] == "conda":
        return f"{file['package']} {file['version']} {file['build']}"
    return f"{file['package']}==={file['version']}"


def run(program: str, index: Path, *arguments: str | Path) -> Any:
    command = [program, "--db", str(index), "--json", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"symdb {arguments[0]}: {result.stderr.strip()}")
    return json.loads(result.stdout)


def plan(files: Sequence[dict[str, Any]], shard_bytes: int) -> list[Shard]:
    """Keeps the listing's order, which has the newest releases first, package by package."""
    shards: list[Shard] = []
    for file in files:
        if not shards or not shards[-1].takes(file, shard_bytes):
            shards.append(Shard(file["ecosystem"]))
        shards[-1].add(file)
    return shards


def option_pairs(arguments: Sequence[str]) -> list[tuple[str, str]]:
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    return [(words[at], words[at + 1]) for at in range(len(words) - 1)]


def kept_flags(arguments: Sequence[str], files: Sequence[dict[str, Any]]) -> list[str]:
    """Addresses that came from the settings here are passed on as the listing names them.

    If it hides a part of one, as it does a token, the workers go by their own settings instead.
    """
    pairs = [(flag, value) for flag, value in option_pairs(arguments) if flag in KEPT_FLAGS]
    for ecosystem, own in (("wheel", SOURCE_FLAGS[:2]), ("conda", SOURCE_FLAGS[2:])):
        sources = {file["source"] for file in files if file["ecosystem"] == ecosystem}
        if any(flag in own for flag, _ in pairs) or any("***" in source for source in sources):
            continue
        for source in sorted(sources):
            address = source.removeprefix("find-links+")
            pairs.append((own[0] if address == source else own[1], address))
    switches = [word for word in arguments if word in KEPT_SWITCHES]
    return [word for pair in pairs for word in pair] + switches


def exported(program: str, folder: Path, failed: list[dict[str, str]]) -> Outcome:
    run(program, folder / "index", "export", folder / "out")
    return Outcome((folder / "out").read_bytes(), failed)


def sync_shard(shard: Shard, flags: list[str], program: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        folder = Path(name)
        (folder / "pins").write_text(shard.requirements())
        own = ["-q", "--ecosystem", shard.ecosystem, "-r", str(folder / "pins")]
        return exported(
            program, folder, run(program, folder / "index", "sync", *own, *flags)["failed"]
        )


def merge(parts: Sequence[Outcome], index: Path, program: str) -> None:
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        paths = [Path(name, str(number)) for number in range(len(parts))]
        for path, part in zip(paths, parts, strict=True):
            path.write_bytes(part.snapshot)
        run(program, index, "merge", *paths)


def planned_tasks(
    arguments: Sequence[str], index: Path, shard_bytes: int, program: str
) -> tuple[list[Shard], list[str], list[dict[str, str]]]:
    """The shards, the workers' flags, and the listings that failed."""
    listing = run(program, index, "sync", "--dry-run", *arguments)
    if not listing["files"] and not listing["already_indexed"]:
        raise RuntimeError(f"nothing is listed: {listing['failed']}")
    flags = kept_flags(arguments, listing["files"])
    return plan(listing["files"], shard_bytes), flags, listing["failed"]


def fill(
    client: Client,
    index: Path,
    arguments: Sequence[str],
    *,
    shard_bytes: int = 4 * 10**9,
    program: str = "symdb",
) -> list[dict[str, str]]:
    """Add what `symdb sync ARGUMENTS` would add to the index. Returns the files that failed."""
    start = time.monotonic()
    shards, flags, failed = planned_tasks(arguments, index, shard_bytes, program)
    deadline = start + 3600 * float(dict(option_pairs(arguments)).get("--max-hours", "inf"))
    dask: Any = client
    queue: Any = as_completed
    running = queue()
    shards.reverse()

    def submit_more() -> None:
        most = SHARDS_AHEAD * max(1, sum(dask.nthreads().values()))
        while shards and running.count() < most and time.monotonic() < deadline:
            running.add(dask.submit(sync_shard, shards.pop(), flags, program, retries=2))

    submit_more()
    while running.count():
        parts: list[Outcome] = dask.gather(running.next_batch())
        submit_more()
        merge(parts, index, program)
        failed += [one for part in parts for one in part.failed]
    if shards:
        left = sum(shard.files for shard in shards)
        print(f"The time is up. Left for the next run: {left:,} files.", file=sys.stderr)
    return failed


def sync(
    client: Client,
    arguments: Sequence[str],
    *,
    shard_bytes: int = 4 * 10**9,
    program: str = "symdb",
) -> Outcome:
    """Take what `symdb sync ARGUMENTS` would take into an empty index."""
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        index = Path(name, "index")
        failed = fill(client, index, arguments, shard_bytes=shard_bytes, program=program)
        return exported(program, Path(name), failed)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="symdb-cluster",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("output", type=Path, help="the snapshot to write, for `symdb merge`")
    parser.add_argument(
        "--index", action="store_true", help="OUTPUT is an index's folder, which gets what it lacks"
    )
    parser.add_argument(
        "--scheduler", help="the address of a running one (default: a local cluster)"
    )
    parser.add_argument("--workers", type=int, default=2, help="of a local cluster (default 2)")
    parser.add_argument("--shard-mb", type=int, default=4000, help="to download in one task")
    parser.add_argument("arguments", nargs="+", help="for `symdb sync`, after --")
    options = parser.parse_args()
    if not os.access(options.output.parent, os.W_OK):
        parser.error(f"cannot write in {options.output.parent}")
    local = {"n_workers": options.workers, "threads_per_worker": 1, "dashboard_address": None}
    connect: Any = Client
    try:
        with connect(options.scheduler) if options.scheduler else connect(**local) as client:
            size = options.shard_mb * 10**6
            if options.index:
                failed = fill(client, options.output, options.arguments, shard_bytes=size)
            else:
                outcome = sync(client, options.arguments, shard_bytes=size)
                options.output.write_bytes(outcome.snapshot)
                failed = outcome.failed
    except (OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for failure in failed:
        print(f"error: {failure['path']!a}: {failure['cause']!a}", file=sys.stderr)
    print(f"Wrote {options.output}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
