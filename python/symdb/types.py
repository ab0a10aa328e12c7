"""The main fields of the replies. schema.json describes them whole."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, NotRequired, TypedDict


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


class SourceOptions(TypedDict, total=False):
    index_url: str | Sequence[str]
    find_links: str | PathLike[str] | Sequence[str | PathLike[str]]
    channel: str | Sequence[str]
    connections: int
    retries: int
    timeout: int
    whole: bool
    jobs: int


class SyncOptions(SourceOptions, total=False):
    requirements: str | PathLike[str] | Sequence[str | PathLike[str]]
    """Files of requirements."""
    all: bool
    indexed: bool
    dependants: bool
    newest: int
    shard: str
    dry_run: bool
    ecosystem: Literal["conda", "wheel"]
    os: Literal["linux", "macos", "windows"]
    arch: str
    python: str


class FetchOptions(SourceOptions, total=False):
    fetch: bool
    max_download: int
    public_key: str | PathLike[str]


class CheckOptions(FetchOptions, total=False):
    python: str
    arch: str
    glibc: str
    strict: bool
    allow_unchecked: bool
    baseline: str | PathLike[str]
    update_baseline: bool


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


class Step(TypedDict):
    arguments: list[str]


class Fix(TypedDict):
    summary: str
    command: str | None
    steps: list[Step]
    package: str | None
    version: str | None
    verified: bool
    tested: str | None
    resolves: bool | None
    other_python: bool
    conflicts: list[str]
    requirements: list[str]
    replaces: list[str]
    persist: str | None


class Package(TypedDict):
    name: str
    version: str | None


class TriedBuild(TypedDict):
    package: Package
    summary: str


class Finding(TypedDict):
    cause: str
    confidence: Literal["proved", "likely", "unknown"]
    headline: str
    summary: str
    symbols: list[str]
    consumer: str | None
    provider: str | None
    consumer_package: Package | None
    provider_package: Package | None
    affected: list[str]
    evidence: list[str]
    facts: list[dict[str, Any]]
    """Each has a "kind", and the fields of that kind."""
    fixes: list[Fix]
    tried: list[TriedBuild]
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


class Unchecked(TypedDict):
    kind: str
    subject: str | None
    summary: str


class Diagnosis(TypedDict):
    errors: list[ReportedError]
    findings: list[Finding]
    notes: list[Note]
    unchecked: list[Unchecked]


class Range(TypedDict):
    package: str
    declared: str
    supported: str | None
    working: list[str]
    failing: list[str]


class LockedPackage(TypedDict):
    ecosystem: str
    package: str
    version: str | None


class Doubt(TypedDict):
    code: str
    message: str


class Checked(Diagnosis):
    requirements: list[Range]
    locked: list[LockedPackage]
    error: NotRequired[Doubt]
    """Nothing was found, and it is no pass, since a locked package could not be checked."""


class Failure(TypedDict):
    path: str
    cause: str


class Indexed(TypedDict):
    indexed: int
    already_indexed: int
    failed: list[Failure]
    artifacts: int


class Synced(Indexed):
    dry_run: bool
    total: int
    total_bytes: int
