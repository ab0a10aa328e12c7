"""The program's own description of its commands; api/commands/description.cc writes it."""

from __future__ import annotations

import json
from typing import Literal, TypedDict, cast

from ._session import call_once


class Offered(TypedDict):
    in_library: bool
    in_index: bool
    over_http: bool


class Parameter(Offered):
    name: str
    help: str
    takes: Literal["nothing", "text", "number", "path"]
    choices: list[str]
    repeats: bool
    required: bool


class Command(Offered):
    name: str
    summary: str
    description: str
    agent_tool: str | None
    operands: list[Parameter]
    options: list[Parameter]


def commands() -> list[Command]:
    return cast("list[Command]", json.loads(call_once("describe", []))["commands"])
