"""A secret in any part of any address is in no output and in no file that symdb writes."""

import base64
import gzip
import json
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest

from builders import exporting, wheel
from faulty_server import faulty
from harness import BUILD, Symdb
from installers import IMPORT, SUBDIR, VERSION, Channel, app_wheel, library_wheel, user_variables
from servers import free_port, started, write_simple_index
from venvs import SUFFIX, module

SECRET = "k9Xw2Qp7"
# Each is the address of a folder that the server has.
PARTS = {
    "user": "http://{secret}@{host}/team/{rest}",
    "password": "http://me:{secret}@{host}/team/{rest}",
    "escaped password": "http://me:a%40b%2F{secret}@{host}/team/{rest}",
    "first folder": "http://{host}/{secret}/team/{rest}",
    "later folder": "http://{host}/team/{secret}/{rest}",
    "conda token": "http://{host}/t/{secret}/team/{rest}",
    "query": "http://{host}/team/{rest}?key={secret}",
}
# These cannot be asked.
MALFORMED = [
    "http://me:a@{host}/{secret}@{host}/team/{rest}",
    "http://me:{secret}#a@{host}/team/{rest}",
    "me:{secret}@{host}/team/{rest}",
    "{host}/{secret}/team/{rest}",
    "htps://{host}/{secret}/team/{rest}",
    "http://{host}/absent/{rest}#{secret}",
]


class Scene:
    """A broken environment, a registry with its cure, and a home that only symdb writes in."""

    def __init__(self, venv, tmp_path):
        self.venv, self.root = venv, tmp_path / "root"
        self.inputs, self.written = tmp_path / "inputs", tmp_path / "written"
        for folder in (self.inputs, self.written / "temporary"):
            folder.mkdir(parents=True)
        team = self.root / "team"
        wheels = [
            library_wheel(venv.wheels, "core", "1", "f"),
            library_wheel(venv.wheels, "core", "2"),
        ]
        wheels.append(app_wheel(venv.wheels, "1", "f"))
        venv.install(*wheels[1:])
        write_simple_index(team, wheels)
        (team / "links").mkdir()
        (team / "links/index.html").write_text(
            "".join(f'<a href="../files/{one.name}">x</a>' for one in wheels)
        )
        self.channel = Channel(team / "channel")
        self.channel.add_library("core", "1", "f")
        (self.root / SECRET).symlink_to(".")
        (team / SECRET).symlink_to(".")
        self.variables = user_variables(self.written) | {"TMPDIR": str(self.written / "temporary")}
        self.printed = {}

    def write(self, name, text):
        (self.inputs / name).write_text(text)
        return self.inputs / name

    def run(self, *words, **variables):
        """In both forms. Gives the exit status."""
        for form in ([], ["--json"]):
            command = [BUILD / "symdb", *form, *map(str, words)]
            result = subprocess.run(
                command,
                cwd=self.written,
                env=self.variables | variables,
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
            )
            self.printed[str(command[1:])] = result.stdout + result.stderr
        return result.returncode

    def read_and_pass_on(self, *package):
        """Every command that reads an index, or makes something of it."""
        questions = [
            "list",
            "stats",
            "verify",
            "who-exports f",
            "who-imports f",
            "who-provides libcore.so",
            "who-needs libcore.so",
            "search f",
            "history f",
            "compat app core",
            "diff core==1 core==2",
            "impact core==2",
        ]
        for words in [
            *map(str.split, questions),
            ["show", *package],
            ["symbols", *package],
            ["remove", *package, "--dry-run"],
        ]:
            self.run(*words)
        assert self.run("export", "all.symdb") == 0
        self.run("publish", "site")
        self.run("dump", "tables")
        assert self.run("merge", "all.symdb", "--db", "merged") == 0

    def expect_no_secret(self, *secrets):
        forms = [*secrets, *(base64.b64encode(f"me:{one}".encode()).decode() for one in secrets)]
        for words, text in self.printed.items():
            assert not any(form in text for form in forms), f"{words}\n{text}"
        for path in (one for one in self.written.rglob("*") if one.is_file()):
            content = str(path).encode() + readable(path)
            assert not any(form.encode() in content for form in forms), path


