#include "judge/environment/other_python.h"

#include <algorithm>

#include "core/base/path.h"
#include "judge/environment/modules.h"

namespace symdb {
namespace {

void DropLibpython(Binary& binary) {
  for (size_t i = binary.needed.size(); i-- > 0;) {
    if (LibpythonVersion(binary.needed[i]).empty()) continue;
    const auto position = static_cast<ptrdiff_t>(i);
    binary.needed.erase(binary.needed.begin() + position);
    if (i < binary.need_kinds.size()) binary.need_kinds.erase(binary.need_kinds.begin() + position);
  }
}

}  // namespace

bool CanSubstitute(const ArtifactInfo& build, const Environment& environment) {
  const std::optional<PythonVersion> python = environment.Describe().python;
  if (!python || build.portable || environment.free_threaded) return false;
  // A conda package's range is only that of its build, and a wheel's is its release's.
  if (build.ecosystem == Ecosystem::kConda) return build.name != "python";
  ArtifactInfo untagged = build;
  untagged.tags = {"py3-none-any"};
  const auto is_for_one_cpython = [](const std::string& tag) {
    return tag.starts_with("cp3") && !Contains(tag, "-abi3");
  };
  return std::ranges::all_of(build.tags, is_for_one_cpython) &&
         SupportsPython(untagged, python->major, python->minor);
}

uint64_t OldestSubstitutePython(std::span<const ArtifactPtr> builds,
                                const Environment& environment) {
  constexpr size_t kManyVersions = 3;
  for (uint64_t minor = environment.version.minor; minor > 0; --minor) {
    std::set<std::string_view> versions;
    for (const ArtifactPtr& build : builds) {
      if (SupportsPython(*build, 3, minor)) versions.insert(build->version);
    }
    if (versions.size() >= kManyVersions) return minor;
  }
  return 0;
}

bool IsOnlyForPythonsBefore(const ArtifactInfo& build, uint64_t minor) {
  constexpr uint64_t kLatestMinor = 40;
  for (; minor <= kLatestMinor; ++minor) {
    if (SupportsPython(build, 3, minor)) return false;
  }
  return true;
}

ArtifactContents ContentsForThisPython(ArtifactContents contents, const ArtifactInfo& build,
                                       const Environment& environment) {
  for (Binary& binary : contents.binaries) {
    DropLibpython(binary);
    std::string& path = binary.installed_path;
    const std::string_view tag = ModuleTag(path);
    if (tag.starts_with("cp3")) {
      path = JoinPath(DirName(path),
                      Cat(ModuleName(path), environment.model().ModuleSuffixes(environment)[0]));
      continue;
    }
    const size_t platform = tag.find('-', std::string_view("cpython-").size());
    if (!tag.starts_with("cpython-") || platform == std::string_view::npos) continue;
    path = JoinPath(DirName(path),
                    Cat(ModuleName(path), '.', environment.ModuleTagStart(),
                        environment.version.minor < 8 ? "m" : "", tag.substr(platform), ".so"));
  }
  std::erase_if(contents.dependencies, [&build](const std::string& text) {
    const std::optional<Requirement> one = Requirement::Parse(build.ecosystem, text);
    return one && (one->name == "python" || one->name == "python_abi");
  });
  return contents;
}

StatusOr<SymbolTable> WithoutPythonApi(const SymbolTable& table) {
  SymbolTable rest;
  for (const Symbol& symbol : table.symbols(Side::kImport)) {
    if (!IsPythonApi(symbol.name) && LibpythonVersion(symbol.attributes.origin).empty())
      RETURN_IF_ERROR(rest.AddCopy(Side::kImport, symbol));
  }
  rest.UseStoredExports(table.stored_exports());
  if (table.stored_exports() != nullptr) return rest;
  for (const Symbol& symbol : table.symbols(Side::kExport))
    RETURN_IF_ERROR(rest.AddCopy(Side::kExport, symbol));
  return rest;
}

}  // namespace symdb
