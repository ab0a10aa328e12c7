#include "installers/locks/package_list.h"

#include <algorithm>

#include "core/base/escape.h"
#include "core/base/lfs_pointer.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/packaging/requirement.h"
#include "core/packaging/secrets.h"
#include "core/records/conda_record.h"
#include "installers/locks/formats.h"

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

// micromamba leaves the mark out.
bool IsExplicitList(std::string_view text) {
  const std::vector<std::string_view> words = Words(text);
  const auto is_conda_address = [](std::string_view word) {
    const std::optional<LockedFile> file = LockedFile::At(word);
    return file && file->info.ecosystem == Ecosystem::kConda && Contains(word, "://");
  };
  return HasLineStarting(text, {"@EXPLICIT"}) ||
         (!words.empty() && std::ranges::all_of(words, is_conda_address));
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
  if (IsLfsPointer(text)) return Invalid("it is a Git LFS pointer: run `git lfs pull`");
  if (HasLineStarting(text, {"<<<<<<< "})) return Invalid("it has the marks of a merge conflict");
  if (Trim(text).starts_with('<')) return Invalid("it is a web page: save the raw file instead");
  if (text.starts_with("{\\rtf")) return Invalid("it is rich text: save it as plain text");
  return OkStatus();
}

std::string_view LockCommandOfManifest(const toml::table& root) {
  if (root["workspace"] || root["project"]["channels"] || root["tool"]["pixi"]) return "pixi lock";
  if (root["source"] && root["packages"]) return "pipenv lock";
  if (root["tool"]["poetry"]) return "poetry lock";
  return root["tool"]["pdm"] ? "pdm lock" : "uv lock";
}

StatusOr<Lock> ParseTomlLock(std::string_view text, const ListOrigin& origin) {
  ASSIGN_OR_RETURN(const toml::table root, ParseToml(text));
  if (ItemsOf(root["package"]).size() + ItemsOf(root["packages"]).size() > limits::kLockedPackages)
    return OverLimit("it has more than ", Grouped(limits::kLockedPackages), " packages");
  if (root["lock-version"]) return ReadPylock(root, origin);
  if (root["metadata"]["lock_version"]) return ReadPdmLock(root, origin);
  if (root["metadata"]["content-hash"]) return ReadPoetryLock(root, origin);
  if (root["version"].is_integer()) return ReadUvLock(root, origin);
  if (root["package"].is_array() || root["packages"].is_array())
    return Invalid("it does not say which kind of lock file it is, as if a part were cut off");
  return Invalid("it is a project's manifest, which fixes no versions: run `",
                 LockCommandOfManifest(root), "`, and give the lock file");
}

// JSON is YAML too.
StatusOr<Lock> ParseYamlLock(const std::string& text, const ListOrigin& origin) {
  ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
  if (MemberOf(root, "_meta").IsMap()) return ReadPipfileLock(root, origin);
  if (MemberOf(root, "metadata").IsMap()) return ReadCondaLock(root, origin);
  if (!Trim(text).starts_with('{')) return ReadPixiLock(root, origin);
  return Invalid("it is JSON, but neither a Pipfile.lock nor what `pip list` prints");
}

// For a list, each of whose lines starts with a package's name, perhaps after "- ".
void NoteLines(std::string_view text, PackageList& list) {
  uint64_t number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    if (list.lines.size() > limits::kLockedPackages) return;
    ConsumePrefix(line = Trim(line), "- ");
    const std::string_view name =
        ConsumeWhile(line, [](char c) { return IsWordChar(c) || c == '-' || c == '.'; });
    list.lines.emplace(NormalizeName(name), number);
  }
}

Status ParseList(const std::string& text, const std::string& path, bool conda, PackageList& list) {
  NoteLines(text, list);
  if (HasLineStarting(text, {"dependencies:"})) return ParseCondaEnvironment(text, path, list);
  if (ParseInstalledTable(text, list)) return OkStatus();
  if (Trim(text).starts_with('[')) {
    ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
    return ParsePipListJson(root, list);
  }
  if (conda || HasCondaPins(text)) {
    ParseCondaSpecs(text, list);
    return OkStatus();
  }
  list.python = PythonInHeader(text);
  return ParsePipRequirements(text, path, list);
}