def readable(path):
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    # Snapshots, pieces and the store's blocks are zstd frames, among other bytes.
    frames = [b"\x28\xb5\x2f\xfd" + rest for rest in content.split(b"\x28\xb5\x2f\xfd")[1:]]
    return content + b"".join(
        subprocess.run(["zstd", "-dcq"], input=frame, capture_output=True).stdout
        for frame in frames
    )


@pytest.fixture
def scene(venv, tmp_path):
    scene = Scene(venv, tmp_path)
    with faulty(scene.root) as server:
        scene.server = server
        scene.at = lambda form, rest: form.format(secret=SECRET, host=server.url[7:], rest=rest)
        yield scene


def use_every_kind_of_address(scene, form):
    """Gives the exit status of each command that should work with a sound address."""
    index, links, channel = (scene.at(form, rest) for rest in ("simple", "links/", "channel"))
    file = scene.at(form, f"files/{next(scene.venv.wheels.glob('core-1*')).name}")
    package = scene.at(form, f"channel/{SUBDIR}/core-1-0.conda")
    python, prefix = scene.venv.prefix / "bin/python", scene.venv.prefix
    error = scene.write("error.txt", scene.venv.python(IMPORT))
    files = [
        scene.write("requirements.txt", f"--index-url {index}\napp==1\ncore==2\n"),
        scene.write("links.txt", f"--no-index\n-f {links}\ncore==1\n"),
        scene.write("direct.txt", f"core @ {file}\n"),
        scene.write("explicit.txt", f"@EXPLICIT\n{package}\n"),
        scene.write("environment.yml", f"channels:\n- {channel}\ndependencies:\n- core=1=0\n"),
        scene.write(
            "pylock.toml",
            f'lock-version = "1.0"\n[[packages]]\nname = "core"\nversion = "1"\nindex = "{index}"\nwheels = [{{ url = "{file}" }}]\n',
        ),
    ]
    statuses = [
        scene.run("doctor", prefix, "--fetch", "--report", "report.gz", PIP_INDEX_URL=index) - 1
    ]
    statuses.append(scene.run("sync", "core", "app", "--index-url", index))
    statuses.append(scene.run("sync", "core", "--find-links", links, "--db", "linked"))
    statuses.append(scene.run("sync", "core", "--channel", channel))
    for path in files:
        scene.run("check", path, "--python", VERSION)
        for flags in ([], ["--format", "sarif"]):
            scene.run(
                "check", path, "--python", VERSION, "--fetch", "--db", f"for {path.name}", *flags
            )
        statuses.append(scene.run("sync", "-r", path, "--db", f"from {path.name}"))
    scene.run("check", scene.write("loose.yml", f"dependencies:\n- {channel}::core=1\n"))
    scene.run("check", scene.write("repository.txt", f"core @ git+{index}\n-r {index}\n"))
    scene.run("sync", "absent", "--dry-run", UV_DEFAULT_INDEX=index)
    scene.run("sync", "absent", "--ecosystem", "conda", CONDA_CHANNELS=channel)
    scene.run("doctor", prefix, "--index-url", index, "--fetch")
    scene.run("doctor", prefix)
    scene.run("explain", error, "--fetch", PIP_INDEX_URL=index)
    scene.run("run", "--fetch", "--", python, "-c", IMPORT, PIP_INDEX_URL=index)
    scene.run("compat", "app", "core", "--fetch", "--index-url", index)
    scene.run("diff", file, "core==2")
    scene.run("list", "--db", scene.at(form, "site"))
    return statuses


@pytest.mark.parametrize("part", PARTS)
def test_a_secret_in_an_address_is_used_and_never_shown(scene, part):
    assert not any(use_every_kind_of_address(scene, PARTS[part])), scene.printed
    scene.read_and_pass_on("core")
    shutil.copytree(scene.written / "site", scene.root / "team/site")
    scene.run("who-exports", "f", "--db", scene.at(PARTS[part], "site"))
    scene.expect_no_secret(SECRET)


