"""check, pick and doctor against a root folder or a saved container image."""

import gzip
import io
import platform
import tarfile
from functools import cache
from pathlib import Path

import pytest

from builders import HardLink, Symlink, exporting, run, tarball, wheel
from installers import BASE_PYTHON, SITE, VERSION
from saved_images import write_docker_image, write_members, write_oci_image
from venvs import SUFFIX, TAG, module, shared

FOLDER = f"usr/lib/{platform.machine()}-linux-gnu"
GL = shared("libGL.so.1", "glClear")
EXTENSION = module("_ext", calls=["glClear"], links=[GL])
APT = "apt-get update && apt-get install -y --no-install-recommends libgl1"


@cache
def base_layer():
    """This machine's loader, and what its Python needs."""
    files = {"lib": Symlink("usr/lib"), "etc/apt/sources.list": b""}
    for word in run("ldd", BASE_PYTHON, text=True).stdout.split():
        if word.startswith("/"):
            is_loader = Path(word).name.startswith("ld-")
            files[f"{FOLDER}/{Path(word).name}"] = Path(word).read_bytes()
            if is_loader:
                files[word[1:]] = Symlink(f"/{FOLDER}/{Path(word).name}")
    return tarball(files)


@pytest.fixture
def lock(symdb, folder, tmp_path):
    symdb.index(wheel(folder, "viewer", "1", {f"viewer/_ext{SUFFIX}": EXTENSION}, TAG))
    (tmp_path / "requirements.txt").write_text("viewer==1\n")
    return (tmp_path / "requirements.txt", "--python", VERSION)


def image_of(tmp_path, *layers, write=write_docker_image, **options):
    return write(tmp_path / "image.tar", [base_layer(), *map(tarball, layers)], **options)


@pytest.mark.parametrize("write", [write_docker_image, write_oci_image])
def test_a_library_that_the_image_lacks_is_a_finding(symdb, lock, tmp_path, write):
    image = image_of(tmp_path, write=write)
    (finding,) = symdb.json("check", *lock, "--image", image, status=1)["findings"]
    assert (finding["cause"], finding["library"]) == ("missing-library", "libGL.so.1")
    assert finding["fixes"][0]["command"] == APT
    picked = symdb.json("pick", "viewer", *lock[1:], "--no-resolver", "--image", image, status=1)
    assert picked["pins"] and picked["findings"][0]["fixes"][0]["command"] == APT

    image = image_of(tmp_path, {f"{FOLDER}/libGL.so.1": GL}, write=write)
    packed = tmp_path / "image.tgz"
    packed.write_bytes(gzip.compress(image.read_bytes(), 1))
    assert "host" not in [
        item["kind"] for item in symdb.json("check", *lock, "--image", packed)["unchecked"]
    ]


