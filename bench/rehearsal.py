#!/usr/bin/env python3
"""Rehearse a whole registry: index a synthetic one with Dask, lose a worker, publish, and ask.

Then a few projects change, and the next night's requests are counted. Exits with 1 if a target is
missed. The registry is deleted at the end, and the index stays in FOLDER/index.
It needs PYTHONPATH=build/python.
"""

import argparse
import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil
from distributed import Client, LocalCluster
from symdb import cluster

from measure import Table
from servers import nginx
from synthetic_registry import (
    Project,
    plan_projects,
    read_models,
    write_project,
    write_registry,
    write_root,
)

SYMDB = Path(__file__).parents[1] / "build/symdb"
WORKERS = 4
CHANGED_SHARE = 0.005


def ask(db: object, *words: object) -> Any:
    command = [str(word) for word in (SYMDB, "--db", db, "--json", *words)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)


class Watch(threading.Thread):
    """Notes each process's peak memory, and how many artifacts the index has over time."""

    def __init__(self, index: Path) -> None:
        super().__init__(daemon=True)
        self.index = index
        self.peaks: dict[str, float] = {}  # In MB, by what the process does.
        self.counts = [(time.monotonic(), 0)]
        self.is_over = threading.Event()

    def run(self) -> None:
        head = b""
        while not self.is_over.wait(0.2):
            for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
                with contextlib.suppress(psutil.Error, OSError, IndexError):
                    self.note_memory(process)
            with contextlib.suppress(OSError):
                if head != (head := (self.index / "symdb.head").read_bytes()):
                    self.counts.append((time.monotonic(), ask(self.index, "stats")["artifacts"]))

    def note_memory(self, process: psutil.Process) -> None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) / 1000
        commands = {"--dry-run", "sync", "merge", "export", "publish"} & set(process.cmdline())
        job = min(commands, default=process.name())
        self.peaks[job] = max(self.peaks.get(job, 0), peak)

    def time_of(self, artifacts: float) -> float:
        for at in range(1, len(self.counts)):
            (start, before), (end, after) = self.counts[at - 1], self.counts[at]
            if after >= artifacts and after > before:
                return start + (end - start) * (artifacts - before) / (after - before)
        raise ValueError(f"the index never had {artifacts} artifacts")

    def tenths(self, total: int) -> tuple[float, float]:
        """Wheels a second in the first tenth of `total`, from the first merge on, and the last."""
        start = next(count for _, count in self.counts if count > 0)
        first = self.time_of(start + total / 10) - self.time_of(start)
        last = self.time_of(total) - self.time_of(total * 0.9)
        return total / 10 / first, total / 10 / last


def kill_a_worker(local: Any, client: Any, watch: Watch, after: int, killed: list[str]) -> None:
    """With the symdb that it runs, as when a machine is lost."""
    while not killed and not watch.is_over.wait(0.05):
        busy = [] if watch.counts[-1][1] < after else client.processing().items()
        for nanny in local.workers.values():
            if not killed and dict(busy).get(nanny.worker_address):
                worker = psutil.Process(nanny.pid)
                for process in [worker, *worker.children(recursive=True)]:
                    with contextlib.suppress(psutil.Error):
                        process.kill()
                killed.append(nanny.worker_address)


def count_missing(index: Path, projects: list[Project]) -> int:
    hashes = {file["hashes"]["sha256"] for project in projects for file in project.files}
    after: list[str] = []
    while True:
        page = ask(index, "list", "--limit", 20_000, *after)
        hashes -= {artifact["sha256"] for artifact in page["artifacts"]}
        if not page["next"]:
            return len(hashes)
        after = ["--after", page["next"]]


def is_answered(db: str, project: Project, rng: random.Random) -> bool:
    version = rng.randint(1, project.versions)
    matches = ask(db, "who-exports", project.marker(version))["matches"]
    expected = [f"{project.name}-{version}-{tag}.whl" for tag in project.tags]
    return sorted(match["artifact"] for match in matches) == sorted(expected)


