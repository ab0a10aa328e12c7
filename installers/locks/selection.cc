#include "installers/locks/selection.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/limits.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

MarkerTarget MarkerTargetOf(const Lock& lock, const LockTarget& target) {
  constexpr uint64_t kLatestMicro = 99;
  return {.platform = target.platform,
          .python = target.python,
          .chosen = lock.chosen,
          .python_micro = target.python_micro.value_or(kLatestMicro)};
}

// Follows the needs from the roots. A walk may learn that it has to start again: a need rules out
// the version that an earlier one took, or switches on an extra that uv's markers ask about.
class LockWalk {
 public:
  LockWalk(const Lock& lock, MarkerTarget target) : lock_(lock), target_(std::move(target)) {}

  StatusOr<std::set<size_t>> Run() {
    RETURN_IF_ERROR(ListVersions());
    for (uint64_t walks = 0; walks < limits::kLockedVersions; ++walks) {
      if (Walk()) return reached_;
    }
    return OverLimit("its needs do not settle on one version of each package");
  }

 private:
  using Visit = std::pair<size_t, std::string>;  // A package, with an extra or none.

  Status ListVersions() {
    for (size_t i = 0; i < lock_.packages.size(); ++i) {
      const LockedPackage& package = lock_.packages[i];
      if (EvaluateMarker(package.marker, target_).value_or(true))
        versions_[package.name].push_back(i);
    }
    for (auto& [name, positions] : versions_) {
      if (positions.size() > limits::kLockedVersions)
        return OverLimit("it has more than ", limits::kLockedVersions, " versions of ", name);
      std::ranges::sort(positions, [this](size_t a, size_t b) {
        const int order = CompareVersions(Ecosystem::kWheel, lock_.packages[a].version,
                                          lock_.packages[b].version);
        return order != 0 ? order > 0 : a < b;
      });
    }
    return OkStatus();
  }

  // The extras that a need asks for count as chosen in its own marker.
  bool Holds(const LockedNeed& need) const {
    if (need.marker.empty()) return true;
    MarkerTarget where = target_;
    where.chosen->extras.insert(need.only_for_extra);
    for (const std::string& extra : need.extras)
      where.chosen->extras.insert(UvConflictName("extra", need.name, extra));
    return EvaluateMarker(need.marker, where).value_or(true);
  }

  // The newest version that this need and all earlier ones allow.
  std::optional<size_t> Choose(const LockedNeed& need) {
    if (need.package) return need.package;
    std::vector<size_t>& positions = versions_[need.name];
    const auto is_ruled_out = [&](size_t position) {
      return !need.ranges.empty() &&
             std::ranges::none_of(need.ranges, [&](const std::string& range) {
               return MatchesSpecifiers(range, lock_.packages[position].version).value_or(true);
             });
    };
    if (positions.size() > 1 && !std::ranges::all_of(positions, is_ruled_out)) {
      if (is_ruled_out(positions[0]) && reached_.contains(positions[0])) is_settled_ = false;
      std::erase_if(positions, is_ruled_out);
    }
    return positions.empty() ? std::nullopt : std::optional(positions[0]);
  }

  void Follow(const LockedNeed& need, std::vector<Visit>& open) {
    const std::optional<size_t> position = Holds(need) ? Choose(need) : std::nullopt;
    if (!position) return;
    reached_.insert(*position);
    open.emplace_back(*position, "");
    for (const std::string& extra : need.extras) {
      open.emplace_back(*position, extra);
      if (lock_.kind == Lock::Kind::kUv &&
          target_.chosen->extras.insert(UvConflictName("extra", need.name, extra)).second)
        is_settled_ = false;
    }
  }

  // Returns whether its result stands.
  bool Walk() {
    is_settled_ = true;
    reached_.clear();
    std::vector<Visit> open;
    std::set<Visit> seen;
    for (const LockedNeed& need : *lock_.roots) Follow(need, open);
    for (size_t next = 0; next < open.size(); ++next) {
      const Visit visit = open[next];
      if (!seen.insert(visit).second) continue;
      for (const LockedNeed& need : lock_.packages[visit.first].needs) {
        if (need.only_for_extra == visit.second) Follow(need, open);
      }
    }
    return is_settled_;
  }

