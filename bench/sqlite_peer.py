"""The SQLite database that `who-exports` is compared with: the same symbols, normalised."""

import json
import sqlite3
import subprocess
import time
from pathlib import Path
from typing import Any

from measure import Command

SCHEMA = """
create table names(id integer primary key, name text unique);
create table files(id integer primary key, package text, path text);
create table sym(name integer, file integer, type text, primary key(name, file, type))
  without rowid;
"""


def query(symbol: str) -> str:
    return (
        "select package, path, type from names join sym on sym.name = names.id "
        f"join files on files.id = sym.file where names.name = '{symbol}'"
    )


def batch_seconds(path: Path, names: list[str]) -> float:
    """One prepared query for each name's exporters, in one transaction, through Python's module."""
    database = sqlite3.connect(path)
    prepared = query("").removesuffix("''") + "? and type != 'U'"
    start = time.perf_counter()
    database.execute("begin")
    for name in names:
        database.execute(prepared, (name,)).fetchall()
    return time.perf_counter() - start


def build(symdb: Command, path: Path) -> None:
    def ask(*command: str) -> Any:
        asked = subprocess.run([*symdb, *command, "--json", "--limit", "0"], capture_output=True)
        return json.loads(asked.stdout)

    names: dict[str, int] = {}
    files: dict[tuple[str, str], int] = {}
    rows = set()
    for artifact in ask("list")["artifacts"]:
        for side in ([], ["--imports"]):
            for match in ask("symbols", artifact["sha256"], *side)["matches"]:
                name = names.setdefault(match["name"], len(names))
                file = files.setdefault((match["artifact"], match["path"]), len(files))
                rows.add((name, file, "U" if side else match["type"][0]))
    draft = path.with_suffix(".tmp")
    draft.unlink(missing_ok=True)
    database = sqlite3.connect(draft)
    database.executescript(SCHEMA)
    database.executemany("insert into names values(?, ?)", enumerate(names))
    database.executemany("insert into files values(?, ?, ?)", ((i, *f) for f, i in files.items()))
    database.executemany("insert into sym values(?, ?, ?)", sorted(rows))
    database.commit()
    database.close()
    draft.rename(path)
