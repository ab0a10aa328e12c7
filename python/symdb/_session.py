"""Calls to the program symdb, which runs as a child process. api/session/wire.h has the format.

So no compiled code is loaded into this interpreter, whose libraries may be the broken ones.
"""

from __future__ import annotations

import contextlib
import os
import struct
import subprocess
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ._channel import Channel
from ._errors import Error

if TYPE_CHECKING:
    Pairs = list[tuple[str, bytes]]
    """Options with their values. An operand has an empty name."""

NUMBER = struct.Struct("=I")


def program() -> Path:
    """An installer puts it into the prefix that this package is under."""
    place = "libexec/symdb/symdb.exe" if sys.platform == "win32" else "bin/symdb"
    for folder in Path(__file__).absolute().parents:
        if (folder / place).is_file():
            return folder / place
    raise Error("io", f"no folder above {__file__} has {place}: install symdb again")


def _end(channel: Channel, child: subprocess.Popen[bytes], owner: int) -> None:
    # A copy that fork has made must leave its parent's session alone.
    if os.getpid() == owner:
        channel.hang_up()
        child.wait()
    else:
        child.returncode = 0
    channel.close()


class Session:
    """One child process, for one thread at a time. It ends with this object."""

    def __init__(
        self, folder: str | None = None, variables: Mapping[str, str] | None = None
    ) -> None:
        path = program()
        self._channel = Channel()
        try:
            child = self._channel.start([str(path), "--session"], folder, variables)
        except OSError as error:
            self._channel.close()
            raise Error("io", f"cannot start {path}: {error}") from error
        self.owner = os.getpid()
        self.close = weakref.finalize(self, _end, self._channel, child, self.owner)

    def call(self, name: str, pairs: Pairs) -> bytes:
        fields = [name.encode(), *(part for key, value in pairs for part in (key.encode(), value))]
        try:
            outcome, content = self._exchange(fields)
        except (EOFError, OSError) as error:
            self.close()
            raise Error("io", "the program symdb ended without an answer") from error
        except BaseException:  # Such as Ctrl-C. The reply would be taken for the next call's.
            self.close()
            raise
        if outcome != b"ok":
            raise Error(outcome.decode(), content.decode(errors="backslashreplace"))
        return content

    def _exchange(self, fields: list[bytes]) -> Iterable[bytes]:
        framed = b"".join(NUMBER.pack(len(field)) + field for field in fields)
        self._channel.send(NUMBER.pack(len(fields)) + framed)
        return [self._read(self._read_number()) for _ in range(self._read_number())]

    def _read(self, size: int) -> bytes:
        content = self._channel.incoming.read(size)
        if len(content) < size:
            raise EOFError
        return content

    def _read_number(self) -> int:
        return int(NUMBER.unpack(self._read(NUMBER.size))[0])


def call_once(name: str, pairs: Pairs) -> bytes:
    with contextlib.closing(Session()) as session:
        return session.call(name, pairs)


class OpenIndex:
    """As many sessions on one index as there are threads that ask at once."""

    def __init__(self, pairs: Pairs) -> None:
        # Later sessions must choose the same index, whatever has changed meanwhile.
        self._pairs = pairs
        self._folder = os.getcwd()
        self._variables = dict(os.environ)
        self._idle = [self._open()]

    def _open(self) -> Session:
        session = Session(self._folder if os.path.isdir(self._folder) else None, self._variables)
        session.call("open", self._pairs)
        return session

    def _take(self) -> Session:
        with contextlib.suppress(IndexError):
            while True:
                session = self._idle.pop()
                if session.owner == os.getpid() and session.close.alive:
                    return session
        return self._open()

    @contextlib.contextmanager
    def session(self) -> Iterator[Session]:
        session = self._take()
        try:
            yield session
        finally:
            self._idle.append(session)
