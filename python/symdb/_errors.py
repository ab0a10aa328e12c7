class Error(Exception):
    """A call could not run. Finding nothing is no error."""

    __module__ = "symdb"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        """One of usage, no-index, not-an-index, busy, limit, damaged and io."""

    def __str__(self) -> str:
        return str(self.args[1])