def first_round(projects: list[Project]) -> int:
    """The wheels that are taken first: one of each project's newest, for each machine."""
    return sum(len({tag.split("-")[2] for tag in project.tags}) for project in projects)


def report_first_night(table: Table, watch: Watch, projects: list[Project], seconds: float) -> None:
    wheels = sum(len(project.files) for project in projects)
    stats = ask(watch.index, "stats")
    exports = sum(project.exports for project in projects)
    table.at_most("wheels lost", count_missing(watch.index, projects), 0, "")
    table.row("exports kept", f"{stats['exports']:,}", f"{exports:,}", stats["exports"] == exports)
    for name, total in (("all", wheels), ("the newest releases", first_round(projects))):
        first, last = watch.tenths(total)
        figure = f"{last / first:.2f} x ({last:.0f} / {first:.0f} wheels a second)"
        table.row(f"the last tenth of {name}, to the first", figure, "0.7 x", last >= 0.7 * first)
    figure = f"{seconds:.0f} s; {stats['names']:,} names in {stats['bytes'] / 1e6:.0f} MB"
    table.row(f"{wheels:,} wheels of {stats['packed_bytes'] / 1e9:.1f} GB", figure, "", True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one; the full size needs 6 GB")
    parser.add_argument("--projects", type=int, default=20_000)
    parser.add_argument("--wheels", type=int, default=200_000)
    options = parser.parse_args()
    folder = options.folder.resolve()
    root, index, log = folder / "root", folder / "index", folder / "access.log"
    root.mkdir(parents=True)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    rng = random.Random(1)
    models = read_models(SYMDB)
    projects = write_registry(
        root, plan_projects(options.projects, options.wheels, len(models), rng), models
    )

    table = Table()
    watch = Watch(index)
    watch.start()
    dask: Any = LocalCluster
    connect: Any = Client
    workers = {"n_workers": WORKERS, "threads_per_worker": 1, "dashboard_address": None}
    with (
        nginx(root, folder) as url,
        dask(host="127.0.0.1", **workers) as local,
        connect(local) as client,
    ):
        arguments = ["--all", "--index-url", f"{url}/simple"]
        killed: list[str] = []
        killing = (local, client, watch, options.wheels // 3, killed)
        threading.Thread(target=kill_a_worker, args=killing, daemon=True).start()
        start = time.monotonic()
        failed = cluster.fill(client, index, arguments, program=str(SYMDB))
        seconds = time.monotonic() - start
        published = ask(index, "publish", root / "site")
        table.row("workers killed", str(len(killed)), "1", len(killed) == 1 and not failed)
        report_first_night(table, watch, projects, seconds)
        asked = [is_answered(f"{url}/site", one, rng) for one in rng.choices(projects, k=200)]
        table.share("right answers from the published index", asked, 1)

        changed = rng.sample(projects, max(1, int(len(projects) * CHANGED_SHARE)))
        for project in changed:
            project.versions += 1
            write_project(root, project, models[project.model])
        write_root(root, projects)
        log.write_text("")
        start = time.monotonic()
        cluster.fill(client, index, arguments, program=str(SYMDB))
        seconds = time.monotonic() - start
        requests = log.read_text().count("\n")
        allowed = 2 * sum(1 + len(project.tags) for project in changed) + 100
        table.at_most(f"the next night ({seconds:.0f} s)", requests, allowed, "requests")
        table.at_most("wheels lost then", count_missing(index, projects), 0, "")
        again = ask(index, "publish", root / "site")
        figure = (
            f"{published['written_bytes'] / 1e6:.0f} MB, then {again['written_bytes'] / 1e6:.1f} MB"
        )
        table.row("published", figure, "", True)
    watch.is_over.set()
    for job, peak in sorted(watch.peaks.items()):
        table.at_most(f"peak memory: {job}", peak, 2000, "MB")
    shutil.rmtree(root)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
