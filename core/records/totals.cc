#include "core/records/totals.h"

#include <algorithm>

namespace symdb {

void Totals::Count(const Artifact& artifact, int sign) {
  const auto add = [sign](uint64_t& total, uint64_t amount) {
    total = sign > 0 ? total + amount : total - amount;
  };
  const ArtifactInfo& info = artifact.info;
  add(artifacts, 1);
  add(wheels, info.ecosystem == Ecosystem::kWheel ? 1 : 0);
  add(packed_bytes, info.size);
  add(binaries, info.binary_count);
  add(unreadable, info.unreadable_count);
  for (const SkipCount& skip : artifact.contents.skipped) add(skipped, skip.count);
  for (const Binary& binary : artifact.contents.binaries) {
    add(static_archives, binary.kind == BinaryKind::kStatic ? 1 : 0);
    add(exports, binary.export_count);
    add(imports, binary.import_count);
  }
  for (const Platform platform : info.platforms) {
    const auto key = std::pair(info.ecosystem, platform);
    auto at = std::find_if(platforms.begin(), platforms.end(), [&](const PlatformCount& count) {
      return std::pair(count.ecosystem, count.platform) >= key;
    });
    if (at == platforms.end() || std::pair(at->ecosystem, at->platform) != key) {
      at = platforms.insert(at, {info.ecosystem, platform, 0});
    }
    add(at->artifacts, 1);
    if (at->artifacts == 0) platforms.erase(at);
  }
}

}  // namespace symdb
