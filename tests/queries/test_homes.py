"""A symbol's copies, and unrelated packages, change no diagnosis."""

import random

import pytest

from builders import conda, wheel
from installed_pair import IMPORT
from venvs import SUFFIX, module, shared

SITE = "/srv/venv/lib/python3.11/site-packages"
STREAM = "_ZTVNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEE"


def first(symdb, consumer, symbol):
    text = f"ImportError: {consumer}: undefined symbol: {symbol}"
    return symdb.json("explain", input=text, status=1)["findings"][0]


def bundle(*names):
    """Like TensorFlow's library: a few foreign names among thousands of its own."""
    return shared("libbundle.so", *names, source="".join(f"int own_{n};" for n in range(2500)))


def verdicts(venv, package):
    elsewhere = venv.python(IMPORT).replace(str(venv.prefix), "/srv/venv")
    replies = [
        venv.doctor(),
        venv.symdb.json("explain", input=elsewhere, status=1),
        venv.symdb.json("check", package, status=1),
    ]
    findings = [reply["findings"][0] for reply in replies]
    return [(one["cause"], one["provider_package"], one["fixes"]) for one in findings]


@pytest.mark.parametrize("seed", range(6))
def test_copies_and_unrelated_packages_change_no_first_cause_and_no_fix(venv, folder, seed):
    generator = random.Random(seed)
    symbol = generator.choice(["zfoo_new", "_ZN4zfoo3newEv", "make_thing"])
    home, lacking = shared("libzfoo.so.1", symbol), shared("libzfoo.so.1", "other")
    newer = generator.random() < 0.5
    venv.publish("zfoo", "2", {"zfoo/libzfoo.so.1": home})
    installed = venv.publish("zfoo", "1" if newer else "3", {"zfoo/libzfoo.so.1": lacking})
    content = module("ext", calls=[symbol], links=[home], rpath="$ORIGIN/../zfoo")
    consumer = venv.publish("app", "1", {f"app/ext{SUFFIX}": content}, ["zfoo"])
    venv.install(consumer, *[installed] * (seed % 3 != 2))
    venv.symdb.index(venv.wheels)
    before = verdicts(venv, consumer)

    renamed = shared("libzfoo-0badc0de.so.1", symbol)
    kinds = [
        {"{}.libs/libzfoo-0badc0de.so.1": renamed},
        {"{}.libs/libzfoo.so.1": home},
        {"{}/libbundle.so": bundle(symbol)},
        {"{}/libsmall.so": shared("libsmall.so", symbol)},
        {f"{{}}/ext{SUFFIX}": shared(None, "PyInit_ext", symbol)},
        {"{}/libunrelated.so": shared("libunrelated.so", "unrelated")},
    ]
    # More than any page of a lookup holds, and before the home in the index's order.
    for n in range(5100 if seed == 0 else generator.randrange(50, 300)):
        name = f"{generator.choice('abz')}{n}"
        kind = kinds[0] if n > 300 else generator.choice(kinds)
        wheel(folder, name, "1", {path.format(name): content for path, content in kind.items()})
    venv.symdb.index(folder)
    assert verdicts(venv, consumer) == before
    assert all(cause != "unknown" for cause, _, _ in before)


def test_code_that_is_linked_into_a_large_library_is_no_home(symdb, folder):
    symdb.index(
        wheel(folder, "big", "1", {"big/libbundle.so": bundle("sqlite3_deserialize", STREAM)})
    )
    own = "/srv/lib/python3.12/lib-dynload/_sqlite3.cpython-312-x86_64-linux-gnu.so"
    for consumer in (own, f"{SITE}/app/ext.so"):
        assert first(symdb, consumer, "sqlite3_deserialize")["provider_package"] is None
    assert first(symdb, f"{SITE}/app/ext.so", "own_7")["provider_package"]["name"] == "big"
    assert first(symdb, f"{SITE}/grpc/cygrpc.so", STREAM)["cause"] == "runtime-too-old"

    library = shared("libsqlite3.so.0", "sqlite3_deserialize")
    symdb.index(conda(folder, "libsqlite", "3", {"lib/libsqlite3.so.0": library}))
    assert first(symdb, own, "sqlite3_deserialize")["provider_package"]["name"] == "libsqlite"


def test_a_package_is_never_too_new_for_its_own_file(symdb, folder):
    wheel(folder, "torch", "1", {"torch/lib/libhelper.so": shared("libhelper.so", "nvrtcGetLog")})
    wheel(folder, "torch", "2", {"torch/lib/libhelper.so": shared("libhelper.so")})
    symdb.index(folder)
    assert first(symdb, f"{SITE}/torch/lib/libtorch.so.1", "nvrtcGetLog")["cause"] == "underlinked"


def test_a_name_under_another_version_is_said_to_be_exported(symdb, folder):
    library = shared("libtiff.so.6", "TIFFRead", script="LIBTIFF_4.1 { TIFFRead; };")
    symdb.index(conda(folder, "libtiff", "4", {"lib/libtiff.so.6": library}))
    finding = first(symdb, "/srv/libgdal.so", "TIFFRead, version LIBTIFF_4.0")
    assert {"exported-by", "other-symbol-version"} <= {fact["kind"] for fact in finding["facts"]}


def test_the_last_of_very_many_builds_that_have_it_is_named(symdb, folder):
    having, lacking = shared("libzfoo.so", "zfoo_new"), shared("libzfoo.so")
    for n in range(1100):
        for python in range(5):
            files = {"zfoo/libzfoo.so": having if n < 1050 else lacking}
            wheel(folder, "zfoo", f"1.{n}", files, f"cp3{python + 8}-none-linux_x86_64")
    symdb.index(folder)
    assert first(symdb, f"{SITE}/app/ext.so", "zfoo_new")["fixes"][0]["version"] == "1.1049"
