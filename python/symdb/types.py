"""The options and the replies. scripts/generate_types.py writes this file."""

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict


class Filters(TypedDict, total=False):
    package: str | Sequence[str] | None
    ecosystem: Literal["conda", "wheel"] | None
    os: Literal["linux", "macos", "windows"] | None
    arch: Literal["x86_64", "aarch64"] | None
    python: str | None
    kind: Literal["shared", "executable", "static"] | None
    limit: int | None


class PagedFilters(TypedDict, total=False):
    package: str | Sequence[str] | None
    ecosystem: Literal["conda", "wheel"] | None
    os: Literal["linux", "macos", "windows"] | None
    arch: Literal["x86_64", "aarch64"] | None
    python: str | None
    kind: Literal["shared", "executable", "static"] | None
    limit: int | None
    after: str | None


class SyncOptions(TypedDict, total=False):
    requirements: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    all: bool | None
    indexed: bool | None
    dependants: bool | None
    newest: int | None
    one_python: bool | None
    max_download: int | None
    max_hours: str | None
    shard: str | None
    dry_run: bool | None
    jobs: int | None
    ecosystem: Literal["conda", "wheel"] | None
    os: Literal["linux", "macos", "windows"] | None
    arch: Literal["x86_64", "aarch64"] | None
    python: str | None
    index_url: str | Sequence[str] | None
    find_links: str | Sequence[str] | None
    channel: str | Sequence[str] | None
    whole: bool | None
    connections: int | None
    retries: int | None
    timeout: int | None


class FetchOptions(TypedDict, total=False):
    fetch: bool | None
    max_download: int | None
    jobs: int | None
    index_url: str | Sequence[str] | None
    find_links: str | Sequence[str] | None
    channel: str | Sequence[str] | None
    whole: bool | None
    connections: int | None
    retries: int | None
    timeout: int | None
    public_key: str | PathLike[str] | None


class CheckOptions(TypedDict, total=False):
    python: str | None
    os: Literal["linux", "macos", "windows"] | None
    arch: Literal["x86_64", "aarch64"] | None
    glibc: str | None
    macos: str | None
    root: str | PathLike[str] | None
    image: str | PathLike[str] | None
    strict: bool | None
    allow_unchecked: bool | None
    baseline: str | PathLike[str] | None
    update_baseline: bool | None
    fetch: bool | None
    max_download: int | None
    jobs: int | None
    index_url: str | Sequence[str] | None
    find_links: str | Sequence[str] | None
    channel: str | Sequence[str] | None
    whole: bool | None
    connections: int | None
    retries: int | None
    timeout: int | None
    public_key: str | PathLike[str] | None


class PickOptions(TypedDict, total=False):
    file: str | PathLike[str] | None
    env: str | PathLike[str] | None
    ecosystem: Literal["conda", "wheel"] | None
    python: str | None
    os: Literal["linux", "macos", "windows"] | None
    arch: Literal["x86_64", "aarch64"] | None
    glibc: str | None
    macos: str | None
    root: str | PathLike[str] | None
    image: str | PathLike[str] | None
    no_resolver: bool | None
    allow_unchecked: bool | None
    fetch: bool | None
    max_download: int | None
    jobs: int | None
    index_url: str | Sequence[str] | None
    find_links: str | Sequence[str] | None
    channel: str | Sequence[str] | None
    whole: bool | None
    connections: int | None
    retries: int | None
    timeout: int | None
    public_key: str | PathLike[str] | None


class Versions(TypedDict):
    os: Literal["linux", "macos", "windows"]
    arch: Literal["x86_64", "aarch64"]
    ecosystem: str
    package: str
    versions: list[str]


class SearchedSearched(TypedDict):
    artifacts: int
    packages: int
    exact: bool
    lacks_published: bool
    filters: list[str]
    not_indexed: list[str]
    in_builtin: bool


class _Match(TypedDict):
    ecosystem: Literal["conda", "wheel"]
    package: str
    version: str
    artifact: str
    sha256: str
    build: str | None
    source: str | None
    tags: list[str]
    yanked: bool
    os: Literal["linux", "macos", "windows"]
    arch: Literal["x86_64", "aarch64"]
    path: str
    member: str | None
    kind: Literal["shared", "executable", "static"]
    name: str
    symbol_version: str | None
    default_version: bool
    binding: Literal["global", "weak", "unique"]
    type: Literal["notype", "object", "func", "common", "tls", "ifunc"]


class Match(_Match, total=False):
    library: str | None
    use: Literal["never", "lazy", "eager"]
    demangled: str
    copy_relocation: bool
    forwarded_to: str


class Relative(TypedDict):
    name: str
    demangled: str
    differences: list[str]
    details: list[str]
    total: int
    total_exact: bool
    next: str | None
    matches: list[Match]


class Lookup(TypedDict):
    schema: Literal[1]
    symbol: str
    demangled: str
    spelling: Literal["raw", "demangled", "qualified-name"]
    repairs: list[str]
    total: int
    total_exact: bool
    next: str | None
    absent: list[Versions]
    undetermined: list[Versions]
    searched: SearchedSearched
    matches: list[Match]
    relatives: list[Relative]


class HistoryNames(TypedDict):
    name: str
    demangled: str
    differences: list[str]
    details: list[str]


class HistoryEntry(TypedDict):
    version: str
    state: Literal["exported", "relative", "absent", "unknown"]
    names: list[str]
    dependency: str | None
    artifacts: list[str]


