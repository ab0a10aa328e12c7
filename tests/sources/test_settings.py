"""Settings and lists mean to symdb what they mean to pip, uv and conda, which are asked too."""

import json
import re
import ssl
import sys

import pytest

from builders import run, wheel
from faulty_server import demand_login, faulty
from harness import Symdb
from installers import SUBDIR, UV, Channel, installers, shell, user_variables
from servers import write_certificate, write_simple_index

PIP = f"{sys.executable} -m pip install -q --dry-run --ignore-installed --no-cache-dir --retries 0 --report -"


class Place:
    """A home with three indexes. In the index N, p has only the version N."""

    def __init__(self, home, server, symdb):
        self.home, self.server, self.symdb = home, server, symdb
        self.variables = user_variables(home) | {"PATH": "/usr/bin:/bin"}
        for number in "123":
            wheels = [wheel(home / "w" / number, name, number, {}, "py3-none-any") for name in "pq"]
            write_simple_index(home / "root" / number, wheels)

    def fill(self, text):
        return text.format(
            *(f"{self.server.url}/{number}/simple" for number in "0123"),
            home=self.home,
            url=self.server.url,
        )

    def arrange(self, files):
        """A name in capitals is a variable's."""
        for name, text in files.items():
            if name.isupper():
                self.variables[name] = self.fill(text)
            else:
                (self.home / name).parent.mkdir(parents=True, exist_ok=True)
                (self.home / name).write_text(self.fill(text))

    def run(self, command):
        return shell(command, self.home, self.variables)

    def ours(self, *words):
        reply = self.symdb.json("sync", "-n", *words, cwd=self.home, env=self.variables)
        return sorted((file["package"], file["version"]) for file in reply["files"])

    def pips(self, words):
        report = json.loads(self.run(f"{PIP} {words}").stdout)
        return sorted(
            (one["metadata"]["name"], one["metadata"]["version"]) for one in report["install"]
        )

    def uvs(self):
        lines = self.run(
            f"echo p | {UV} pip compile -q --no-header --no-annotate -p {sys.executable} -"
        ).stdout
        return [tuple(line.split("==")) for line in lines.split()]


@pytest.fixture
def place(tmp_path, symdb):
    with faulty(tmp_path / "root") as server:
        yield Place(tmp_path, server, symdb)


USER, GLOBAL = ".config/pip/pip.conf", "[global]\nindex-url = "
PIP_SETTINGS = {
    "install over global": {USER: "[install]\nindex-url = {1}\n" + GLOBAL + "{2}"},
    "install of a farther file": {
        ".pip/pip.conf": "[install]\nindex_url: {1}",
        USER: GLOBAL + "{2}",
    },
    "a named file hides the user's": {
        "PIP_CONFIG_FILE": "{home}/own",
        "own": GLOBAL + "{1}",
        USER: "[global]\nextra-index-url = {3}",
    },
    "shared folders": {
        "XDG_CONFIG_DIRS": "{home}/a:{home}/b",
        "a/pip/pip.conf": GLOBAL + "{2}",
        "b/pip/pip.conf": GLOBAL + "{1}",
    },
    "a variable over a file": {"PIP_INDEX_URL": "{1}", USER: "[install]\nindex-url = {2}"},
    "several lines": {USER: GLOBAL + "{1}\nextra-index-url =\n  {0}\n  {2}\n"},
    "no index": {USER: GLOBAL + "{3}\nno-index = on\nfind-links = ~/w/1"},
    "a proxy in capitals": {"HTTP_PROXY": "{url}", "PIP_INDEX_URL": "http://127.0.0.2:1/2/simple"},
}


@pytest.mark.parametrize("case", PIP_SETTINGS)
def test_pips_settings(place, case):
    place.arrange(PIP_SETTINGS[case])
    assert place.ours("p", "--newest", "1") == place.pips("p")


def listed(url, more=""):
    return f'[[index]]\nurl = "{url}"\n{more}\n'


