"""The limits on memory and threads that shared machines set."""

import resource

from builders import exporting, wheel


def test_running_out_of_memory_is_named(symdb, folder):
    def restrict():
        resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    failed = symdb.run("who-exports", "-", input="f\n" * 20_000_000, status=2, preexec_fn=restrict)
    assert failed.stderr.startswith("error: out of memory\n")


def test_a_thread_that_cannot_start_is_named_and_the_index_stays(symdb, folder):
    def restrict():  # Each thread asks for a stack of this size. Root ignores a limit on processes.
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 30, 8 << 30))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    symdb.index(wheel(folder, "p", "1", {"a.so": exporting("f")}))
    wheel(folder, "p", "2", {"a.so": exporting("f")})
    failed = symdb.run("index", folder, status=2, preexec_fn=restrict)
    assert failed.stderr.startswith("error: cannot start a thread\n")
    assert symdb.versions("f") == ["1"]
