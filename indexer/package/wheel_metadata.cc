#include "indexer/package/wheel_metadata.h"

#include <algorithm>
#include <set>

#include "core/base/limits.h"
#include "core/packaging/headers.h"
#include "core/packaging/package_file_name.h"

namespace symdb {
namespace {

// Tells a real tag from the remains of a renaming, such as "any_1" or "x86_64_old".
bool HasKnownPlatform(std::string_view tag) {
  constexpr std::string_view kEndings[] = {
      "-any",  "x86_64",    "aarch64",    "arm64",       "amd64",  "i686",   "i386",
      "win32", "ppc64",     "ppc64le",    "s390x",       "armv7l", "armv6l", "riscv64",
      "intel", "universal", "universal2", "loongarch64", "wasm32"};
  return std::any_of(std::begin(kEndings), std::end(kEndings),
                     [tag](std::string_view ending) { return tag.ends_with(ending); });
}

bool Agrees(const WheelName& named, const ArtifactInfo& info) {
  return NormalizeName(named.name) == info.name &&
         (NormalizeName(named.version) == NormalizeName(ReplaceAll(info.version, "+", "_")) ||
          CompareVersions(Ecosystem::kWheel, named.version, info.version) == 0) &&
         std::all_of(named.tags.begin(), named.tags.end(), HasKnownPlatform);
}

}  // namespace

StatusOr<Artifact> DescribeWheel(std::string_view metadata, std::string_view wheel,
                                 std::string_view path) {
  const Headers package(metadata);
  const Headers build(wheel);
  Artifact artifact;
  ArtifactInfo& info = artifact.info;
  info.ecosystem = Ecosystem::kWheel;
  info.name = NormalizeName(package.First("name"));
  info.version = package.First("version");
  info.requires_python = package.First("requires-python");
  artifact.contents.dependencies = package.All("requires-dist");

  const std::optional<PackageFileName> file = ParsePackageFileName(path);
  std::optional<WheelName> named =
      file && file->ecosystem == Ecosystem::kWheel ? ParseWheelStem(file->stem) : std::nullopt;
  if (file && named && Agrees(*named, info)) {
    info.file_name = file->Published();
  } else {
    std::set<std::string> tags;
    for (const std::string& line : build.All("tag")) {
      for (std::string& tag : ExpandTags(line)) tags.insert(std::move(tag));
      if (tags.size() > limits::kTags)
        return OverLimit("it has more than the limit of ", Grouped(limits::kTags), " tags");
    }
    if (tags.empty()) return Damaged("neither its WHEEL file nor its name gives a valid tag");
    named = WheelName{info.name, info.version, build.First("build"), {tags.begin(), tags.end()}};
    info.file_name = WheelStem(*named) + ".whl";
  }
  info.tags = named->tags;
  info.build = named->build;
  std::string_view build_tag = info.build;
  info.build_number = ParseUnsigned(ConsumeWhile(build_tag, IsDigit)).value_or(0);
  return artifact;
}

std::string WheelInstalledPath(std::string_view package, std::string_view path) {
  const size_t slash = path.find('/');
  if (slash != std::string_view::npos && path.substr(0, slash).ends_with(".data")) {
    std::string_view rest = path.substr(slash + 1);
    if (ConsumePrefix(rest, "data/")) return std::string(rest);
    if (ConsumePrefix(rest, "scripts/")) return Cat("bin/", rest);
    if (ConsumePrefix(rest, "headers/")) return Cat("include/", package, '/', rest);
    if (ConsumePrefix(rest, "platlib/") || ConsumePrefix(rest, "purelib/")) path = rest;
  }
  return Cat("site-packages/", path);
}

}  // namespace symdb