DEFAULT = "default = true"
UV_SETTINGS = {
    "uv.toml": {"uv.toml": listed("{2}", DEFAULT)},
    "the first that has it": {
        "uv.toml": listed("{3}", DEFAULT) + listed("{0}") + listed("{1}") + listed("{2}")
    },
    "pyproject.toml": {"pyproject.toml": listed("{2}", DEFAULT).replace("[[", "[[tool.uv.")},
    "a project's over the user's": {
        "uv.toml": listed("{1}", DEFAULT),
        ".config/uv/uv.toml": listed("{2}", DEFAULT),
    },
    "explicit": {"uv.toml": listed("{3}", 'name = "x"\nexplicit = true') + listed("{1}", DEFAULT)},
    "the older keys": {"uv.toml": 'index-url = "{3}"\nextra-index-url = ["{2}"]'},
    "the pip table": {"uv.toml": '[pip]\nindex-url = "{2}"'},
    "best match": {
        "uv.toml": 'index-strategy = "unsafe-best-match"\n' + listed("{1}") + listed("{2}", DEFAULT)
    },
    "variables": {"UV_INDEX": "a={0} {1}", "UV_DEFAULT_INDEX": "main={2}"},
    "a named default": {"UV_DEFAULT_INDEX": "main={2}", "uv.toml": listed("{1}", DEFAULT)},
    "the older variables": {"UV_EXTRA_INDEX_URL": "{1}", "UV_INDEX_URL": "{2}"},
    "an older variable and a file": {"UV_INDEX_URL": "{2}", "uv.toml": listed("{1}", DEFAULT)},
    "a named file": {
        "UV_CONFIG_FILE": "{home}/own.toml",
        "own.toml": listed("{1}", DEFAULT),
        "uv.toml": listed("{2}"),
    },
    "a folder": {"uv.toml": 'no-index = true\nfind-links = ["w/2"]'},
}


@pytest.mark.parametrize("case", UV_SETTINGS)
def test_uvs_settings(place, case):
    place.arrange(UV_SETTINGS[case])
    assert place.ours("p", "--newest", "1") == place.uvs()


def test_uvs_credentials_and_a_packages_own_index(place):
    place.server.fault = demand_login
    indexes = (listed("{3}", 'name = "my-own"\nexplicit = true') + listed("{1}", DEFAULT)).replace(
        "[[", "[[tool.uv."
    )
    place.arrange({"pyproject.toml": '[tool.uv.sources]\np = {{ index = "my-own" }}\n' + indexes})
    place.arrange({"UV_INDEX_MY_OWN_USERNAME": "me", "UV_INDEX_MY_OWN_PASSWORD": "hush"})
    assert place.ours("p") == [("p", "3")]


def test_an_extra_index_may_forbid_what_it_lacks(place):
    place.server.fault = lambda request: (403, {}) if request.path.startswith("/3") else None
    place.arrange({"PIP_INDEX_URL": "{1}", "PIP_EXTRA_INDEX_URL": "{3}"})
    assert place.ours("p") == place.pips("p") == [("p", "1")]
    (failure,) = place.symdb.json("sync", "absent", status=1, env=place.variables)["failed"]
    assert "403" in failure["cause"]


ALL = "-i {1}\n--extra-index-url {2}\n--extra-index-url={3}\n"
REQUIREMENTS = {
    "a comment that ends in a backslash": {"r/list": ALL + "# see \\\np\nq<3"},
    "a joined line": {"r/list": ALL + "p<\\\n3  # why\nq \\\n  ==1"},
    "constraints": {"r/list": ALL + "-c sub/limits\np", "r/sub/limits": "p<2\nq==1\n"},
    "nested files": {
        "r/list": ALL + "-rsub/a",
        "r/sub/a": "--requirement b\np==2",
        "r/sub/b": "q==1",
    },
    "links beside the file": {"r/list": "--no-index\n-f ../w/2\np"},
    "a variable": {"r/list": "-i ${{MIRROR}}\np==${{WANTED}}", "MIRROR": "{2}", "WANTED": "2"},
    "options of a requirement": {
        "r/list": ALL + "p==1 --config-settings a=b -C c=d\nq==2 ; os_name == 'posix' -i {0}"
    },
    "options after an address": {"r/list": "-i {2} --trusted-host 127.0.0.1 --pre\np"},
    "a quoted address": {"r/list": "--index-url '{1}'\n--extra-index \"{2}\"\np"},
    "a later index replaces": {"r/list": "--extra-index-url {3}\n-i {1}\np"},
}


