#include "db/joint_package.h"

#include <algorithm>
#include <map>

#include "db/coding.h"

namespace symdb::db {
namespace {

// One index's part of the package.
struct Part {
  uint32_t layer = 0;
  Roster roster;
  std::vector<NumberedInfo> infos;  // By rank. Empty if the roster is stored.
};

// The builds of one version in one part.
struct PartRelease {
  const Part* part = nullptr;
  const Release* release = nullptr;
  uint32_t first_rank = 0;
};

StatusOr<Part> ReadPart(const Reader& reader, uint32_t layer, std::string_view key) {
  ASSIGN_OR_RETURN(std::optional<Roster> stored, reader.FindRoster(key));
  Part part{.layer = layer};
  if (!stored) {
    ASSIGN_OR_RETURN(part.infos, reader.ReadInfos(key));
  }
  part.roster = stored ? *std::move(stored) : MakeRoster(part.infos);
  return part;
}

// Oldest first, and those of one version by layer.
std::vector<PartRelease> ReleasesOf(std::span<const Part> parts, Ecosystem ecosystem) {
  const auto older = [ecosystem](const PartRelease& left, const PartRelease& right) {
    const Release& a = *left.release;
    const Release& b = *right.release;
    if (a.name != b.name || a.version == b.version) return a.name < b.name;
    const int order = CompareVersions(ecosystem, a.version, b.version);
    return order != 0 ? order < 0 : a.version < b.version;
  };
  std::vector<PartRelease> all;
  for (const Part& part : parts) {
    std::vector<PartRelease> own;
    uint32_t rank = 0;
    for (const Release& release : part.roster.releases) {
      own.push_back({&part, &release, rank});
      rank += release.builds;
    }
    const std::vector<PartRelease> earlier = std::exchange(all, {});
    std::ranges::merge(earlier, own, std::back_inserter(all), older);
  }
  return all;
}

// Only their records tell in which order the builds of a version come, and which are the same file.
StatusOr<std::vector<NumberedInfo>> DistinctBuilds(std::span<const PartRelease> same,
                                                   std::span<Reader> layers, std::string_view key,
                                                   std::set<uint32_t>& hidden) {
  std::map<std::string, NumberedInfo> by_hash;
  for (const auto& [part, release, first_rank] : same) {
    for (uint32_t rank = first_rank; rank < first_rank + release->builds; ++rank) {
      const uint32_t number = part->roster.numbers[rank];
      NumberedInfo build{JointNumber(number, part->layer, layers.size()), {}};
      if (part->infos.empty()) {
        ASSIGN_OR_RETURN(build.second, layers[part->layer].ReadInfo({PackageKey(key), number}));
      } else {
        build.second = part->infos[rank].second;
      }
      const auto [known, is_new] = by_hash.try_emplace(build.second.sha256, build);
      if (is_new) continue;
      if (build.second.reader_version > known->second.second.reader_version)
        std::swap(build, known->second);
      hidden.insert(build.first);
    }
  }
  std::vector<NumberedInfo> builds;
  builds.reserve(by_hash.size());
  for (auto& [hash, build] : by_hash) builds.push_back(std::move(build));
  return builds;
}

bool HasTooManyTables(const Family& family) { return family.table_count > 1U << 22; }

// Gives the position of the first.
uint32_t AppendOutlines(const Roster& from, Roster& to) {
  to.outlines.insert(to.outlines.end(), from.outlines.begin(), from.outlines.end());
  return to.outlines.size() - from.outlines.size();
}

}  // namespace

StatusOr<JointPackage> JointPackage::Read(std::span<Reader> layers, std::string_view key) {
  JointPackage package;
  package.families_.resize(layers.size());
  for (uint32_t layer = 0; layer < layers.size(); ++layer) {
    ASSIGN_OR_RETURN(const Directory stored, layers[layer].ReadDirectory(key));
    if (stored.artifact_count == 0) continue;
    if (std::ranges::any_of(stored.families, HasTooManyTables))
      return IndexDamaged("a family has too many tables");
    package.layers_.push_back(layer);
    package.directory_.artifact_count += stored.artifact_count;
    package.AddFamilies(layer, stored);
  }
  if (package.layers_.size() > 1) RETURN_IF_ERROR(package.JoinRosters(layers, key));
  return package;
}

void JointPackage::AddFamilies(uint32_t layer, const Directory& stored) {
  std::vector<Family>& families = directory_.families;
  std::map<std::pair<Platform, std::string>, uint32_t> numbers;
  for (uint32_t i = 0; i < families.size(); ++i)
    numbers[{families[i].platform, families[i].stem}] = i;
  for (uint32_t i = 0; i < stored.families.size(); ++i) {
    const Family& family = stored.families[i];
    const auto known = numbers.find({family.platform, family.stem});
    const uint32_t number = known != numbers.end() ? known->second : families.size();
    if (number == families.size()) {
      families.push_back({family.platform, family.stem});
      bands_.emplace_back();
    }
    families_[layer].push_back(number);
    families[number].table_count = bands_[number].size() * kBandTables + family.table_count;
    for (uint32_t band = 0; band < family.band_count(); ++band)
      bands_[number].push_back({layer, i, band});
  }
}

Status JointPackage::JoinRosters(std::span<Reader> layers, std::string_view key) {
  Roster& joint = roster_.emplace();
  std::vector<Part> parts;
  std::vector<uint32_t> first_outline(layers.size());
  for (const uint32_t layer : layers_) {
    ASSIGN_OR_RETURN(parts.emplace_back(), ReadPart(layers[layer], layer, key));
    first_outline[layer] = AppendOutlines(parts.back().roster, joint);
  }
  const std::vector<PartRelease> releases = ReleasesOf(parts, EcosystemOf(key));
  for (auto first = releases.begin(), end = first; first != releases.end(); first = end) {
    const auto& [part, release, first_rank] = *first;
    while (end != releases.end() && end->release->name == release->name &&
           end->release->version == release->version)
      ++end;
    joint.releases.push_back(*release);
    if (end - first == 1) {
      for (uint32_t rank = first_rank; rank < first_rank + release->builds; ++rank) {
        joint.numbers.push_back(
            JointNumber(part->roster.numbers[rank], part->layer, layers.size()));
        joint.outline_of.push_back(first_outline[part->layer] + part->roster.outline_of[rank]);
      }
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<NumberedInfo> builds,
                     DistinctBuilds({first, end}, layers, key, hidden_));
    const Roster shared = MakeRoster(builds);
    const uint32_t outlines = AppendOutlines(shared, joint);
    joint.releases.back().builds = builds.size();
    joint.numbers.insert(joint.numbers.end(), shared.numbers.begin(), shared.numbers.end());
    for (const uint32_t outline : shared.outline_of) joint.outline_of.push_back(outlines + outline);
  }
  directory_.artifact_count = joint.numbers.size();
  return OkStatus();
}

StatusOr<JointPackage::StoredBand> JointPackage::Locate(uint32_t family, uint32_t band) const {
  if (family >= bands_.size() || band >= bands_[family].size())
    return IndexDamaged("a table belongs to no family");
  return bands_[family][band];
}

StatusOr<uint32_t> JointPackage::FamilyOf(uint32_t layer, uint32_t stored_family) const {
  if (stored_family >= families_[layer].size()) return IndexDamaged("a name belongs to no family");
  return families_[layer][stored_family];
}

}  // namespace symdb::db
