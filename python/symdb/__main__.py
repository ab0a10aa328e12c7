"""`python -m symdb` is the program symdb, for this interpreter's environment."""

import os
import sys

from ._errors import Error
from ._session import program

try:
    path = str(program())
    os.execve(path, [path, *sys.argv[1:]], {**os.environ, "SYMDB_ENV": sys.executable})
except (Error, OSError) as error:
    print(f"symdb: {error}", file=sys.stderr)
    sys.exit(2)
