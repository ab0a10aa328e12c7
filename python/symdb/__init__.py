"""Which Python and conda package versions export a native symbol.

Each call returns the JSON of the command of the same name, as a dict. A child process does the
work, so other threads run meanwhile. `db` is an index's folder, its address or "@builtin"; the
default is the command's. Further keywords are the command's options, with `_` for `-`:
`fetch=True`, `index_url=[...]`.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from . import types
from ._errors import Error
from ._session import OpenIndex, call_once

__all__ = ["Error", "Index", "check", "doctor", "explain", "index", "pick", "sync", "types"]

if TYPE_CHECKING:
    from typing import Unpack

    from ._session import Pairs

    _Path = str | os.PathLike[str]


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext symdb`, which adds `%symdb`."""
    from . import _notebook

    shell.register_magic_function(_notebook.symdb, magic_kind="line")


def _pairs(**options: object) -> Pairs:
    pairs = []
    for name, given in options.items():
        single = isinstance(given, (str, bytes)) or not isinstance(given, Iterable)
        for value in [given] if single else cast("Iterable[object]", given):
            if value is None or value is False:
                continue
            text = value if isinstance(value, (bytes, os.PathLike)) else str(value)
            pairs.append((name.replace("_", "-"), os.fsencode(text)))
    return pairs


def _operands(given: object) -> Pairs:
    return _pairs(**{"": given})


class Index:
    """An open index. Threads may share it, and each call sees the newest commit."""

    def __init__(self, db: _Path | None = None, *, public_key: _Path | None = None) -> None:
        self._index = OpenIndex(_operands(db or "") + _pairs(public_key=public_key))

    def ask(self, command: str, **arguments: object) -> dict[str, Any]:
        """Any lookup, listing or comparison: `ask("diff", old="a==1", new="a==2")`."""
        with self._index.session() as session:
            reply = session.call("ask", _operands(command) + _pairs(**arguments))
        return cast("dict[str, Any]", json.loads(reply))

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
    reply = call_once("index", _operands(paths) + _pairs(db=db, jobs=jobs, skim=skim))
    return cast(types.Indexed, json.loads(reply))


def sync(
    requirement: str | Iterable[str] = (),
    /,
    *,
    db: _Path | None = None,
    **options: Unpack[types.SyncOptions],
) -> types.Synced:
    """Add the packages that meet some requirements, straight from an index or a channel."""
    reply = call_once("sync", _operands(requirement) + _pairs(db=db, **options))
    return cast(types.Synced, json.loads(reply))


def doctor(
    env: _Path | None = None,
    *,
    db: _Path | None = None,
    load: _Path | Iterable[_Path] = (),
    imports: str | Iterable[str] = (),
    root: _Path | None = None,
    image: _Path | None = None,
    **options: Unpack[types.FetchOptions],
) -> types.Diagnosis:
    """Examine an environment. `imports` is `--import`.

    The default is the one that is active in the shell. Give `sys.executable` for the caller's own.
    It has passed only if the reply has no findings and no "error".
    """
    reply = call_once(
        "doctor",
        _pairs(env=env, db=db, load=load, root=root, image=image, **options)
        + _pairs(**{"import": imports}),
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
    reply = call_once("explain", _operands(text) + _pairs(db=db, env=env, root=root, **options))
    return cast(types.Diagnosis, json.loads(reply))


def check(
    package_file: _Path, *, db: _Path | None = None, **options: Unpack[types.CheckOptions]
) -> types.Checked:
    """Find out if a lock file's packages will import, or what a package cannot load with.

    It has passed only if the reply has no findings and no "error".
    """
    reply = call_once("check", _operands(package_file) + _pairs(db=db, **options))
    return cast(types.Checked, json.loads(reply))


def pick(
    requirement: str | Iterable[str] = (),
    /,
    *,
    db: _Path | None = None,
    **options: Unpack[types.PickOptions],
) -> types.Picked:
    """Choose the newest versions that load together. `file` is `-r`.

    The pins hold only if the reply has no "conflict", no findings and no "error".
    """
    reply = call_once("pick", _operands(requirement) + _pairs(db=db, **options))
    return cast(types.Picked, json.loads(reply))