@pytest.mark.parametrize("form", MALFORMED)
def test_a_secret_in_an_address_that_fails_is_not_shown(scene, form):
    scene.server.fault = lambda request: (403, {})
    assert all(use_every_kind_of_address(scene, form)[1:4])
    scene.expect_no_secret(SECRET)


def test_a_secret_in_a_packages_own_requirement_is_not_kept(scene):
    requires = f"Requires-Dist: inner @ git+https://bot:{SECRET}@host.test/{SECRET}/inner@v1\n"
    package = wheel(scene.inputs, "outer", "1", {"x.so": exporting("f")}, metadata=requires)
    scene.venv.install(package)
    assert scene.run("index", package) == 0
    scene.run("check", package)
    scene.run("doctor", scene.venv.prefix, "--report", "report.gz")
    scene.read_and_pass_on("outer")
    scene.expect_no_secret(SECRET)
    assert any("inner @ git+https://host.test/" in text for text in scene.printed.values())


@pytest.mark.parametrize("stored", ["index", "all.symdb", "site"])
def test_what_a_release_stored_with_secrets_gives_none_out(scene, stored):
    released = shutil.copytree(
        Path(__file__).parents[1] / "release/0.2.0/private", scene.root / "old"
    )
    assert b"TOKEN1" in readable(released / "all.symdb")
    if stored == "index":
        scene.variables["SYMDB_DB"] = str(released / "index")
        port = free_port()
        with started(
            [BUILD / "symdb", "serve", "--db", released / "index", "--port", port], port
        ) as url:
            scene.printed["serve"] = urllib.request.urlopen(f"{url}/api/v1/list").read().decode()
            assert scene.run("show", "own", "--db", url) == 0  # Its pieces go into the cache.
    elif stored == "site":
        # The cache gets the very pieces that the publisher has made public.
        scene.variables |= {
            "SYMDB_DB": f"{scene.server.url}/old/site",
            "XDG_CACHE_HOME": str(scene.inputs),
        }
    else:
        assert scene.run("merge", released / stored) == 0
    scene.read_and_pass_on("own")
    if stored == "index":
        # Its next write clears the index itself.
        assert scene.run("index", next(scene.venv.wheels.glob("app*"))) == 0
        shutil.copytree(released / "index", scene.written / "rewritten")
    scene.expect_no_secret("TOKEN1", "PASSWORD1")


def test_a_report_names_none_of_the_users_folders(venv, tmp_path):
    project = tmp_path / "scratch/alice/secret-project"
    shutil.copytree(venv.prefix, project / "hidden-env", symlinks=True)
    venv.prefix, libraries = project / "hidden-env", tmp_path / "client-acme/lib"
    venv.install(library_wheel(venv.wheels, "core", "1"), app_wheel(venv.wheels, "1", "f"))
    libraries.mkdir(parents=True)
    (libraries / "libcore.so").symlink_to(next(project.rglob("libcore.so")))
    (project / "src/for-bob").mkdir(parents=True)
    (project / f"src/for-bob/own{SUFFIX}").write_bytes(module("own"))
    (project / "requirements.txt").write_text("app\n")
    (project / "merger-plan.txt").touch()
    variables = venv.variables | {
        "LD_LIBRARY_PATH": f"{libraries}:unborn-product",
        "PYTHONPATH": f"{project}/src",
    }
    report = tmp_path / "report.gz"
    here = venv.symdb.json(
        "doctor", venv.prefix, "--report", report, status=1, env=variables, cwd=project
    )
    text = gzip.decompress(report.read_bytes()).decode()
    for name in (
        tmp_path.name,
        "/scratch",
        "alice",
        "secret-project",
        "hidden-env",
        "acme",
        "for-bob",
        "merger",
        "unborn",
    ):
        assert name not in text
    there = Symdb(tmp_path / "other").json("doctor", report, status=1)
    assert [(one["cause"], one["symbols"]) for one in there["findings"]] == [
        (one["cause"], one["symbols"]) for one in here["findings"]
    ]
    assert json.dumps(there).count("site-packages/app/_app") > 0
