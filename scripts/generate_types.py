#!/usr/bin/env python3
"""Print python/symdb/types.py, from api/schema.json and the commands of the built program.

PYTHONPATH=build/python scripts/generate_types.py > types.new && mv types.new python/symdb/types.py
"""

import json
import keyword
from pathlib import Path
from typing import Any, NamedTuple

from symdb._commands import Parameter, commands

Schema = dict[str, Any]
SCHEMA = Path(__file__).parents[1] / "api/schema.json"
# The replies that the package's functions return. Those that they hold come along.
REPLIES = {
    "who-exports": "Lookup",
    "history": "History",
    "explain": "Diagnosis",
    "check": "Checked",
    "pick": "Picked",
    "index": "Indexed",
    "sync": "Synced",
}
# The further keywords of a function: whose options they are, and those that it names itself.
OPTIONS = {
    "Filters": ("history", []),
    "PagedFilters": ("who-exports", []),
    "SyncOptions": ("sync", []),
    "FetchOptions": ("explain", ["env", "root"]),
    "CheckOptions": ("check", []),
    "PickOptions": ("pick", []),
}
PLAIN_TYPES = {
    "string": "str",
    "integer": "int",
    "boolean": "bool",
    "number": "float",
    "null": "None",
}
HEAD = """\
\"\"\"The options and the replies. scripts/generate_types.py writes this file.\"\"\"

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict
"""


class Field(NamedTuple):
    kind: str
    is_required: bool


def class_name(name: str) -> str:
    return REPLIES.get(name) or name.replace("_", "-").title().replace("-", "")


def literal(values: list[object]) -> str:
    texts = [json.dumps(one) if isinstance(one, str) else repr(one) for one in values]
    return f"Literal[{', '.join(texts)}]"


def typed_dict(name: str, fields: dict[str, str], bases: str = "TypedDict") -> str:
    if any(map(keyword.iskeyword, fields)):
        pairs = ", ".join(f'"{key}": {kind!r}' for key, kind in fields.items())
        return f'{name} = {bases}("{name}", {{{pairs}}})\n'
    lines = "".join(f"    {key}: {kind}\n" for key, kind in fields.items())
    return f"class {name}({bases}):\n{lines}"


def reply_class(name: str, fields: dict[str, Field]) -> str:
    """Python 3.8 has no NotRequired, so the required keys of a mixed class are in its base."""
    required = {key: field.kind for key, field in fields.items() if field.is_required}
    optional = {key: field.kind for key, field in fields.items() if not field.is_required}
    if not optional:
        return typed_dict(name, required)
    if not required:
        return typed_dict(name, optional, "TypedDict, total=False")
    base = typed_dict(f"_{name}", required)
    return base + "\n\n" + typed_dict(name, optional, f"_{name}, total=False")


class ReplyTypes:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions
        self.classes: dict[str, str] = {}  # Each comes after those that it uses.

    def _target(self, schema: Schema) -> tuple[str, Schema]:
        name = schema["$ref"].rpartition("/")[2]
        return class_name(name), self._definitions[name]

    def _fields(self, name: str, schema: Schema) -> dict[str, Field]:
        fields = self._fields(*self._target(schema)) if "$ref" in schema else {}
        for part in schema.get("allOf", []):
            fields |= self._fields(name, part)
        for key, value in schema.get("properties", {}).items():
            kind = self.type_of(name + class_name(key), value)
            fields[key] = Field(kind, key in schema.get("required", []))
        return fields

    def _type_of_kind(self, name: str, schema: Schema, kind: str) -> str:
        if kind == "array":
            return f"list[{self.type_of(name, schema.get('items', {}))}]"
        if kind != "object":
            return PLAIN_TYPES[kind]
        if schema.get("additionalProperties") or not (fields := self._fields(name, schema)):
            return "dict[str, Any]"
        self.classes[name] = reply_class(name, fields)
        return name

    def type_of(self, name: str, schema: Schema) -> str:
        if "$ref" in schema and "properties" not in schema:
            return self.type_of(*self._target(schema))
        if "enum" in schema or "const" in schema:
            return literal(schema.get("enum") or [schema["const"]])
        if "anyOf" in schema:
            return " | ".join(self.type_of(name, one) for one in schema["anyOf"])
        kinds = schema.get("type", "object")
        kinds = [kinds] if isinstance(kinds, str) else kinds
        return " | ".join(self._type_of_kind(name, schema, kind) for kind in kinds)


def option_type(option: Parameter) -> str:
    kinds = {"nothing": "bool", "number": "int", "path": "str | PathLike[str]", "text": "str"}
    kind = literal(list(option["choices"])) if option["choices"] else kinds[option["takes"]]
    return f"{kind} | Sequence[{kind}] | None" if option["repeats"] else f"{kind} | None"


def option_classes() -> list[str]:
    by_name = {command["name"]: command for command in commands()}
    classes = []
    for name, (command, named) in OPTIONS.items():
        fields = {
            option["name"].replace("-", "_"): option_type(option)
            for option in by_name[command]["options"]
            if option["in_library"] and option["name"] not in named
        }
        if "fetch" in fields:
            fields["public_key"] = "str | PathLike[str] | None"
        classes.append(typed_dict(name, fields, "TypedDict, total=False"))
    return classes


def main() -> None:
    definitions = json.loads(SCHEMA.read_text())["$defs"]
    replies = ReplyTypes(definitions)
    for command, name in REPLIES.items():
        replies.type_of(name, definitions[command])
    print("\n\n".join([HEAD, *option_classes(), *replies.classes.values()]), end="")


if __name__ == "__main__":
    main()
