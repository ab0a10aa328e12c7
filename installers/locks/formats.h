// The reader of each format, each in the file of its name.
#pragma once

#include <span>

#include "core/documents/documents.h"
#include "core/packaging/requirement.h"
#include "installers/locks/package_list.h"

namespace symdb {

// Where a text is from.
struct ListOrigin {
  std::string path;         // Relative paths in the text start there.
  bool is_foreign = false;  // See PackageList.

  // The address of a file that the text names.
  std::string AddressOf(const std::string& place) const;
  // The project's pyproject.toml. Empty if the text has come without one.
  std::string ManifestPath() const;
};

// Lists, which may or may not pin their packages.
Status ParsePipRequirements(std::string_view text, const std::string& path, PackageList& list);
Status ParseCondaEnvironment(const std::string& text, const std::string& path, PackageList& list);
void ParseCondaSpecs(std::string_view text, PackageList& list);
// What `pip list` and `conda list` print. Returns false, and adds nothing, for any other text.
bool ParseInstalledTable(std::string_view text, PackageList& list);
Status ParsePipListJson(const YAML::Node& root, PackageList& list);

// Locks.
StatusOr<Lock> ReadUvLock(const toml::table& root, const ListOrigin& origin);
StatusOr<Lock> ReadPylock(const toml::table& root, const ListOrigin& origin);
StatusOr<Lock> ReadPoetryLock(const toml::table& root, const ListOrigin& origin);
StatusOr<Lock> ReadPdmLock(const toml::table& root, const ListOrigin& origin);
StatusOr<Lock> ReadPipfileLock(const YAML::Node& root, const ListOrigin& origin);
StatusOr<Lock> ReadPixiLock(const YAML::Node& root, const ListOrigin& origin);
StatusOr<Lock> ReadCondaLock(const YAML::Node& root, const ListOrigin& origin);
StatusOr<Lock> ReadExplicitList(std::string_view text, const ListOrigin& origin);

// What they share, in formats.cc.

// For a package that a plain installation leaves out. `sync` still takes it.
inline constexpr std::string_view kNeverMarker = "extra == 'left-out'";

// The raw hash in "sha256:HEX" or "HEX". Empty for any other.
std::string Sha256In(std::string_view text);
// Of the hashes that a package's files may have. None if one is of another kind, since a file that
// has just that one could not be recognised.
std::vector<std::string> Sha256sIn(std::span<const std::string> texts);

Status CheckMajorVersion(std::string_view format, std::string_view version, uint64_t newest);
void SetRequiredPython(const std::string& specifiers, Lock& lock);
std::string PythonMarker(std::string_view specifiers);

LockedPackage NamedPackage(TomlView entry);
// Each format has its own keys for a file's name and its hash. `place` is its address, if that is
// given elsewhere. Source archives are left out.
void AddWheel(TomlView entry, std::string place, const ListOrigin& origin, LockedPackage& package);
LockedPackage PackageOfFile(const LockedFile& file);
LockedNeed NeedOf(const Requirement& requirement);

}  // namespace symdb
