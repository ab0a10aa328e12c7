#include "indexer/lists/package_list.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/escape.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/packaging/requirement.h"
#include "core/packaging/url.h"
#include "core/records/conda_record.h"
#include "indexer/lists/formats.h"
#include "indexer/settings/surroundings.h"

namespace symdb {
namespace {

bool HasLineStarting(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(Split(text, '\n'), [starts](std::string_view line) {
    return std::ranges::any_of(
        starts, [line](std::string_view start) { return Trim(line).starts_with(start); });
  });
}

// As `conda list --export` writes them: "numpy=1.26.4=py311h64a7726_0".
bool HasCondaPins(std::string_view text) {
  return std::ranges::any_of(Split(text, '\n'), [](std::string_view line) {
    const std::vector<std::string_view> parts = Split(Trim(line), '=');
    return parts.size() == 3 && !parts[1].empty() &&
           line.find_first_of("<>!~; #/") == std::string_view::npos;
  });
}

// pip-compile and uv say so in the comment at the top.
std::optional<PythonVersion> PythonInHeader(std::string_view text) {
  constexpr size_t kHeaderBytes = 1024;
  for (const std::string_view mark :
       {"pip-compile with Python ", "--python-version ", "--python-version="}) {
    const size_t at = text.substr(0, kHeaderBytes).find(mark);
    if (at == std::string_view::npos) continue;
    std::string_view rest = text.substr(at + mark.size());
    const StatusOr<PythonVersion> python =
        PythonVersion::Parse(ConsumeWhile(rest, std::not_fn(IsSpace)));
    if (python.ok()) return *python;
  }
  return std::nullopt;
}

Status RefuseWhatIsNoList(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    return Invalid("it holds zero bytes, as UTF-16 without its mark does: save it as UTF-8");
  if (text.starts_with("version https:"))
    return Invalid("it is a Git LFS pointer: run `git lfs pull`");
  if (HasLineStarting(text, {"<<<<<<< "})) return Invalid("it has the marks of a merge conflict");
  if (Trim(text).starts_with('<')) return Invalid("it is a web page: save the raw file instead");
  if (text.starts_with("{\\rtf")) return Invalid("it is rich text: save it as plain text");
  if (Trim(text).starts_with('{'))
    return Invalid("it is JSON: for a Pipfile.lock, give what `pipenv requirements` prints");
  if (HasLineStarting(text, {"content_hash:"}))
    return Invalid("it is conda-lock's own format: give what `conda-lock render` writes");
  return OkStatus();
}

Status ParseAnyList(const std::string& text, const std::string& path, bool conda,
                    PackageList& list) {
  RETURN_IF_ERROR(RefuseWhatIsNoList(text));
  StatusOr<Lock> lock;
  if (HasLineStarting(text, {"[[", "[project", "[tool.", "[workspace]", "[metadata]",
                             "[build-system]", "lock-version ="})) {
    lock = ParseTomlLock(text, path);
  } else if (HasLineStarting(text, {"@EXPLICIT"})) {
    lock = ParseExplicitList(text, path, list.is_foreign);
  } else if (HasLineStarting(text, {"environments:"})) {
    lock = ParsePixiLock(text, path);
  } else if (HasLineStarting(text, {"dependencies:"})) {
    return ParseCondaEnvironment(text, path, list);
  } else if (conda || HasCondaPins(text)) {
    ParseCondaSpecs(text, list);
    return OkStatus();
  } else {
    list.python = PythonInHeader(text);
    return ParsePipRequirements(text, path, list);
  }
  RETURN_IF_ERROR(lock.status());
  if (lock->packages.size() > limits::kLockedPackages)
    return OverLimit("it has more than ", Grouped(limits::kLockedPackages), " packages");
  lock->path = path;
  list.locks.push_back(*std::move(lock));
  return OkStatus();
}

// Nothing if it allows more than one version. A constraint may pin it.
std::optional<std::string> PinnedVersion(const Requirement& requirement,
                                         std::span<const Requirement> constraints) {
  for (std::string_view clause : Split(requirement.versions, ',')) {
    clause = Trim(clause);
    if (!clause.ends_with('*') && (ConsumePrefix(clause, "===") || ConsumePrefix(clause, "==")))
      return std::string(Trim(clause));
  }
  for (const Requirement& constraint : constraints) {
    if (constraint.name != requirement.name) continue;
    if (std::optional<std::string> version = PinnedVersion(constraint, {})) return version;
  }
  return std::nullopt;
}

// "NAME @ ADDRESS ; MARKER", or only an address or a path.
LockedPackage PackageAtPlace(const std::string& line) {
  const std::optional<Requirement> named = Requirement::Parse(Ecosystem::kWheel, line);
  const bool has_name = named && named->by_url;
  const std::vector<std::string_view> words =
      Words(std::string_view(line).substr(has_name ? line.find('@') + 1 : 0));
  std::string_view place = words.empty() ? "" : words[0];
  ConsumeSuffix(place, ";");
  LockedPackage package{.name = has_name ? named->name : WithoutCredentials(place),
                        .marker = has_name ? named->marker : "",
                        .is_project = place == "." || place.starts_with(".["),
                        .lists_files = true};
  if (std::optional<LockedFile> file = LockedFile::At(AsUrl(std::string(place)))) {
    package.name = file->info.name;
    package.version = file->info.version;
    package.files = {*std::move(file)};
  }
  return package;
}

Status AddPinnedWheels(const PackageList& list, const std::string& path, Lock& lock) {
  const std::vector<Requirement> constraints =
      ParseRequirements(Ecosystem::kWheel, list.constraints);
  for (const std::string& text : list.wheels) {
    const std::optional<Requirement> one = Requirement::Parse(Ecosystem::kWheel, text);
    if (!one) return Invalid("'", text, "' is no requirement, so this is no lock file or package");
    const std::optional<std::string> version = PinnedVersion(*one, constraints);
    if (!version) {
      return Invalid("'", text, "' is not pinned to one version: run `uv pip compile ",
                     ShellWord(path), " -o pylock.toml`, and check that file");
    }
    LockedPackage& package = lock.packages.emplace_back();
    package = {.name = one->name, .version = *version, .marker = one->marker};
    if (list.hashes.contains(text)) package.hashes = list.hashes.at(text);
  }
  for (const std::string& line : list.places) lock.packages.push_back(PackageAtPlace(line));
  return OkStatus();
}

Status AddPinnedBuilds(const PackageList& list, const std::string& path, Lock& lock) {
  for (const std::string& text : list.conda) {
    const std::optional<Requirement> one = Requirement::Parse(Ecosystem::kConda, text);
    if (!one || one->build.empty() ||
        Cat(one->versions, one->build).find_first_of("*<>,|") != std::string::npos) {
      return Invalid("'", text, "' is not pinned to one build: run `pixi init --import ",
                     ShellWord(path), " && pixi lock`, and check pixi.lock");
    }
    lock.packages.push_back({.ecosystem = Ecosystem::kConda,
                             .name = one->name,
                             .version = one->versions,
                             .build = one->build,
                             .source = one->channel});
  }
  return OkStatus();
}

}  // namespace

std::string Sha256In(std::string_view text) {
  ConsumePrefix(text, "sha256:");
  return text.size() == 64 ? FromHex(text).value_or("") : "";
}

std::string AddressFrom(const std::string& path, const std::string& place) {
  return AsUrl(PlaceFrom(std::string(DirName(path)), place));
}

Status ParsePackageList(std::string_view text, const std::string& path, bool conda,
                        PackageList& list) {
  const std::string lines = ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
  return InContext(path, ParseAnyList(lines, path, conda, list));
}

Status ReadPackageList(const std::string& path, bool conda, PackageList& list) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, limits::kLockBytes));
  return ParsePackageList(text, path, conda, list);
}

