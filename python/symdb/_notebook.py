"""`%symdb`, in IPython and Jupyter: `symdb fix` for the import that has failed last."""

from __future__ import annotations

import ast
import contextlib
import linecache
import os
import shlex
import subprocess
import sys
import traceback
from types import FrameType

from ._session import program

QUESTION_END = " [y/N] "


def _import_at(frame: FrameType, line: int) -> ast.Import | ast.ImportFrom | None:
    """The import statement that the frame was running, if it can stand alone."""
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    with contextlib.suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                continue
            is_relative = isinstance(node, ast.ImportFrom) and node.level > 0
            if not is_relative and node.lineno <= line <= (node.end_lineno or node.lineno):
                return node
    return None


def _operands_of(statement: ast.Import | ast.ImportFrom) -> list[str]:
    names = [alias.name for alias in statement.names]
    if isinstance(statement, ast.Import):
        return names
    return ["--", "python", "-c", f"from {statement.module} import {', '.join(names)}"]


def _test_for(error: BaseException) -> list[str]:
    """The operands of `fix` for the last import in the user's own code.

    An earlier one may be of a file that only this kernel's sys.path leads to.
    """
    test: list[str] = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if "-packages" not in frame.f_code.co_filename:
            statement = _import_at(frame, line)
            test = _operands_of(statement) if statement else test
        elif frame.f_code.co_name == "<module>":
            return test or [frame.f_globals["__name__"]]
    return test


def _answer(question: str) -> str:
    try:
        return input(question)
    except (EOFError, NotImplementedError):  # The notebook is run with nobody at it.
        print(question + "no")
        return "no"


def _run(arguments: list[str], text: str | None = None) -> int:
    """Shows the program's output as it comes, and passes its questions on."""
    variables = {**os.environ, "SYMDB_ENV": sys.executable, "SYMDB_RELAYED": "1"}
    with subprocess.Popen(
        [str(program()), *arguments],
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        assert child.stdin and child.stdout
        if text is not None:
            print(child.communicate(text)[0], end="")
            return child.returncode
        try:
            line = ""
            while letter := child.stdout.read(1):
                line += letter
                if line.endswith(QUESTION_END):
                    print(_answer(line), file=child.stdin, flush=True)
                    line = ""
                elif letter == "\n":
                    print(line, end="", flush=True)
                    line = ""
        except KeyboardInterrupt:
            # The child has the signal too, and a second one would cut its clean-up off.
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.communicate(timeout=5)
            child.terminate()
            child.wait()
            raise
    return child.returncode


def _installed() -> set[str]:
    """It changes with any package."""
    folders = [os.path.join(sys.prefix, "conda-meta"), *sys.path[1:]]
    return {
        f"{entry.name} {entry.inode()}"
        for folder in filter(os.path.isdir, folders)
        for entry in os.scandir(folder)
        if entry.name.endswith((".dist-info", ".json"))
    }


def symdb(line: str) -> None:
    """Find out why the last import has failed, and offer the cure.

    It takes what `symdb fix` takes: `%symdb --yes`, `%symdb --undo`, `%symdb pandas`.
    """
    words = shlex.split(line.replace("\\", "/") if sys.platform == "win32" else line)
    error = getattr(sys, "last_value", None)
    # The value of an option is a number, which no module's name is.
    names_test = "--" in words or any(word[:1].isalpha() or word[:1] == "_" for word in words)
    test = [] if names_test or "--undo" in words or error is None else _test_for(error)
    before = _installed()
    status = _run(["fix", *words, *test])
    if _installed() != before:
        print("Restart the kernel, since it still has the old packages in its memory.")
    elif status == 0 and test and error is not None:
        print("It fails only in this kernel. Restart it, and import this before anything else.")
        lines = traceback.format_exception(type(error), error, error.__traceback__)
        if isinstance(error, (ImportError, OSError)):
            _run(["explain", "--env", sys.executable], "".join(lines))