def test_a_root_is_judged_by_its_own_copies(symdb, lock, tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    run("tar", "-xC", root, input=base_layer())
    symdb.run("check", *lock, "--root", root, status=1)
    (root / FOLDER / "libGL.so.1").write_bytes(exporting("other", flags=["-Wl,-soname,libGL.so.1"]))
    (finding,) = symdb.json("check", *lock, "--root", root, status=1)["findings"]
    assert finding["symbols"] == ["glClear"]
    (root / FOLDER / "libGL.so.1").write_bytes(GL)
    symdb.run("check", *lock, "--root", root)
    assert "has no glibc" in symdb.run("check", *lock, "--root", root / "etc", status=2).stderr


REAL = f"{FOLDER}/libGL.so.1.7"
NAMED = f"{FOLDER}/libGL.so.1"
ELSEWHERE = {"opt/gl/real": GL, NAMED: Symlink("/opt/gl/real")}


@pytest.mark.parametrize(
    ("layers", "is_there"),
    [
        ([{REAL: GL}, {NAMED: Symlink("libGL.so.1.7")}], True),
        ([{REAL: GL}, {NAMED: HardLink(REAL)}, {f"{FOLDER}/.wh.libGL.so.1.7": b""}], True),
        ([{REAL: GL, NAMED: Symlink("libGL.so.1.7")}, {f"{FOLDER}/.wh.libGL.so.1.7": b""}], False),
        ([{NAMED: GL}, {f"{FOLDER}/.wh.libGL.so.1": b""}], False),
        ([{NAMED: GL}, {NAMED: GL, f"{FOLDER}/.wh.libGL.so.1": b""}], True),
        ([{NAMED.removeprefix("usr/"): GL}], True),
        ([ELSEWHERE, {"opt/.wh.gl": b""}], False),
        ([ELSEWHERE, {"opt/.wh..wh..opq": b""}], False),
        ([ELSEWHERE, {"opt/gl/real": GL, "opt/gl/.wh..wh..opq": b""}], True),
        ([ELSEWHERE, {"opt/gl": b"a file in the folder's place"}], False),
        ([{NAMED: Symlink("../../../../../../" + str(BASE_PYTHON))}], False),
    ],
)
def test_deleted_files_and_links_count_across_layers(symdb, lock, tmp_path, layers, is_there):
    reply = symdb.json("check", *lock, "--image", image_of(tmp_path, *layers), status=1 - is_there)
    assert [finding["cause"] for finding in reply["findings"]] == ["missing-library"] * (
        not is_there
    )


def test_doctor_examines_the_environment_that_the_image_starts_in(symdb, tmp_path):
    site = f"opt/env/{SITE}"
    files = {
        f"usr/bin/python{VERSION}": BASE_PYTHON.read_bytes(),
        "opt/env/bin/python3": Symlink(f"/usr/bin/python{VERSION}"),
        "opt/env/pyvenv.cfg": b"home = /usr/bin\n",
        f"{site}/viewer/__init__.py": b"from . import _ext\n",
        f"{site}/viewer/_ext{SUFFIX}": EXTENSION,
        f"{site}/viewer-1.dist-info/METADATA": b"Name: viewer\nVersion: 1\n",
        f"{site}/viewer-1.dist-info/RECORD": f"viewer/_ext{SUFFIX},,\n".encode(),
        "opt/gl/libGL.so.1": GL,
    }
    variables = ["PATH=/opt/env/bin:/usr/bin"]
    reply = symdb.json(
        "doctor", "--image", image_of(tmp_path, files, variables=variables), status=1
    )
    (finding,) = reply["findings"]
    assert reply["environment"]["prefix"] == "/opt/env"
    assert finding["consumer_package"] == {"name": "viewer", "version": "1"}
    variables.append("LD_LIBRARY_PATH=/opt/gl")
    symdb.run("doctor", "--image", image_of(tmp_path, files, variables=variables))


def cut_short(tmp_path):
    image = image_of(tmp_path, write=write_oci_image)
    image.write_bytes(image.read_bytes()[:100_000])
    return image


def with_a_changed_byte(write):
    def make(tmp_path):
        image = image_of(tmp_path, write=write)
        content = bytearray(image.read_bytes())
        content[200_000] ^= 1
        image.write_bytes(content)
        return image

    return make


def with_a_huge_file(tmp_path):
    entry = tarfile.TarInfo("huge")
    entry.size = 1 << 40
    return write_oci_image(tmp_path / "image.tar", [entry.tobuf()])


def without_its_layer(tmp_path):
    with tarfile.open(fileobj=io.BytesIO(image_of(tmp_path).read_bytes())) as archive:
        names = [name for name in archive.getnames() if name.endswith(".json")]
        members = {name: archive.extractfile(name).read() for name in names}
    return write_members(tmp_path / "image.tar", members)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (cut_short, "cut short"),
        (with_a_changed_byte(write_docker_image), "damaged"),
        (with_a_changed_byte(write_oci_image), "damaged"),
        (with_a_huge_file, "more than the limit"),
        (without_its_layer, "lacks its part"),
        (lambda folder: write_members(folder / "x.tar", {"etc/passwd": b""}), "docker export"),
        (lambda folder: folder / "requirements.txt", "no tar archive"),
        (lambda folder: folder / "python:3.12-slim", "docker save"),
        (lambda folder: folder, "--root"),
        (lambda folder: image_of(folder, write=write_oci_image, architecture="s390x"), "s390x"),
        (lambda folder: image_of(folder, {"a": Symlink("a")}, {"a/b": b""}), "circle"),
    ],
)
def test_a_file_that_is_no_sound_image_gets_its_cause(symdb, lock, tmp_path, make, words):
    assert words in symdb.run("check", *lock, "--image", make(tmp_path), status=2).stderr
