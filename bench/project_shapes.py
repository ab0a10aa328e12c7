"""Makes up a project over tiny_registry's packages from a seed, and writes it for its tool."""

import json
import random
from dataclasses import dataclass, field, replace
from pathlib import Path

from tiny_registry import OTHER_SUBDIR, PYTHON, SUBDIR, VERSION, Registries

TOOLS = ("uv", "poetry", "uv", "pdm", "pixi")
HERE = ("sys_platform == 'linux'", "python_version >= '3.9'", "os_name != 'nt'")
ELSEWHERE = ("sys_platform == 'win32'", "sys_platform == 'darwin'")
MAKE_VENV = f"uv venv -q --allow-existing -p {PYTHON}"
# A list is "main", "member", or the name of a group or an extra.
GROUPS = ("dev", "docs")
EXTRAS = ("cpu", "gpu")


@dataclass(frozen=True)
class Entry:
    name: str
    range: str = ""
    where: str = "main"
    marker: str = ""

    def text(self) -> str:
        return f"{self.name}{self.range}" + (f"; {self.marker}" if self.marker else "")


@dataclass
class Shape:
    seed: int
    tool: str
    provider: str
    consumers_list: str
    entries: list[Entry] = field(default_factory=list)
    traits: set[str] = field(default_factory=set)

    def listed(self, where: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.where == where]

    def array(self, where: str, *more: str) -> str:
        return json.dumps([*(entry.text() for entry in self.listed(where)), *more])


TRAITS = {
    "uv": ["conflicts", "default-groups", "uv.toml", "virtual-root", "first-index", "own-extra"],
    "poetry": ["legacy", "supplemental"],
    "pdm": ["legacy"],
    "pixi": ["two-platforms", "pyproject"],
}


def add_providers_entries(shape: Shape, chance: random.Random) -> None:
    where = shape.consumers_list
    if "drift" in shape.traits:
        shape.entries.append(Entry(shape.provider, "<2", where))
        return
    needs_entry = shape.provider == "own" and "first-index" not in shape.traits
    if not needs_entry and chance.random() < 0.3:
        return
    entry = Entry(shape.provider, chance.choice(["", ">=1", ">=2", "==2.0"]), where)
    if chance.random() < 0.4:
        entry = replace(entry, marker=HERE[0])
        if shape.tool == "poetry":  # It would lock the stranger's package for the other platforms.
            shape.entries[0] = replace(shape.entries[0], marker=HERE[0])
        if chance.random() < 0.5:
            shape.entries.append(replace(entry, range=">=2", marker=ELSEWHERE[0]))
    shape.entries.append(entry)
    if where != "dev" and "virtual-root" not in shape.traits and chance.random() < 0.3:
        shape.entries.append(Entry(shape.provider, ">=2", "dev"))


def make_shape(seed: int) -> Shape:
    chance = random.Random(seed)
    tool = TOOLS[seed % len(TOOLS)]
    traits = {trait for trait in TRAITS[tool] if chance.random() < 0.35}
    traits |= {"drift"} if tool != "pixi" and chance.random() < 0.12 else set()
    lists = ["main", *GROUPS, *EXTRAS, *(["member"] if tool == "uv" else [])]
    if "virtual-root" in traits:
        lists = ["member", *GROUPS]
        traits -= {"conflicts", "own-extra"}
    where = chance.choice([one for one in lists if one != "gpu"])
    shape = Shape(seed, tool, chance.choice(["core", "own"]), where, traits=traits)
    shape.entries.append(Entry(f"{shape.provider}app", where=where))
    add_providers_entries(shape, chance)
    names = ["alder", "cedar", "dogwood", "elm", "fir", "hazel"]
    for name in chance.sample(names, chance.randint(2, 5)):
        extra = "[more]" if name == "cedar" and tool != "pixi" else ""
        marker = chance.choice(["", "", *HERE, *ELSEWHERE])
        range_ = chance.choice(["", "<2", ">=2"])
        shape.entries.append(Entry(name + extra, range_, chance.choice(lists), marker))
    if chance.random() < 0.5 and tool != "pdm":  # A fork, which one pdm.lock target cannot have.
        where = chance.choice(lists)
        shape.entries += [
            Entry("ivy", "<2", where, HERE[0]),
            Entry("ivy", ">=2", where, ELSEWHERE[0]),
        ]
    if "conflicts" in traits:
        shape.entries += [Entry("juniper", "<2", "cpu"), Entry("juniper", ">=2", "gpu")]
    return shape


