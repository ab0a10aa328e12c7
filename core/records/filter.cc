#include "core/records/filter.h"

#include <algorithm>

#include "core/packaging/conda_version.h"
#include "core/packaging/package_file_name.h"
#include "core/packaging/pep440.h"

namespace symdb {

StatusOr<PackageSpec> PackageSpec::Parse(std::string_view text) {
  PackageSpec spec;
  spec.text = text = Trim(text);
  constexpr size_t kHashDigits = 64;
  if (const auto hash = text.size() == kHashDigits ? FromHex(text) : std::nullopt) {
    spec.sha256 = *hash;
    return spec;
  }
  if (const auto file = ParsePackageFileName(text); file && !file->Package().empty()) {
    spec.ecosystem = file->ecosystem;
    spec.name = file->Package();
    spec.file_name = file->Published();
    return spec;
  }
  const std::string single = ReplaceAll(text, "==", "=");
  const std::vector<std::string_view> fields = Split(single, '=');
  spec.name = Trim(fields[0]);
  if (fields.size() > 1) spec.version = Trim(fields[1]);
  if (fields.size() > 2) spec.build = Trim(fields[2]);
  if (spec.name.empty() || spec.name.ends_with('!') || fields.size() > 3 ||
      (fields.size() > 1 && spec.version.empty()) ||
      text.find_first_of("<>~") != std::string_view::npos) {
    return Invalid("'", text, "' is not a package: give a name, name==version or a file name");
  }
  return spec;
}

StatusOr<PackageSpec> PackageSpec::ParseWithRange(std::string_view text) {
  text = Trim(text);
  if (text.find_first_of("<>~!,") == std::string_view::npos) return Parse(text);
  const size_t mark = text.find_first_of("<>~!=,");
  const PackageSpec spec{.text = std::string(text),
                         .name = std::string(Trim(text.substr(0, mark))),
                         .range = ReplaceAll(text.substr(mark), " ", "")};
  if (spec.name.empty() ||
      (!MatchesSpecifiers(spec.range, "0") && !MatchesCondaSpec(spec.range, "0")))
    return Invalid("'", text, "' is not a package with a range, such as torch>=2.1,<2.4");
  return spec;
}

bool Filter::Allows(const ArtifactInfo& artifact) const {
  if (ecosystem && artifact.ecosystem != *ecosystem) return false;
  if (python && !SupportsPython(artifact, python->major, python->minor)) return false;
  return (!os && !arch) || artifact.portable ||
         std::any_of(artifact.platforms.begin(), artifact.platforms.end(),
                     [this](Platform platform) { return Allows(platform); });
}

ArtifactInfo OutlineOf(const ArtifactInfo& artifact) {
  // For conda's python, the version says which Python it supports.
  return {.ecosystem = artifact.ecosystem,
          .name = artifact.name,
          .version = artifact.name == "python" ? artifact.version : "",
          .tags = artifact.tags,
          .requires_python = artifact.requires_python,
          .platforms = artifact.platforms,
          .portable = artifact.portable,
          .unreadable_count = std::min(artifact.unreadable_count, 1U)};
}

std::vector<std::string> Filter::Flags() const {
  std::vector<std::string> flags;
  flags.reserve(packages.size());
  for (const PackageSpec& package : packages) flags.push_back(Cat("--package ", package.text));
  if (ecosystem) flags.push_back(Cat("--ecosystem ", Name(*ecosystem)));
  if (os) flags.push_back(Cat("--os ", Name(*os)));
  if (arch) flags.push_back(Cat("--arch ", Name(*arch)));
  if (python) flags.push_back(Cat("--python ", python->Text()));
  if (kind) flags.push_back(Cat("--kind ", Name(*kind)));
  return flags;
}

}  // namespace symdb
