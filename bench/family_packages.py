"""A seeded random family of tiny packages, and real installations of it.

`app` was built against one of three releases of `core`. Between releases, `core` drops and adds
functions, changes its SONAME, and moves functions to a second library and libraries to another
folder or to the package `parts`. `third` is a library that either may link, or carry a copy of.
"""

import hashlib
import json
import random
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement

import builders

VERSIONS = ("1.0", "2.0", "3.0")
SITE = "lib/python3.11/site-packages"
MODULE = "app/_ext.so"
TAGS = {"glibc": "manylinux_2_17_x86_64", "musl": "musllinux_1_2_x86_64"}
NAME_STYLES = ("_ZN4core2f{}Ev", "core_f{}", "op{}")
THIRD_NAMES = ["third_open", "third_close"]


@dataclass(frozen=True)
class Need:
    name: str
    versions: str = ""
    holds: bool | None = None  # Whether its marker is true for Python 3.11. None if it has none.
    extra: str = ""  # That it asks for.
    only_for_extra: str = ""

    def for_wheel(self) -> str:
        text = self.name + (f"[{self.extra}]" if self.extra else "") + self.versions
        if self.only_for_extra:
            return f'{text}; extra == "{self.only_for_extra}"'
        if self.holds is None:
            return text
        return f'{text}; python_version {">=" if self.holds else "<"} "3.9"'

    def for_conda(self) -> str:
        if self.holds is None:
            return f"{self.name} {self.versions}".strip()
        python = f"python{'>=' if self.holds else '<'}3.9"
        return f'{self.name}[version="{self.versions or "*"}",when="{python}"]'

    def allows(self, version: str) -> bool:
        return self.holds is False or version in Requirement(self.name + self.versions).specifier


@dataclass
class Package:
    name: str
    version: str
    files: dict[str, bytes] = field(default_factory=dict)
    needs: list[Need] = field(default_factory=list)
    path: Path = Path()


@dataclass
class Release:
    """What a build against one release of `core` sees."""

    library: Path
    names: list[str]
    folder: str