def head(name: str) -> str:
    return f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">={VERSION}"\n'


def standard_lists(shape: Shape, *more: str) -> str:
    extras = "".join(f"{extra} = {shape.array(extra)}\n" for extra in EXTRAS)
    main = f"dependencies = {shape.array('main', *more)}\n"
    return f"{head('mine')}{main}[project.optional-dependencies]\n{extras}"


def groups(shape: Shape, table: str, *more_in_dev: str) -> str:
    return f"[{table}]\ndev = {shape.array('dev', *more_in_dev)}\ndocs = {shape.array('docs')}\n"


def uv_files(shape: Shape, registries: Registries) -> dict[str, str]:
    traits = shape.traits
    is_explicit = "first-index" not in traits
    private = f'name = "team"\nurl = "{registries.private}/simple"\n'
    private += f"explicit = {json.dumps(is_explicit)}\n"
    public = f'url = "{registries.public}/simple"\ndefault = true\n'
    tie = 'own = { index = "team" }\n' if is_explicit and shape.provider == "own" else ""
    has_root = "virtual-root" not in traits
    root = standard_lists(shape, "part") if has_root else ""
    root += groups(shape, "dependency-groups", *(["mine[cpu]"] if "own-extra" in traits else []))
    root += "[tool.uv]\n"
    root += 'default-groups = ["docs"]\n' if "default-groups" in traits else ""
    root += (
        'conflicts = [[{ extra = "cpu" }, { extra = "gpu" }]]\n' if "conflicts" in traits else ""
    )
    root += '[tool.uv.workspace]\nmembers = ["parts/*"]\n[tool.uv.sources]\n'
    root += "part = { workspace = true }\n" if has_root else ""
    is_in_root = any(one.name == "own" and one.where != "member" for one in shape.entries)
    root += tie if is_in_root else ""
    root += f"[[tool.uv.index]]\n{private}[[tool.uv.index]]\n{public}"
    member = f"{head('part')}dependencies = {shape.array('member')}\n[tool.uv]\npackage = false\n"
    member += f"[tool.uv.sources]\n{tie}" if shape.consumers_list == "member" else ""
    files = {"pyproject.toml": root, "parts/one/pyproject.toml": member}
    if "uv.toml" in traits:
        files["uv.toml"] = f"[[index]]\n{private}[[index]]\n{public}"
    return files


def poetry_table(entries: list[Entry], optional: bool = False) -> str:
    constraints: dict[str, list[str]] = {}
    for entry in entries:
        name = entry.name.removesuffix("[more]")
        keys = [f'version = "{entry.range or "*"}"']
        keys += ['extras = ["more"]'] if name != entry.name else []
        keys += [f'markers = "{entry.marker}"'] if entry.marker else []
        keys += ['source = "team"'] if name == "own" else []
        keys += ["optional = true"] if optional else []
        constraints.setdefault(name, []).append(f"{{ {', '.join(keys)} }}")
    return "".join(
        f"{name} = {tables[0] if len(tables) == 1 else '[' + ', '.join(tables) + ']'}\n"
        for name, tables in constraints.items()
    )


def poetry_files(shape: Shape, registries: Registries) -> dict[str, str]:
    text = "[tool.poetry]\npackage-mode = false\n"
    if "legacy" in shape.traits:
        text += f'[tool.poetry.dependencies]\npython = "^{VERSION}"\n'
        text += poetry_table(shape.listed("main"))
        text += "".join(poetry_table(shape.listed(extra), optional=True) for extra in EXTRAS)
        text += "[tool.poetry.extras]\n"
        for extra in EXTRAS:
            names = {entry.name.removesuffix("[more]") for entry in shape.listed(extra)}
            text += f"{extra} = {json.dumps(sorted(names))}\n"
    else:
        text = standard_lists(shape) + text
        if shape.provider == "own" and shape.consumers_list not in GROUPS:
            text += '[tool.poetry.dependencies]\nown = { source = "team" }\n'
    text += "[tool.poetry.group.docs]\noptional = true\n"
    for group in GROUPS:
        text += f"[tool.poetry.group.{group}.dependencies]\n{poetry_table(shape.listed(group))}"
    priority = "supplemental" if "supplemental" in shape.traits else "explicit"
    text += f'[[tool.poetry.source]]\nname = "usual"\nurl = "{registries.public}/simple"\n'
    text += f'[[tool.poetry.source]]\nname = "team"\nurl = "{registries.private}/simple"\n'
    return {"pyproject.toml": f'{text}priority = "{priority}"\n'}


