"""Sync many packages on a Dask cluster: `symdb-cluster OUTPUT -- SYNC-ARGUMENTS`.

The listing of `symdb sync --dry-run` is cut into shards of about the same size. A worker runs
symdb on a shard in a temporary folder and returns a snapshot's bytes, and snapshots are merged as a
tree. So the workers need symdb on their PATH and no shared file system, and Dask can repeat any
task whose worker was lost.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

try:
    from distributed import Client, Future
except ImportError as error:
    raise ImportError("symdb.cluster needs Dask: pip install distributed") from error

__all__ = ["Outcome", "sync"]

FAN_IN = 8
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


@dataclass
class Outcome:
    """A snapshot, and the files that are not in it, each with its cause."""

    snapshot: bytes
    failed: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Shard:
    ecosystem: str
    requirements: list[str]
    size: int = 0


def run(program: str, index: Path, *arguments: str | Path) -> Any:
    command = [program, "--db", str(index), "--json", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(f"symdb {arguments[0]}: {result.stderr.strip()}")
    return json.loads(result.stdout)


def plan(files: Sequence[dict[str, Any]], shard_bytes: int) -> list[Shard]:
    """Keeps a package's versions together, since they share most of their symbols."""
    sizes: dict[tuple[str, str], int] = {}
    for file in sorted(
        files, key=lambda file: (file["ecosystem"], file["package"], file["version"])
    ):
        pin = f"{file['package']}==={file['version']}"
        if file["ecosystem"] == "conda":
            pin = f"{file['package']} {file['version']} {file['build']}"
        key = (file["ecosystem"], pin)
        sizes[key] = sizes.get(key, 0) + (file["size"] or UNLISTED_BYTES)
    shards: list[Shard] = []
    for (ecosystem, pin), size in sizes.items():
        if not shards or shards[-1].ecosystem != ecosystem or shards[-1].size + size > shard_bytes:
            shards.append(Shard(ecosystem, []))
        shards[-1].requirements.append(pin)
        shards[-1].size += size
    return shards


def kept_flags(arguments: Sequence[str], files: Sequence[dict[str, Any]]) -> list[str]:
    """Addresses that came from the settings here are passed on as the listing names them.

    If it hides a part of one, as it does a token, the workers go by their own settings instead.
    """
    words = [
        part
        for word in arguments
        for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    pairs = [
        (flag, value) for flag, value in zip(words, words[1:], strict=False) if flag in KEPT_FLAGS
    ]
    for ecosystem, own in (("wheel", SOURCE_FLAGS[:2]), ("conda", SOURCE_FLAGS[2:])):
        sources = {file["source"] for file in files if file["ecosystem"] == ecosystem}
        if any(flag in own for flag, _ in pairs) or any("***" in source for source in sources):
            continue
        for source in sorted(sources):
            address = source.removeprefix("find-links+")
            pairs.append((own[0] if address == source else own[1], address))
    return [word for pair in pairs for word in pair]


def exported(program: str, folder: Path, failed: list[dict[str, str]]) -> Outcome:
    run(program, folder / "index", "export", folder / "out")
    return Outcome((folder / "out").read_bytes(), failed)


def sync_shard(shard: Shard, flags: list[str], program: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        folder = Path(name)
        (folder / "pins").write_text("\n".join(shard.requirements))
        own = ["-q", "--ecosystem", shard.ecosystem, "-r", str(folder / "pins")]
        return exported(
            program, folder, run(program, folder / "index", "sync", *own, *flags)["failed"]
        )


def merge(parts: list[Outcome], program: str) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        paths = [Path(name, str(number)) for number in range(len(parts))]
        for path, part in zip(paths, parts, strict=True):
            path.write_bytes(part.snapshot)
        run(program, Path(name, "index"), "merge", *paths)
        return exported(program, Path(name), [one for part in parts for one in part.failed])


def sync(
    client: Client,
    arguments: Sequence[str],
    *,
    shard_bytes: int = 4 * 10**9,
    program: str = "symdb",
) -> Outcome:
    """Take what `symdb sync ARGUMENTS` would take into an empty index."""
    with tempfile.TemporaryDirectory(prefix="symdb-") as name:
        listing = run(program, Path(name), "sync", "--dry-run", *arguments)
    if not listing["files"]:
        raise RuntimeError(f"nothing is listed: {listing['failed']}")
    flags = kept_flags(arguments, listing["files"])
    submit: Any = client.submit
    level: list[Future[Outcome]] = [
        submit(sync_shard, shard, flags, program, retries=2)
        for shard in plan(listing["files"], shard_bytes)
    ]
    while len(level) > 1:
        level = [
            submit(merge, level[at : at + FAN_IN], program, retries=2)
            for at in range(0, len(level), FAN_IN)
        ]
    outcome: Outcome = level[0].result()
    outcome.failed += listing["failed"]
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="symdb-cluster",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("output", type=Path, help="the snapshot to write, for `symdb merge`")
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
            outcome = sync(client, options.arguments, shard_bytes=options.shard_mb * 10**6)
        options.output.write_bytes(outcome.snapshot)
    except (OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for failure in outcome.failed:
        print(f"error: {failure['path']!a}: {failure['cause']!a}", file=sys.stderr)
    print(f"Wrote {options.output}.")
    return 1 if outcome.failed else 0


if __name__ == "__main__":
    sys.exit(main())
