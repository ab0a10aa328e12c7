#include "installers/locks/lock.h"

#include "core/packaging/package_file_name.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"

namespace symdb {

std::optional<LockedFile> LockedFile::At(std::string_view place) {
  const std::string_view path = place.substr(0, place.find_first_of("?#"));
  if (Contains(path, std::string_view("\0", 1))) return std::nullopt;
  LockedFile file{.info = {.file_name = PercentDecode(BaseName(path))}};
  if (Contains(path, "/")) file.url = place.substr(0, place.find('#'));
  ArtifactInfo& info = file.info;
  std::string_view stem = info.file_name;
  if (ConsumeSuffix(stem, ".whl")) {
    const std::optional<WheelName> wheel = ParseWheelStem(stem);
    if (!wheel) return std::nullopt;
    info.name = NormalizeName(wheel->name);
    info.version = wheel->version;
    info.build = wheel->build;
    info.tags = wheel->tags;
    return file;
  }
  if (!ConsumeSuffix(stem, ".conda") && !ConsumeSuffix(stem, ".tar.bz2")) return std::nullopt;
  const std::vector<std::string_view> parts = Split(stem, '-');
  if (parts.size() < 3) return std::nullopt;
  info.ecosystem = Ecosystem::kConda;
  info.build = parts.back();
  info.version = parts[parts.size() - 2];
  info.name = stem.substr(0, stem.size() - info.build.size() - info.version.size() - 2);
  info.subdir = BaseName(DirName(path));
  info.source = PublicAddress(ChannelName(DirName(path)));
  return file;
}

std::string LockedPackage::Pin() const {
  if (ecosystem == Ecosystem::kWheel) return Cat(name, "==", version);
  return Cat(name, " ==", version, build.empty() ? "" : " ", build);
}

}  // namespace symdb