class Family:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.random = folder, random.Random(seed)
        self.kind = self.random.choice(["glibc", "glibc", "musl", "conda"])
        self.packages: list[Package] = []
        self.linked = 0
        folder.mkdir()
        self.third = self.link("libthird.so.1", THIRD_NAMES)
        third_files = {f"{self.folder_of('third')}/libthird.so.1": self.third.read_bytes()}
        self.packages.append(Package("third", "1.0", third_files))
        style = self.random.choice(NAME_STYLES)
        self.names = [style.format(number) for number in range(6)]
        releases = {version: self.add_core(version) for version in VERSIONS}
        self.built_against = self.random.choice(VERSIONS)
        self.app = self.add_app(releases[self.built_against])
        for package in self.packages:
            self.pack(package)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def folder_of(self, package: str) -> str:
        return "lib" if self.kind == "conda" else f"{package}/lib"

    def link(
        self,
        soname: str,
        exports: list[str],
        imports: list[str] | None = None,
        needs: list[Path] | None = None,
        search: list[str] | None = None,
    ) -> Path:
        flags = ["-Wl,--no-as-needed", *map(str, needs or [])]
        if soname:
            flags.append(f"-Wl,-soname,{soname}")
        if search:
            tags = self.random.choice(["enable", "disable"])
            flags.append(f"-Wl,--{tags}-new-dtags,-rpath,{':'.join(search)}")
        self.linked += 1
        path = self.folder / f"linked-{self.linked}.so"
        path.write_bytes(builders.exporting(*exports, imports=imports or [], flags=flags))
        return path

    def require(self, package: Package, name: str, versions: str = "") -> None:
        """Directly, under a marker, or through the extra of a package in between."""
        way = self.random.choice(["direct", "marker", "between"])
        if way != "between":
            package.needs.append(Need(name, versions, holds=True if way == "marker" else None))
            return
        extra = "" if self.kind == "conda" else "libs"
        need = Need(name, versions, only_for_extra=extra)
        between = Package(f"kit{len(self.packages)}", package.version, needs=[need])
        self.packages.append(between)
        package.needs.append(Need(between.name, f"=={between.version}", extra=extra))

    def add_core(self, version: str) -> Release:
        core = Package("core", version)
        folder = self.folder_of("core") + ("/moved" if self.chance(0.1) else "")
        search = ["$ORIGIN", "$ORIGIN/" + relative(folder, self.folder_of("third"))]
        own = [name for name in self.names if self.chance(0.9)] + ["core_version"]
        visible, needs, files = list(own), [], {}
        if self.chance(0.3):
            second = self.link("libcore_extra.so", own[:2])
            files[f"{folder}/libcore_extra.so"] = second.read_bytes()
            own = own[2:]
            if self.chance(0.7):
                needs.append(second)
            else:
                visible = list(own)
        use_of_third = self.random.choice(["none", "none", "links", "has its code"])
        if use_of_third == "links":
            needs.append(self.third)
            self.require(core, "third")
        elif use_of_third == "has its code":
            own += THIRD_NAMES
        soname = "libcore.so.2" if self.chance(0.1) else "libcore.so.1"
        library = self.link(soname, own, needs=needs, search=search)
        files[f"{folder}/{soname}"] = library.read_bytes()
        if self.chance(0.3):
            self.packages.append(Package("parts", version, files))
            self.require(core, "parts", f"=={version}")
            helper = self.link("libcore_tools.so", ["core_tool"])
            files = {f"{folder}/libcore_tools.so": helper.read_bytes()}
        core.files = files
        self.packages.append(core)
        return Release(library, visible + (THIRD_NAMES if use_of_third != "none" else []), folder)

    def add_app(self, release: Release) -> Package:
        app = Package("app", "1.0")
        top = f"{SITE}/" if self.kind == "conda" else ""
        imports = self.random.sample(release.names, min(len(release.names), 3))
        needs, folders = [release.library], [release.folder]
        use_of_third = self.random.choice(["none", "none", "links", "bundles"])
        if use_of_third == "links":
            needs.append(self.third)
            folders.append(self.folder_of("third"))
            self.require(app, "third")
        elif use_of_third == "bundles":
            copy = self.link("libthird-1a2b3c4d.so.1", THIRD_NAMES)
            app.files[f"{top}app.libs/libthird-1a2b3c4d.so.1"] = copy.read_bytes()
            needs.append(copy)
            folders.append(f"{top}app.libs")
        if use_of_third != "none":
            imports = sorted({*imports, THIRD_NAMES[0]})
        search = ["$ORIGIN/" + relative(f"{top}app", folder) for folder in folders]
        module = self.link("", ["PyInit__ext"], imports, needs, search)
        app.files[top + MODULE] = module.read_bytes()
        self.declared = self.random.choice(
            [
                None,
                Need("core"),
                Need("core"),
                Need("core", f">={self.built_against}"),
                Need("core", f"<={self.built_against}", holds=True),
                Need("core", f"=={self.built_against}", holds=False),
            ]
        )
        if self.declared:
            app.needs.append(self.declared)
        self.packages.append(app)
        return app

    def pack(self, package: Package) -> None:
        place = (self.folder / "linux-64", package.name, package.version, package.files)
        if self.kind == "conda":
            depends = [need.for_conda() for need in package.needs]
            if package.name == "app":
                depends.append("python >=3.11,<3.12.0a0")
            package.path = builders.conda(*place, extension=".tar.bz2", depends=depends)
        else:
            metadata = "".join(f"Requires-Dist: {need.for_wheel()}\n" for need in package.needs)
            package.path = builders.wheel(*place, f"cp311-cp311-{TAGS[self.kind]}", metadata)

    def installed_with(self, version: str) -> list[Package]:
        """What an installer takes for `app` and that release of `core`."""
        taken = {"app": self.app}
        waiting = [Need("core", f"=={version}"), *self.app.needs]
        while waiting:
            need = waiting.pop(0)
            if need.name not in taken and need.holds is not False:
                taken[need.name] = next(
                    one
                    for one in self.packages
                    if one.name == need.name and need.allows(one.version)
                )
                waiting += taken[need.name].needs
        return list(taken.values())

    def install(self, version: str, interpreter: Path) -> Path:
        prefix = self.folder / f"env-{version}"
        (prefix / SITE).mkdir(parents=True)
        (prefix / SITE).with_name("os.py").touch()
        (prefix / "bin").mkdir()
        (prefix / "bin/python3.11").hardlink_to(interpreter)
        (prefix / "bin/python").symlink_to("python3.11")
        for package in self.installed_with(version):
            if self.kind == "conda":
                install_conda_package(package, prefix)
            else:
                with zipfile.ZipFile(package.path) as wheel:
                    wheel.extractall(prefix / SITE)
        return prefix

    def write_lock(self, version: str) -> Path:
        packages = self.installed_with(version)
        lines = [f"{one.name}=={one.version}" for one in packages]
        if self.kind == "conda":
            lines = ["@EXPLICIT", *(f"{one.path.as_uri()}#{sha256(one)}" for one in packages)]
        path = self.folder / "lock.txt"
        path.write_text("\n".join(lines) + "\n")
        return path


def relative(start: str, goal: str) -> str:
    return "../" * len(start.split("/")) + goal


def sha256(package: Package) -> str:
    return hashlib.sha256(package.path.read_bytes()).hexdigest()


def install_conda_package(package: Package, prefix: Path) -> None:
    for name, content in package.files.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_bytes(content)
    record = {
        "name": package.name,
        "version": package.version,
        "build": "0",
        "subdir": "linux-64",
        "depends": [need.for_conda() for need in package.needs],
        "files": list(package.files),
    }
    (prefix / "conda-meta").mkdir(exist_ok=True)
    (prefix / f"conda-meta/{package.name}-{package.version}-0.json").write_text(json.dumps(record))
