"""Which Python and conda package versions export a native symbol.

Each call returns the JSON of the command of the same name, as a dict, and releases the GIL while it
works. `db` is an index's folder, its address or "@builtin"; the default is the command's. Further
keywords are the command's options, with `_` for `-`: `fetch=True`, `index_url=[...]`.
"""

import json
import os
from collections.abc import Iterable
from typing import Any, Unpack, cast

from . import _core, types

__all__ = ["Error", "Index", "check", "doctor", "explain", "index", "sync", "types"]

_Path = str | os.PathLike[str]


class Error(Exception):
    """A call could not run. Finding nothing is no error."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        """One of usage, no-index, not-an-index, busy, limit, damaged and io."""

    def __str__(self) -> str:
        return str(self.args[1])


def _pairs(**options: object) -> list[tuple[str, bytes]]:
    pairs = []
    for name, given in options.items():
        single = isinstance(given, str | bytes) or not isinstance(given, Iterable)
        for value in [given] if single else cast(Iterable[object], given):
            if value is None or value is False:
                continue
            text = value if isinstance(value, bytes | os.PathLike) else str(value)
            pairs.append((name.replace("_", "-"), os.fsencode(text)))
    return pairs


class Index:
    """An open index. Threads may share it, and each call sees the newest commit."""

    def __init__(self, db: _Path | None = None, *, public_key: _Path | None = None) -> None:
        self._index = _core.Index(_pairs(db=db or None, public_key=public_key))

    def ask(self, command: str, **arguments: object) -> dict[str, Any]:
        """Any lookup, listing or comparison: `ask("diff", old="a==1", new="a==2")`."""
        return cast(dict[str, Any], json.loads(self._index.ask(command, _pairs(**arguments))))

    def who_exports(self, symbol: str, **filters: Unpack[types.PagedFilters]) -> types.Lookup:
        return cast(types.Lookup, self.ask("who-exports", symbol=symbol, **filters))

    def who_imports(self, symbol: str, **filters: Unpack[types.PagedFilters]) -> types.Lookup:
        return cast(types.Lookup, self.ask("who-imports", symbol=symbol, **filters))

    def history(self, symbol: str, **filters: Unpack[types.Filters]) -> types.History:
        return cast(types.History, self.ask("history", symbol=symbol, **filters))


def index(
    paths: _Path | Iterable[_Path], *, db: _Path | None = None, jobs: int = 0, skim: bool = False
) -> types.Indexed:
    """Add package files, or folders of them."""
    return cast(
        types.Indexed, json.loads(_core.index(_pairs(path=paths, db=db, jobs=jobs, skim=skim)))
    )


def sync(
    requirement: str | Iterable[str] = (),
    /,
    *,
    db: _Path | None = None,
    **options: Unpack[types.SyncOptions],
) -> types.Synced:
    """Add the packages that meet some requirements, straight from an index or a channel."""
    reply = _core.sync(_pairs(requirement=requirement, db=db, **options))
    return cast(types.Synced, json.loads(reply))


def doctor(
    env: _Path | None = None,
    *,
    db: _Path | None = None,
    load: _Path | Iterable[_Path] = (),
    imports: str | Iterable[str] = (),
    root: _Path | None = None,
    **options: Unpack[types.FetchOptions],
) -> types.Diagnosis:
    """Examine an environment; by default the active one. `imports` is `--import`."""
    reply = _core.doctor(
        _pairs(env=env, db=db, load=load, root=root, **options) + _pairs(**{"import": imports})
    )
    return cast(types.Diagnosis, json.loads(reply))


def explain(
    text: str | bytes,
    *,
    db: _Path | None = None,
    env: _Path | None = None,
    root: _Path | None = None,
    **options: Unpack[types.FetchOptions],
) -> types.Diagnosis:
    """Find the causes of the errors in a text. Without `env`, no path in the text is opened."""
    if isinstance(text, str):
        text = text.encode(errors="replace")
    reply = _core.explain(_pairs(text=text, db=db, env=env, root=root, **options))
    return cast(types.Diagnosis, json.loads(reply))


def check(
    package_file: _Path, *, db: _Path | None = None, **options: Unpack[types.CheckOptions]
) -> types.Checked:
    """Find out if a lock file's packages will import, or what a package cannot load with."""
    reply = _core.check(_pairs(package_file=os.fspath(package_file), db=db, **options))
    return cast(types.Checked, json.loads(reply))
