"""The connection to a child process: a socket on Linux, and two pipes on Windows.

`start` passes the other end to the child, and names it as the command's last word.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
from collections.abc import Mapping

if sys.platform == "win32":
    import msvcrt

    class Channel:
        def __init__(self) -> None:
            self._their_input, outgoing = os.pipe()
            incoming, self._their_output = os.pipe()
            self.incoming = os.fdopen(incoming, "rb")
            self._outgoing = os.fdopen(outgoing, "wb")

        def start(
            self, command: list[str], folder: str | None, variables: Mapping[str, str] | None
        ) -> subprocess.Popen[bytes]:
            theirs = [self._their_input, self._their_output]
            handles = [msvcrt.get_osfhandle(descriptor) for descriptor in theirs]
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            try:
                return subprocess.Popen(
                    [*command, ",".join(map(str, handles))],
                    startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                    creationflags=subprocess.CREATE_NO_WINDOW,
                    cwd=folder,
                    env=variables,
                )
            finally:
                for descriptor in theirs:
                    os.close(descriptor)

        def send(self, content: bytes) -> None:
            self._outgoing.write(content)
            self._outgoing.flush()

        def hang_up(self) -> None:
            with contextlib.suppress(OSError):
                self._outgoing.close()

        def close(self) -> None:
            self.hang_up()
            self.incoming.close()

else:
    import socket

    class Channel:
        def __init__(self) -> None:
            self._own, self._theirs = socket.socketpair()
            self._own.settimeout(None)
            self.incoming = self._own.makefile("rb")

        def start(
            self, command: list[str], folder: str | None, variables: Mapping[str, str] | None
        ) -> subprocess.Popen[bytes]:
            with self._theirs:
                number = self._theirs.fileno()
                return subprocess.Popen(
                    [*command, str(number)], pass_fds=[number], cwd=folder, env=variables
                )

        def send(self, content: bytes) -> None:
            self._own.sendall(content, socket.MSG_NOSIGNAL)

        def hang_up(self) -> None:
            with contextlib.suppress(OSError):
                self._own.shutdown(socket.SHUT_RDWR)

        def close(self) -> None:
            self.incoming.close()
            self._own.close()
