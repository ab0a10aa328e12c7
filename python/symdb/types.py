"""The main fields of the replies. schema.json describes them whole."""

from collections.abc import Sequence
from typing import Literal, TypedDict


class Filters(TypedDict, total=False):
    package: str | Sequence[str]
    ecosystem: Literal["conda", "wheel"]
    os: Literal["linux", "macos", "windows"]
    arch: str
    python: str
    kind: Literal["shared", "executable", "static"]
    limit: int


class PagedFilters(Filters, total=False):
    after: str | None


class Match(TypedDict):
    ecosystem: str
    package: str
    version: str
    build: str | None
    artifact: str
    sha256: str
    yanked: bool
    os: str
    arch: str
    path: str
    kind: str
    name: str
    symbol_version: str | None


class Relative(TypedDict):
    name: str
    demangled: str
    differences: list[str]
    details: list[str]
    matches: list[Match]


class Versions(TypedDict):
    ecosystem: str
    package: str
    os: str
    arch: str
    versions: list[str]


class Lookup(TypedDict):
    symbol: str
    demangled: str
    total: int
    total_exact: bool
    next: str | None
    matches: list[Match]
    absent: list[Versions]
    relatives: list[Relative]


class HistoryEntry(TypedDict):
    version: str
    state: Literal["exported", "relative", "absent", "unknown"]
    names: list[str]
    dependency: str | None
    artifacts: list[str]


class Timeline(TypedDict):
    ecosystem: str
    package: str
    os: str
    arch: str
    versions: list[HistoryEntry]


class History(TypedDict):
    symbol: str
    demangled: str
    timelines: list[Timeline]
    complete: bool


class Fix(TypedDict):
    summary: str
    command: str | None
    package: str | None
    version: str | None
    verified: bool
    conflicts: list[str]


class Finding(TypedDict):
    cause: str
    confidence: Literal["proved", "likely", "unknown"]
    summary: str
    symbols: list[str]
    consumer: str | None
    provider: str | None
    affected: list[str]
    evidence: list[str]
    fixes: list[Fix]
    error: int | None


class ReportedError(TypedDict):
    kind: str
    symbol: str | None
    symbol_version: str | None
    library: str | None
    consumer: str | None
    provider: str | None


class Note(TypedDict):
    code: str
    summary: str
    details: list[str]


class Diagnosis(TypedDict):
    errors: list[ReportedError]
    findings: list[Finding]
    notes: list[Note]


class Failure(TypedDict):
    path: str
    cause: str


class Indexed(TypedDict):
    indexed: int
    already_indexed: int
    failed: list[Failure]
    artifacts: int