StatusOr<Lock> LockOf(const PackageList& list, const std::string& path) {
  Lock lock{.kind = list.conda.empty() ? Lock::Kind::kRequirements : Lock::Kind::kCondaList,
            .path = path,
            .python = list.python,
            .sources = list.sources.indexes};
  if (!list.locks.empty()) lock = list.locks[0];
  RETURN_IF_ERROR(InContext(path, AddPinnedBuilds(list, path, lock)));
  RETURN_IF_ERROR(InContext(path, AddPinnedWheels(list, path, lock)));
  if (lock.packages.empty()) return Invalid(path, " names no package");
  if (lock.packages.size() > limits::kLockedPackages)
    return OverLimit(path, " has more than ", Grouped(limits::kLockedPackages), " packages");
  return lock;
}

void AskFor(const LockedPackage& package, std::span<const LockedFile> files, bool by_address,
            PackageList& list) {
  const bool conda = package.ecosystem == Ecosystem::kConda;
  // No index has a wheel that a lock names only by its address.
  const bool unlisted = !conda && package.source.empty() && package.files.size() == 1;
  if (!files.empty() && !files[0].url.empty() && (by_address || unlisted)) {
    for (const LockedFile& file : files) {
      ListedFile& listed = list.files.emplace_back(ListedFile{file.url, file.info});
      listed.is_locked = true;
      if (!package.has_record) continue;
      listed.has_record = true;
      listed.dependencies = package.dependencies;
      listed.constraints = package.constraints;
      listed.info.requires_python = RequiredPython(package.dependencies);
    }
    return;
  }
  const bool marked = !conda && !package.marker.empty();
  (conda ? list.conda : list.wheels)
      .push_back(Cat(package.Pin(), marked ? "; " + package.marker : ""));
  AddSourceOf(package, list);
}

void AddSourceOf(const LockedPackage& package, PackageList& list) {
  std::string_view source = package.source;
  if (source.empty()) return;
  if (package.ecosystem == Ecosystem::kConda) {
    AddOnce(list.channels, package.source);
  } else if (ConsumePrefix(source, kFindLinksMark)) {
    AddOnce(list.sources.find_links, std::string(source));
    list.sources.own_indexes[package.name] = {};
  } else {
    list.sources.own_indexes[package.name] = {package.source};
  }
}

}  // namespace symdb