Status ParseAnyList(const std::string& text, const std::string& path, bool conda,
                    PackageList& list) {
  RETURN_IF_ERROR(RefuseWhatIsNoList(text));
  const ListOrigin origin{path, list.is_foreign};
  StatusOr<Lock> lock;
  if (HasLineStarting(text, {"[[", "[project", "[tool.", "[workspace]", "[metadata]",
                             "[build-system]", "lock-version =", "version = "})) {
    lock = ParseTomlLock(text, origin);
  } else if (IsExplicitList(text)) {
    lock = ReadExplicitList(text, origin);
  } else if (Trim(text).starts_with('{') ||
             HasLineStarting(text, {"environments:", "content_hash:"})) {
    lock = ParseYamlLock(text, origin);
  } else {
    return ParseList(text, path, conda, list);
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
  const size_t marker = std::min(line.find("; "), line.size());
  LockedPackage package{.name = has_name ? named->name : WithoutSecrets(place),
                        .origin = LockedPackage::Origin::kAddress,
                        .marker = std::string(Trim(line.substr(std::min(marker + 1, line.size())))),
                        .lists_files = true};
  const bool is_one_word = words.size() == 1 || marker < line.size();
  if (is_one_word && !Contains(place, "://") && !Contains(BaseName(place), ".tar.") &&
      !place.ends_with(".zip"))
    package.origin = LockedPackage::Origin::kFolder;
  if (place == "." || place.starts_with(".[")) package.origin = LockedPackage::Origin::kProject;
  if (std::optional<LockedFile> file =
          LockedFile::At(ListOrigin{"."}.AddressOf(std::string(place)))) {
    const size_t hash = place.find("#sha256=");
    if (hash != std::string_view::npos) file->info.sha256 = Sha256In(place.substr(hash + 8));
    package.origin = LockedPackage::Origin::kAddress;
    package.name = file->info.name;
    package.version = file->info.version;
    package.files = {*std::move(file)};
  }
  return package;
}

Status AddPinnedWheels(const PackageList& list, const std::string& path, Lock& lock) {
  const std::vector<Requirement> constraints =
      ParseRequirements(Ecosystem::kWheel, list.constraints);
  // An error's text has a path in it too.
  for (const std::string& text : list.places) {
    if (Contains(text, ": ") && !Contains(text, ";"))
      return Invalid("'", WithoutSecrets(text),
                     "' is no requirement, so this is no lock file or package");
  }
  for (const std::string& text : list.wheels) {
    const std::optional<Requirement> one = Requirement::Parse(Ecosystem::kWheel, text);
    if (!one) return Invalid("'", text, "' is no requirement, so this is no lock file or package");
    const std::optional<std::string> version = PinnedVersion(*one, constraints);
    if (!version) {
      return Invalid("'", text, "' is not pinned to one version: run `uv pip compile ",
                     ShellWord(path), " -o pylock.toml`, and check that file");
    }
    for (const Requirement& constraint : constraints) {
      if (constraint.name == one->name && constraint.marker.empty() && one->marker.empty() &&
          !constraint.Allows({.version = *version}) && !Contains(constraint.versions, "+"))
        return Invalid("'", text, "' goes against the constraint '", constraint.text,
                       "', so no installer takes it");
    }
    LockedPackage& package = lock.packages.emplace_back();
    package = {.name = one->name, .version = *version, .marker = one->marker};
    if (list.hashes.contains(text)) package.hashes = Sha256sIn(list.hashes.at(text));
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

Status ParsePackageList(std::string_view text, const std::string& path, bool conda,
                        PackageList& list) {
  std::string lines = ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
  // micromamba's heading.
  if (lines.starts_with("List of packages in environment:")) lines.erase(0, lines.find('\n'));
  return InContext(path, ParseAnyList(lines, path, conda, list));
}

Status ReadPackageList(const std::string& path, bool conda, PackageList& list) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, limits::kLockBytes));
  return ParsePackageList(text, path, conda, list);
}

StatusOr<Lock> LockOf(const PackageList& list, const std::string& path) {
  Lock lock{.kind = list.conda.empty() ? Lock::Kind::kRequirements : Lock::Kind::kCondaList,
            .path = path,
            .python = list.python};
  if (!list.locks.empty()) lock = list.locks[0];
  RETURN_IF_ERROR(InContext(path, AddPinnedBuilds(list, path, lock)));
  RETURN_IF_ERROR(InContext(path, AddPinnedWheels(list, path, lock)));
  for (LockedPackage& package : lock.packages) {
    const auto line = list.lines.find(NormalizeName(package.name));
    if (line != list.lines.end()) package.line = line->second;
  }
  if (lock.packages.empty()) return Invalid(path, " names no package");
  if (lock.packages.size() > limits::kLockedPackages)
    return OverLimit(path, " has more than ", Grouped(limits::kLockedPackages), " packages");
  return lock;
}

void AskFor(const LockedPackage& package, std::span<const LockedFile> files, bool by_address,
            PackageList& list) {
  const bool conda = package.ecosystem == Ecosystem::kConda;
  // No index has a wheel that a lock names only by its address.
  const bool unlisted = !conda && package.origin == LockedPackage::Origin::kAddress;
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
}

}  // namespace symdb