@pytest.mark.parametrize("case", REQUIREMENTS)
def test_requirements_files(place, case):
    place.arrange(REQUIREMENTS[case] | {"PIP_INDEX_URL": "{0}"})
    assert place.ours("-r", "r/list", "--newest", "1") == place.pips("-r r/list")


def certificates(folder):
    """One that signs itself serves as the authority, the server and the client."""
    key, bundle = folder / "both.pem", folder / "trusted/ca.pem"
    bundle.parent.mkdir()
    write_certificate(key, bundle, "IP:127.0.0.1")
    run("openssl", "rehash", bundle.parent)
    key.write_text(key.read_text() + bundle.read_text())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)
    context.load_verify_locations(bundle)
    return context


@pytest.mark.parametrize(
    "setting",
    [
        "trusted-host = 127.0.0.1",
        "cert = {home}/trusted",
        "cert = ~/trusted/ca.pem\nclient-cert = ~/both.pem",
    ],
)
def test_pips_settings_for_tls(tmp_path, symdb, setting):
    context = certificates(tmp_path)
    context.verify_mode = ssl.CERT_REQUIRED if "client" in setting else ssl.CERT_NONE
    with faulty(tmp_path / "root", tls=context) as server:
        place = Place(tmp_path, server, symdb)
        place.arrange({USER: GLOBAL + "{1}\n"})
        symdb.run("sync", "p", "--retries", "0", status=1, env=place.variables)
        place.arrange({USER: GLOBAL + "{1}\n" + setting})
        assert place.ours("p") == place.pips("p") == [("p", "1")]


@pytest.mark.parametrize(
    "trust", [("SSL_CERT_FILE", "trusted/ca.pem"), ("SSL_CERT_DIR", "trusted")]
)
def test_openssls_variables_hold_for_a_published_index(tmp_path, symdb, folder, trust):
    symdb.index(wheel(folder, "p", "1", {}))
    symdb.run("publish", tmp_path / "root")
    variables = {"HOME": str(tmp_path)}
    with faulty(tmp_path / "root", tls=certificates(tmp_path)) as server:
        reader = Symdb(server.url)
        assert re.search("self.signed", reader.run("list", env=variables, status=2).stderr)
        variables[trust[0]] = str(tmp_path / trust[1])
        assert reader.json("list", env=variables)["total"] == 1


def conda_place(place):
    """In the channel cN, p has only the version N."""
    place.variables["PATH"] = f"{installers()}:/usr/local/bin:/usr/bin:/bin"
    for number in "123":
        channel = Channel(place.home / "root" / f"c{number}")
        channel.add("p", number, {}, build=f"py3{number}_0")
        channel.add(f"only{number}", number, {})
    return place


def linked(place, command):
    actions = json.loads(place.run(f"{command} --dry-run --json -p ./env").stdout)["actions"]
    return sorted((one["name"], one["version"]) for one in actions["LINK"])


CONDA_SETTINGS = {
    "several files": {
        ".condarc": "channels: [{url}/c1]",
        ".conda/condarc.d/more.yml": "channels: [{url}/c2]",
    },
    "defaults": {
        ".condarc": "channels: [defaults]\ndefault_channels: [{url}/c1, c2]\nchannel_alias: {url}"
    },
    "a multichannel": {
        ".condarc": "channels: [both]\ncustom_multichannels:\n  both: [{url}/c1, {url}/c2]"
    },
    "variables": {
        "CONDA_CHANNELS": "c1",
        "CONDARC": "{home}/own.yml",
        "AT": "{url}",
        "own.yml": "channels: [c2]\ncustom_channels:\n  c1: $AT\n  c2: ${{AT}}",
    },
}


