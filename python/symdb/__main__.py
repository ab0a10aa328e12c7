"""`python -m symdb` is the program symdb, for this interpreter's environment."""

import os
import sys

from ._launch import launch

launch({**os.environ, "SYMDB_ENV": sys.executable})
