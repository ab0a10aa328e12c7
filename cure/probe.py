"""Runs in the user's own Python, from 3.6 on, as sitecustomize. It notes what a traceback lacks.

Each line of the file $SYMDB_PROBE is a word, a tab and a text:

    imported   a module of import_each that worked
    related    the file of something that the failing line names
    loaded     the file of a top-level module, in the order of their imports
    hidden     the user's own file, which has taken the place of a module
    library    a name that ctypes.util.find_library did not find
    variable   one that is set, and that a package has read

It imports nothing that a starting Python has not, until the end, and does not change what happens.
"""

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType
    from typing import Any

FOLDER = os.path.dirname(__file__)


def note(word: str, text: object) -> None:
    if not isinstance(text, str) or "\n" in text:
        return
    try:
        with open(os.environ["SYMDB_PROBE"], "ab") as file:
            file.write(os.fsencode(f"{word}\t{text}\n"))
    except (KeyError, OSError):
        pass


def file_of_module(module: object) -> object:
    """Without getattr, which a lazy module would answer by importing something."""
    try:
        return object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None


def note_related(frame: "FrameType", number: int) -> None:
    import linecache
    import re

    line = linecache.getline(frame.f_code.co_filename, number)
    for name in re.findall(r"\w+", line):
        value = frame.f_locals.get(name, frame.f_globals.get(name, sys.modules.get(name)))
        kind = type(value)
        if not issubclass(kind, type(sys)):
            has_own_module = issubclass(kind, type) or kind is type(note)
            value = sys.modules.get(value.__module__ if has_own_module else kind.__module__)
        note("related", file_of_module(value))


def note_error(error: "BaseException | None", seen: "set[int]") -> None:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    if last is not None:
        note_related(last.tb_frame, last.tb_lineno)
    note_error(error.__cause__ or error.__context__, seen)


def note_hidden_modules() -> None:
    from importlib.machinery import PathFinder

    own = os.path.abspath(sys.path[0]) if sys.path else ""
    others = [folder for folder in sys.path[1:] if os.path.abspath(folder) != own]
    for name in os.listdir(own) if os.path.isdir(own) else []:
        if name.endswith(".py") and PathFinder.find_spec(name[:-3], others):
            note("hidden", os.path.join(own, name))


def on_error(
    kind: "type[BaseException]", error: BaseException, trace: "TracebackType | None"
) -> None:
    usual_hook(kind, error, trace)
    try:
        note_error(error, set())
        note_hidden_modules()
    except Exception:  # A broken package may break these too, and its own error is printed.
        pass


def on_exit() -> None:
    for name, module in list(sys.modules.items()):
        if name.count(".") < 2:
            note("loaded", file_of_module(module))


class LibraryWatcher:
    """Wraps find_library as soon as ctypes.util is imported."""

    def find_spec(self, name: str, path: "Any" = None, target: object = None) -> "Any":
        if name != "ctypes.util":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_wrap(module: "Any") -> None:
            execute(module)
            find = module.find_library

            def find_library(name: str) -> object:
                found = find(name)
                if found is None:
                    note("library", name)
                return found

            module.find_library = find_library

        spec.loader.exec_module = execute_and_wrap
        return spec


def watch_variables() -> None:
    kind: Any = type(os.environ)
    get = kind.__getitem__
    unread = set(os.environ)

    def get_and_note(self: object, name: str) -> object:
        value = get(self, name)
        if name in unread:
            frame = sys._getframe(1)
            while frame.f_code.co_name in ("get", "getenv", "__contains__") and frame.f_back:
                frame = frame.f_back
            if "-packages" in frame.f_code.co_filename:
                unread.discard(name)
                note("variable", name)
        return value

    kind.__getitem__ = get_and_note


def import_each(names: "list[str]") -> None:
    for name in names:
        try:
            __import__(name)
        except BaseException:  # It is then imported again by itself.
            continue
        note("imported", name)


def run_users_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
    own = sys.modules["_symdb_probe"] = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


run_users_sitecustomize()
usual_hook = sys.excepthook
sys.excepthook = on_error
atexit.register(on_exit)
watch_variables()
sys.meta_path.insert(0, LibraryWatcher())