@pytest.mark.parametrize("case", CONDA_SETTINGS)
def test_condas_settings(place, case):
    conda_place(place).arrange(CONDA_SETTINGS[case])
    assert place.ours("only1", "only2", "--ecosystem", "conda") == linked(
        place, "conda create only1 only2"
    )


@pytest.mark.parametrize("value", ["false", "{home}/trusted/ca.pem"])
def test_condas_ssl_verify(tmp_path, symdb, value):
    with faulty(tmp_path / "root", tls=certificates(tmp_path)) as server:
        place = conda_place(Place(tmp_path, server, symdb))
        place.arrange({".condarc": "channels: [{url}/c1]\n"})
        symdb.run("sync", "p", "--ecosystem", "conda", status=1, env=place.variables)
        place.arrange({".condarc": "channels: [{url}/c1]\nssl_verify: " + value})
        assert place.ours("p", "--ecosystem", "conda") == linked(place, "conda create p")


def test_an_indented_environment_file_with_selectors(place):
    text = "  channels: [{url}/c1, {url}/c2, {url}/c3]\n  dependencies:\n    - only1\n    - sel(linux): only2\n    - sel(win): only3\n"
    conda_place(place).arrange({"e.yml": text})
    assert place.ours("-r", "e.yml") == linked(place, "micromamba create -f e.yml")


def test_an_explicit_list(place):
    conda_place(place).arrange(
        {
            "e.txt": f"# platform: {SUBDIR}\n@EXPLICIT\n{{url}}/c2/{SUBDIR}/p-2-py32_0.conda#{'0' * 32}\n"
        }
    )
    assert place.ours("-r", "e.txt") == [("p", "2")]


SPECS = [
    r"p ^1.*$",
    r"p[version='^(1|3)$']",
    r"p * ^py32_.*$",
    r"p[build='^py31.*$']",
    f"p[subdir={SUBDIR}]",
    "p[subdir=noarch]",
]


def test_match_specs_with_patterns_and_subdirs(place):
    conda_place(place).arrange({".condarc": "channels: [{url}/c1, {url}/c2, {url}/c3]"})
    script = (
        "import sys; from conda.models.match_spec import MatchSpec\n"
        "for spec in sys.argv[1:]: print(*(n for n in '123' if MatchSpec(spec).match("
        f"dict(name='p', version=n, build=f'py3{{n}}_0', build_number=0, subdir='{SUBDIR}'))))"
    )
    expected = run(installers() / "python", "-c", script, *SPECS, text=True).stdout.splitlines()
    for spec, versions in zip(SPECS, expected, strict=True):
        options = {"status": int(not versions), "env": place.variables}
        files = place.symdb.json("sync", "-n", "--ecosystem", "conda", spec, **options)["files"]
        assert sorted(file["version"] for file in files) == versions.split(), spec


@pytest.mark.parametrize(
    ("name", "text"), [("uv.toml", "[[index]\n"), (".condarc", "channels: [a\n")]
)
def test_a_broken_file_of_settings_is_named(place, name, text):
    place.arrange({name: text})
    flags = ("--index-url", place.fill("{1}"), "-c", place.fill("{url}"))
    result = place.symdb.run("sync", "-n", "p", *flags, cwd=place.home, env=place.variables)
    assert f"{name}: line " in result.stderr


@pytest.mark.parametrize("name", [USER, "uv.toml", ".condarc"])
def test_a_file_of_settings_past_the_limit_is_named(place, name):
    place.arrange({name: "#" * (16 << 20) + "\n"})
    flags = ("--index-url", place.fill("{1}"), "-c", place.fill("{url}"))
    result = place.symdb.run("sync", "-n", "p", *flags, cwd=place.home, env=place.variables)
    (warning,) = (line for line in result.stderr.splitlines() if name in line)
    assert "16" in warning and warning.endswith("it is passed over")
