"""A provider and a consumer as package files."""

from builders import exporting, wheel
from venvs import module, saved, shared

EXTENSION = "app/ext.cpython-311-x86_64-linux-gnu.so"


def core(folder, version, *exports, soname="libcore.so"):
    return wheel(folder, "core", version, {f"core/{soname}": shared(soname, *exports)})


def app(
    folder,
    *calls,
    version="1",
    requires=("core",),
    files=None,
    tag="cp311-cp311-linux_x86_64",
    **options,
):
    options = {
        "calls": calls,
        "links": [shared("libcore.so")],
        "rpath": "$ORIGIN/../core",
    } | options
    metadata = "".join(f"Requires-Dist: {line}\n" for line in requires)
    return wheel(
        folder / "apps",
        "app",
        version,
        {EXTENSION: module("ext", **options)} | (files or {}),
        tag,
        metadata,
    )


def causes(symdb, package, *flags):
    result = symdb.json("check", package, *flags, status=1)
    return [finding["cause"] for finding in result["findings"]]


def needing(library, node, **options):
    script = f"{node} {{ global: f; }};"
    provider = exporting("f", flags=[f"-Wl,-soname,{library}"], script=script, **options)
    return exporting("g", imports=["f"], flags=[saved(provider)], **options)