def pdm_files(shape: Shape, registries: Registries) -> dict[str, str]:
    text = standard_lists(shape) + "[tool.pdm]\ndistribution = false\n"
    is_legacy = "legacy" in shape.traits
    text += groups(shape, "tool.pdm.dev-dependencies" if is_legacy else "dependency-groups")
    text += f'[[tool.pdm.source]]\nname = "pypi"\nurl = "{registries.public}/simple"\n'
    text += f'[[tool.pdm.source]]\nname = "team"\nurl = "{registries.private}/simple"\n'
    return {"pyproject.toml": text + 'include_packages = ["own"]\n'}


def pixi_files(shape: Shape, registries: Registries) -> dict[str, str]:
    platforms = [SUBDIR, OTHER_SUBDIR] if "two-platforms" in shape.traits else [SUBDIR]
    channels = [registries.public, registries.private]
    tables = {"workspace": f"channels = {json.dumps(channels)}\n"}
    tables["workspace"] += f"platforms = {json.dumps(platforms)}\n"
    tables["environments"] = 'default = ["dev", "cpu"]\nother = ["dev", "docs", "gpu"]\n'
    tables |= {f"feature.{name}.dependencies": "" for name in (*GROUPS, *EXTRAS)}
    targets = dict(zip(HERE, (SUBDIR, "linux", "unix"), strict=True))
    for entry in shape.entries:
        if entry.marker in ELSEWHERE and len(platforms) == 1:
            continue
        table = "" if entry.where == "main" else f"feature.{entry.where}."
        table += f"target.{targets.get(entry.marker, OTHER_SUBDIR)}." if entry.marker else ""
        channel = f', channel = "{registries.private}"' if entry.name == "own" else ""
        line = f'{entry.name} = {{ version = "{entry.range or "*"}"{channel} }}\n'
        tables[f"{table}dependencies"] = tables.get(f"{table}dependencies", "") + line
    if "pyproject" not in shape.traits:
        return {"pixi.toml": "".join(f"[{name}]\n{lines}" for name, lines in tables.items())}
    text = "".join(f"[tool.pixi.{name}]\n{lines}" for name, lines in tables.items())
    return {"pyproject.toml": head("mine") + text}


def write_project(shape: Shape, registries: Registries, folder: Path) -> None:
    writers = {"uv": uv_files, "poetry": poetry_files, "pdm": pdm_files, "pixi": pixi_files}
    for name, text in writers[shape.tool](shape, registries).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@dataclass
class Commands:
    lock: str
    plain_sync: str  # It fails if the lock is out of date.
    consumers_sync: str  # The same, with the part that has the consumer.
    environment: str = ".venv"


def commands_of(shape: Shape) -> Commands:
    where = shape.consumers_list
    if shape.tool == "uv":
        option = {"cpu": "--extra cpu", "docs": "--group docs", "dev": "--group dev"}.get(where, "")
        sync = f"uv sync --locked -p {PYTHON}"
        return Commands(f"uv lock -p {PYTHON}", sync, f"{sync} {option}")
    if shape.tool == "poetry":
        option = {"cpu": "--extras cpu", "docs": "--with docs"}.get(where, "")
        sync = f"{MAKE_VENV}; poetry install"
        return Commands(f"{MAKE_VENV}; poetry lock", sync, f"{sync} {option}")
    if shape.tool == "pdm":
        sync = f"{MAKE_VENV}; pdm install --check"
        lock = "pdm lock -G cpu -G dev -G docs" if where == "cpu" else "pdm lock"
        if any(
            entry.name == "fir" for entry in shape.entries
        ):  # It forks, and so needs two targets.
            lock = f"{lock} --python '<3.12'; {lock} --python '>=3.12' --append"
        return Commands(f"{MAKE_VENV}; {lock}", sync, sync)
    name = "other" if where == "docs" else "default"
    sync = "pixi install --locked"
    return Commands("pixi lock", sync, f"{sync} -e {name}", f".pixi/envs/{name}")
