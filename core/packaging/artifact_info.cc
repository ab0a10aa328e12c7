#include "core/packaging/artifact_info.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/packaging/conda_version.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

template <class Version>
int Compare(std::string_view a, std::string_view b) {
  const std::optional<Version> left = Version::Parse(a);
  const std::optional<Version> right = Version::Parse(b);
  if (left && right) return left->Compare(*right);
  if (left || right) return left ? 1 : -1;
  return a.compare(b);
}

// `tag` is like "cp38-abi3-manylinux1_x86_64".
bool TagSupportsPython(std::string_view tag, uint64_t major, uint64_t minor) {
  const std::vector<std::string_view> fields = Split(tag, '-');
  if (fields.size() != 3) return false;
  std::string_view python = fields[0];
  const bool generic = ConsumePrefix(python, "py");
  if (!generic && !ConsumePrefix(python, "cp")) return false;
  if (!ConsumePrefix(python, Cat(major))) return false;
  if (python.empty()) return true;
  const std::optional<uint64_t> tag_minor = ParseUnsigned(python);
  return generic || fields[1].starts_with("abi3") ? tag_minor && *tag_minor <= minor
                                                  : tag_minor == minor;
}

}  // namespace

std::string NormalizeName(std::string_view name) {
  std::string out;
  for (const char c : name) {
    if (c != '-' && c != '_' && c != '.') {
      out.push_back(Lower(c));
    } else if (!out.ends_with('-')) {
      out.push_back('-');
    }
  }
  return out;
}

int CompareVersions(Ecosystem ecosystem, std::string_view a, std::string_view b) {
  if (a == b) return 0;
  return ecosystem == Ecosystem::kConda ? Compare<CondaVersion>(a, b)
                                        : Compare<Pep440Version>(a, b);
}

bool BuildBefore(const ArtifactInfo& a, const ArtifactInfo& b) {
  if (a.ecosystem != b.ecosystem || a.name != b.name)
    return std::tie(a.ecosystem, a.name) < std::tie(b.ecosystem, b.name);
  const int order = CompareVersions(a.ecosystem, a.version, b.version);
  if (order != 0) return order < 0;
  return std::tie(a.version, a.build_number, a.build, a.file_name) <
         std::tie(b.version, b.build_number, b.build, b.file_name);
}

bool IsPreRelease(Ecosystem ecosystem, std::string_view version) {
  const std::optional<Pep440Version> parsed = Pep440Version::Parse(version);
  return ecosystem == Ecosystem::kWheel && parsed && (parsed->pre || parsed->dev);
}

bool SupportsPython(const ArtifactInfo& artifact, uint64_t major, uint64_t minor) {
  const bool conda = artifact.ecosystem == Ecosystem::kConda;
  if (conda && artifact.name == "python") {
    return Cat(artifact.version, '.').starts_with(Cat(major, '.', minor, '.'));
  }
  if (!conda && std::none_of(artifact.tags.begin(), artifact.tags.end(), [&](const auto& tag) {
        return TagSupportsPython(tag, major, minor);
      })) {
    return false;
  }
  // A bound may fall inside the series, as in ">=3.8.1", so try both of its ends. A requirement
  // that cannot be read excludes nothing.
  const auto allows = [&](std::string_view micro) {
    const std::string version = Cat(major, '.', minor, '.', micro);
    return (conda ? MatchesCondaSpec(artifact.requires_python, version)
                  : MatchesSpecifiers(artifact.requires_python, version))
        .value_or(true);
  };
  return allows("0") || allows("99");
}

std::optional<PythonVersion> OnlyPythonOf(const ArtifactInfo& artifact) {
  std::optional<PythonVersion> only;
  for (uint64_t minor = 1; minor < 30; ++minor) {
    if (!SupportsPython(artifact, 3, minor)) continue;
    if (only) return std::nullopt;
    only = {3, minor};
  }
  return only;
}

}  // namespace symdb