class Timeline(TypedDict):
    os: Literal["linux", "macos", "windows"]
    arch: Literal["x86_64", "aarch64"]
    ecosystem: str
    package: str
    versions: list[HistoryEntry]


class History(TypedDict):
    schema: Literal[1]
    symbol: str
    demangled: str
    spelling: Literal["raw", "demangled", "qualified-name"]
    repairs: list[str]
    searched: SearchedSearched
    names: list[HistoryNames]
    timelines: list[Timeline]
    complete: bool


class _ReportedError(TypedDict):
    kind: Literal["symbol", "version", "library", "refusal", "link", "unnamed", "stand-in"]
    symbol: str | None
    symbol_version: str | None
    library: str | None
    consumer: str | None
    provider: str | None
    os: str
    repairs: list[str]


class ReportedError(_ReportedError, total=False):
    message: str | None


class PackageOrNull(TypedDict):
    name: str
    version: str | None


class FixSteps(TypedDict):
    arguments: list[str]


class _Fix(TypedDict):
    summary: str
    command: str | None
    package: str | None
    version: str | None
    verified: bool
    conflicts: list[str]


class Fix(_Fix, total=False):
    other_python: bool
    tested: str | None
    resolves: bool | None
    requirements: list[str]
    replaces: list[str]
    steps: list[FixSteps]
    persist: str | None


class FindingTried(TypedDict):
    package: PackageOrNull | None
    summary: str


class _Finding(TypedDict):
    cause: str
    confidence: Literal["proved", "likely", "unknown"]
    summary: str
    message: str | None
    library: str | None
    consumer: str | None
    provider: str | None
    consumer_package: PackageOrNull | None
    provider_package: PackageOrNull | None
    id: str | None
    symbols: list[str]
    affected: list[str]
    evidence: list[str]
    facts: list[dict[str, Any]]
    fixes: list[Fix]
    error: int | None


class Finding(_Finding, total=False):
    observed: bool
    headline: str
    tried: list[FindingTried]


class Note(TypedDict):
    code: str
    summary: str
    details: list[str]


class Unchecked(TypedDict):
    kind: str
    subject: str | None
    summary: str


class DiagnosisEnvironment(TypedDict):
    prefix: str
    kind: str
    libc: str
    checked: int


class Doubt(TypedDict):
    code: Literal["not-checked"]
    message: str


class _Diagnosis(TypedDict):
    schema: Literal[1]
    errors: list[ReportedError]
    findings: list[Finding]
    notes: list[Note]
    unchecked: list[Unchecked]
    environment: None | DiagnosisEnvironment
    python: str | None
    os: Literal["linux", "macos", "windows"]
    arch: str | None
    has_index: bool


class Diagnosis(_Diagnosis, total=False):
    error: Doubt


class CheckedLocked(TypedDict):
    ecosystem: Literal["conda", "wheel"]
    package: str
    version: str | None


class CheckedRequirements(TypedDict):
    package: str
    declared: str
    supported: str | None
    working: list[str]
    failing: list[str]


class _Checked(TypedDict):
    schema: Literal[1]
    errors: list[ReportedError]
    findings: list[Finding]
    notes: list[Note]
    unchecked: list[Unchecked]
    environment: None | DiagnosisEnvironment
    python: str | None
    os: Literal["linux", "macos", "windows"]
    arch: str | None
    has_index: bool
    requirements: list[CheckedRequirements]


class Checked(_Checked, total=False):
    error: Doubt
    locked: list[CheckedLocked]


class Release(TypedDict):
    package: str
    version: str


class PickedRejected(TypedDict):
    package: str
    version: str
    finding: Finding


class Conflict(TypedDict):
    packages: list[str]
    findings: list[Finding]
    refusal: str | None
    would_change: list[Release]


class _Picked(TypedDict):
    schema: Literal[1]
    pins: list[Release]
    rejected: list[PickedRejected]
    unchecked: list[Unchecked]
    findings: list[Finding]
    conflict: None | Conflict
    steps: list[list[str]]
    resolver: str | None
    python: str
    os: Literal["linux", "macos", "windows"]
    arch: str


class Picked(_Picked, total=False):
    error: Doubt


class Failure(TypedDict):
    path: str
    cause: str


class IndexedIncomplete(TypedDict):
    path: str
    unreadable: list[Failure]


class IndexedSkipped(TypedDict):
    reason: str
    count: int


class Indexed(TypedDict):
    schema: Literal[1]
    indexed: int
    already_indexed: int
    passed_over: int
    binary_count: int
    symbol_count: int
    packed_bytes: int
    artifacts: int
    failed: list[Failure]
    incomplete: list[IndexedIncomplete]
    skipped: list[IndexedSkipped]
    seconds: float
    interrupted: bool


class SyncedFiles(TypedDict):
    ecosystem: Literal["conda", "wheel"]
    package: str
    version: str
    artifact: str
    sha256: str
    build: str | None
    source: str | None
    tags: list[str]
    yanked: bool
    size: int


class Synced(TypedDict):
    schema: Literal[1]
    indexed: int
    already_indexed: int
    passed_over: int
    binary_count: int
    symbol_count: int
    packed_bytes: int
    artifacts: int
    failed: list[Failure]
    incomplete: list[IndexedIncomplete]
    skipped: list[IndexedSkipped]
    seconds: float
    interrupted: bool
    dry_run: bool
    total: int
    total_bytes: int
    without_size: int
    updated: int
    left: int
    unlisted: int
    received_bytes: int
    requests: int
    files: list[SyncedFiles]
