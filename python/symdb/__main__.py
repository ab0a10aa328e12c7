"""`python -m symdb` is the program symdb, for this interpreter's environment."""

import os
import signal
import subprocess
import sys

from ._errors import Error
from ._session import program

try:
    path = str(program())
    command, variables = [path, *sys.argv[1:]], {**os.environ, "SYMDB_ENV": sys.executable}
    if sys.platform == "win32":  # There no program can take the place of another.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command, env=variables))
    os.execve(path, command, variables)
except (Error, OSError) as error:
    print(f"symdb: {error}", file=sys.stderr)
    sys.exit(2)