  const Lock& lock_;
  MarkerTarget target_;
  std::map<std::string, std::vector<size_t>> versions_;  // Newest first; those that are left.
  std::set<size_t> reached_;
  bool is_settled_ = true;
};

// "==1.0" allows 1.0+cpu.
bool AreInConflict(const LockedPackage& a, const LockedPackage& b, const MarkerTarget& where) {
  const auto allows = [](const LockedPackage& pin, const LockedPackage& other) {
    const std::string_view version =
        Contains(pin.version, "+") ? std::string_view(other.version) : PublicVersion(other.version);
    return pin.version.empty() || CompareVersions(pin.ecosystem, pin.version, version) == 0;
  };
  return !allows(a, b) && !allows(b, a) && EvaluateMarker(a.marker, where) == true &&
         EvaluateMarker(b.marker, where) == true;
}

}  // namespace

bool IsForTarget(const Lock& lock, const LockTarget& target) {
  const MarkerTarget where{.platform = target.platform,
                           .python = target.python,
                           .chosen = lock.chosen,
                           .python_micro = target.python_micro};
  const auto may_hold = [&where](const std::string& marker) {
    return EvaluateMarker(marker, where).value_or(true);
  };
  return may_hold(lock.python_marker) &&
         (lock.environments.empty() || std::ranges::any_of(lock.environments, may_hold));
}

const LockVariant* VariantFor(const Lock& lock, const LockTarget& target) {
  const LockVariant* fallback = nullptr;  // A lock for GPUs alone is checked on any machine.
  for (const LockVariant& variant : lock.variants) {
    if (variant.platform != target.platform) continue;
    const bool has_glibc = target.glibc_minor == 0 || variant.least_glibc <= target.glibc_minor;
    if (has_glibc && (target.has_cuda || !variant.needs_cuda)) return &variant;
    if (fallback == nullptr) fallback = &variant;
  }
  return fallback;
}

StatusOr<std::vector<const LockedPackage*>> SelectPackages(const Lock& lock,
                                                           const LockTarget& target) {
  const MarkerTarget where = MarkerTargetOf(lock, target);
  const LockVariant* const variant = VariantFor(lock, target);
  std::set<size_t> reached;
  if (lock.roots) {
    ASSIGN_OR_RETURN(reached, LockWalk(lock, where).Run());
  }
  const auto is_taken = [&](size_t position) {
    const LockedPackage& package = lock.packages[position];
    if (lock.roots) return reached.contains(position);
    if (!package.variant.empty()) return variant != nullptr && package.variant == variant->name;
    return EvaluateMarker(package.marker, where).value_or(true);
  };
  std::map<std::pair<Ecosystem, std::string_view>, size_t> positions;  // In `chosen`.
  std::vector<const LockedPackage*> chosen;
  for (size_t i = 0; i < lock.packages.size(); ++i) {
    const LockedPackage& package = lock.packages[i];
    if (package.origin == LockedPackage::Origin::kProject || !is_taken(i)) continue;
    const auto [position, is_new] =
        positions.try_emplace({package.ecosystem, package.name}, chosen.size());
    if (is_new) chosen.push_back(&package);
    const LockedPackage*& earlier = chosen[position->second];
    if (!lock.roots && AreInConflict(*earlier, package, where))
      return Invalid("it asks for both ", earlier->Pin(), " and ", package.Pin(),
                     ", and an environment can have only one");
    if (earlier->version == PublicVersion(package.version) && Contains(package.version, "+") &&
        !lock.roots)
      earlier = &package;
  }
  return chosen;
}

std::string UvConflictName(std::string_view kind, std::string_view package, std::string_view part) {
  return Cat(kind, '-', package.size(), '-', package, part.empty() ? "" : "-", part);
}

}  // namespace symdb
