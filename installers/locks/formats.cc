#include "installers/locks/formats.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/os/paths.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "installers/settings/surroundings.h"

namespace symdb {

std::string ListOrigin::AddressOf(const std::string& place) const {
  const std::string folder(DirName(path));
  // As a path, it would be shown with any secret in it.
  return LacksScheme(folder, place) ? "no-scheme://" + place : AsUrl(PlaceFrom(folder, place));
}

std::string ListOrigin::ManifestPath() const {
  const std::string manifest = JoinPath(DirName(path), "pyproject.toml");
  return !is_foreign && path != "-" && Exists(manifest) ? manifest : "";
}

std::string Sha256In(std::string_view text) {
  ConsumePrefix(text, "sha256:");
  return text.size() == 64 ? FromHex(text).value_or("") : "";
}

std::vector<std::string> Sha256sIn(std::span<const std::string> texts) {
  std::vector<std::string> hashes;
  std::ranges::transform(texts, std::back_inserter(hashes), Sha256In);
  if (std::ranges::count(hashes, "") > 0) hashes.clear();
  return hashes;
}

Status CheckMajorVersion(std::string_view format, std::string_view version, uint64_t newest) {
  if (ParseUnsigned(Split(version, '.')[0]).value_or(UINT64_MAX) <= newest) return OkStatus();
  return Invalid("it is a ", format, " of version '", version, "', and symdb reads up to ", newest);
}

std::string PythonMarker(std::string_view specifiers) {
  std::vector<std::string> tests;
  for (std::string_view clause : Split(specifiers, ',')) {
    const std::string_view op = Trim(ConsumeWhile(clause, [](char c) { return !IsDigit(c); }));
    if (!clause.empty()) tests.push_back(Cat("python_full_version ", op, " '", Trim(clause), '\''));
  }
  return Join(tests, " and ");
}

void SetRequiredPython(const std::string& specifiers, Lock& lock) {
  lock.requires_python = specifiers;
  lock.python_marker = PythonMarker(specifiers);
}

LockedPackage NamedPackage(TomlView entry) {
  const TomlView name = entry["name"];
  return {.name = NormalizeName(TextOf(name)),
          .version = TextOf(entry["version"]),
          .marker = TextOf(entry["marker"]),
          .line = name ? name.node()->source().begin.line : 0,
          .lists_files = true};
}

void AddWheel(TomlView entry, std::string place, const ListOrigin& origin, LockedPackage& package) {
  if (entry["url"]) place = TextOf(entry["url"]);
  if (entry["path"]) place = TextOf(entry["path"]);
  std::string name = place;
  for (const char* key : {"name", "file", "filename"}) {
    if (entry[key]) name = TextOf(entry[key]);
  }
  std::optional<LockedFile> file = LockedFile::At(name);
  if (!file || file->info.ecosystem != Ecosystem::kWheel) return;
  file->url = place.empty() ? "" : origin.AddressOf(place);
  file->info.sha256 = Sha256In(TextOf(entry["hash"] ? entry["hash"] : entry["hashes"]["sha256"]));
  file->info.size = entry["size"].value_or(uint64_t{0});
  file->info.source = PublicAddress(package.source);
  package.files.push_back(*std::move(file));
}

LockedPackage PackageOfFile(const LockedFile& file) {
  const ArtifactInfo& info = file.info;
  LockedPackage package{.ecosystem = info.ecosystem,
                        .name = info.name,
                        .version = info.version,
                        .lists_files = true,
                        .files = {file}};
  if (info.ecosystem == Ecosystem::kWheel) return package;
  package.build = info.build;
  package.source = DirName(DirName(file.url.substr(0, file.url.find('?'))));
  return package;
}

LockedNeed NeedOf(const Requirement& requirement) {
  return {.name = requirement.name,
          .ranges = {requirement.versions},
          .marker = requirement.marker,
          .extras = requirement.extras};
}

}  // namespace symdb
