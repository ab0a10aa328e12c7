"""A provider and a consumer to install in a venv."""

from venvs import SUFFIX, module, shared

IMPORT = "import app.ext"


OLD_STRING = "_ZN3lib5parseERKSs"


NEW_STRING = "_ZN3lib5parseERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def core(venv, version, *exports, **options):
    return venv.publish(
        "core", version, {"core/libcore.so": shared("libcore.so", *exports, **options)}
    )


def app(venv, version, *calls, name="app", requires=("core",), script=None, **options):
    linked = shared("libcore.so", *calls, script=script)
    options = {"calls": calls, "links": [linked], "rpath": "$ORIGIN/../core"} | options
    return venv.publish(name, version, {f"{name}/ext{SUFFIX}": module("ext", **options)}, requires)
