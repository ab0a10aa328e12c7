#include "query/history.h"

#include <algorithm>
#include <set>

#include "core/packaging/marker.h"
#include "core/packaging/requirement.h"
#include "query/hit_finder.h"
#include "query/relatives.h"

namespace symdb {
namespace {

constexpr size_t kMostRelativesFollowed = 24;

using NameSet = std::set<uint32_t>;  // Positions in HistoryResult::names.

struct Holder {
  Selection selection;
  std::map<std::pair<uint32_t, Platform>, NameSet> names;  // By rank.
  bool has_asked = false;
  bool shown = true;  // Otherwise it is past the limit, and known only as a dependency.
};

class Historian {
 public:
  Historian(Catalog& catalog, const Filter& filter) : catalog_(catalog), filter_(filter) {}

  StatusOr<HistoryResult> Run(const Subject& subject, const Page& page) {
    for (const std::string& name : subject.spec.names) result_.names.push_back({name});
    asked_ = result_.names.size();
    asked_spec_ = subject.spec;
    RETURN_IF_ERROR(Collect(asked_spec_, 0, page.capacity()));
    result_.found = std::ranges::any_of(holders_, [](const auto& h) {
      return h.second.has_asked && !h.second.selection.Ranks().empty();
    });
    ASSIGN_OR_RETURN(std::vector<Relative> relatives,
                     FindRelatives(catalog_, subject, holders_.empty()));
    if (relatives.size() > kMostRelativesFollowed) relatives.resize(kMostRelativesFollowed);
    for (Relative& relative : relatives) {
      relatives_spec_.names.push_back(relative.name);
      result_.names.push_back(std::move(relative));
    }
    RETURN_IF_ERROR(Collect(relatives_spec_, asked_, page.capacity()));
    for (const auto& [key, holder] : holders_) {
      if (holder.shown && Relevant(holder)) RETURN_IF_ERROR(AddTimelines(holder));
    }
    DropUnusedNames();
    result_.reading = subject.reading;
    ASSIGN_OR_RETURN(result_.searched, catalog_.Describe(filter_));
    return std::move(result_);
  }

 private:
  // Packages outside --package are collected too, since one of them may be a dependency.
  Status Collect(const SymbolSpec& spec, size_t first_position, uint64_t most_packages,
                 std::vector<PackageSpec> only = {}) {
    Filter wide = filter_;
    wide.packages = std::move(only);
    HitFinder finder(catalog_, spec, Side::kExport, wide);
    return finder.ForEachPackage("", [&](const HitFinder::Package& next) -> StatusOr<bool> {
      if (filter_.packages.empty() && wide.packages.empty() && holders_.size() >= most_packages &&
          !holders_.contains(next.key)) {
        result_.cut = true;
        return first_position > 0;
      }
      ASSIGN_OR_RETURN(const Selection all, catalog_.Select(next.key, wide));
      ASSIGN_OR_RETURN(const std::span<Hit> hits, finder.Hits(all));
      if (hits.empty()) return true;
      Holder& holder = holders_[next.key];
      ASSIGN_OR_RETURN(holder.selection, catalog_.Select(next.key, filter_));
      holder.has_asked = holder.has_asked || first_position == 0;
      for (const Hit& hit : hits) {
        const size_t position =
            first_position + (std::ranges::find(spec.names, hit.name) - spec.names.begin());
        holder.names[{hit.artifact, hit.platform}].insert(static_cast<uint32_t>(position));
      }
      return true;
    });
  }

  // The limit cuts what is shown, and must not change what is said of it.
  Status CollectPastLimit(Ecosystem ecosystem, std::string_view name) {
    const auto [holder, first] = holders_.try_emplace(db::MakePackageKey(ecosystem, name));
    if (!first) return OkStatus();
    holder->second.shown = false;
    const PackageSpec package{.ecosystem = ecosystem, .name = std::string(name)};
    RETURN_IF_ERROR(Collect(asked_spec_, 0, 0, {package}));
    return Collect(relatives_spec_, asked_, 0, {package});
  }

  // Where the symbol itself is found, a namesake in an unrelated package is no part of its story.
  bool Relevant(const Holder& holder) const {
    if (holder.has_asked || !result_.found) return true;
    return std::ranges::any_of(holder.names, [this](const auto& build) {
      return !result_.names[*build.second.begin()].comparison.Has(Difference::kMoved);
    });
  }

  // All that were asked for, or else the nearest relative.
  std::vector<uint32_t> Shown(const Holder& holder, uint32_t rank, Platform platform) const {
    const auto found = holder.names.find({rank, platform});
    if (found == holder.names.end()) return {};
    const NameSet& names = found->second;
    if (*names.begin() >= asked_) return {*names.begin()};
    return {names.begin(), names.lower_bound(static_cast<uint32_t>(asked_))};
  }

  // Looks for a dependency whose builds have what this build lacks.
  Status FollowDependencies(const PackageView& package, uint32_t rank, Platform platform,
                            BuildGroup& group) {
    const Ecosystem ecosystem = db::EcosystemOf(package.key);
    ASSIGN_OR_RETURN(const ArtifactContents contents,
                     catalog_.reader().ReadContents(package.Ref(rank)));
    for (const std::string& text : contents.dependencies) {
      const std::string_view name =
          std::string_view(text).substr(0, text.find_first_of(" <>=!~;[("));
      if (result_.cut) RETURN_IF_ERROR(CollectPastLimit(ecosystem, name));
      const auto other = holders_.find(db::MakePackageKey(ecosystem, name));
      if (other == holders_.end() || other->second.names.empty() || other->first == package.key)
        continue;
      const std::optional<Requirement> requirement = Requirement::Parse(ecosystem, text);
      if (!requirement || !requirement->HoldsFor({platform, filter_.python}).value_or(true))
        continue;
      std::set<std::vector<uint32_t>> states;
      const std::vector<ArtifactPtr>& builds = other->second.selection.package->artifacts;
      for (uint32_t build = 0; build < builds.size(); ++build) {
        if (std::ranges::count(builds[build]->platforms, platform) > 0 &&
            requirement->Allows(*builds[build])) {
          states.insert(Shown(other->second, build, platform));
        }
      }
      if (states.size() == 1 && states.begin()->empty()) continue;
      group.dependency = requirement->name;
      group.unsure = states.size() != 1;
      if (group.unsure) continue;
      group.names = *states.begin();
      break;
    }
    return OkStatus();
  }

  Status AddTimelines(const Holder& holder) {
    const PackageView& package = *holder.selection.package;
    Status status;
    ForEachPlatform(
        holder.selection, filter_, [&](Platform platform, std::span<const uint32_t> ranks) {
          const ArtifactInfo& first = *package.artifacts[ranks.front()];
          std::vector<VersionHistory>& versions =
              result_.timelines.emplace_back(Timeline{first.ecosystem, first.name, platform})
                  .versions;
          for (const uint32_t rank : ranks) {
            const ArtifactInfo& artifact = *package.artifacts[rank];
            BuildGroup build{Shown(holder, rank, platform)};
            if (build.names.empty() && (holders_.size() > 1 || result_.cut))
              status.Update(FollowDependencies(package, rank, platform, build));
            if (build.names.empty() || build.names[0] >= asked_)
              build.unsure = build.unsure || artifact.unreadable_count > 0;
            if (versions.empty() || versions.back().version != artifact.version)
              versions.push_back({artifact.version});
            std::vector<BuildGroup>& groups = versions.back().groups;
            auto group = std::ranges::find_if(
                groups, [&](const BuildGroup& g) { return g.SameState(build); });
            if (group == groups.end()) group = groups.insert(group, build);
            group->artifacts.push_back(artifact.file_name);
          }
        });
    return status;
  }

  void DropUnusedNames() {
    const auto for_each_use = [this](auto visit) {
      for (Timeline& timeline : result_.timelines) {
        for (VersionHistory& version : timeline.versions) {
          for (BuildGroup& group : version.groups) std::ranges::for_each(group.names, visit);
        }
      }
    };
    std::map<uint32_t, uint32_t> positions;
    for_each_use([&](uint32_t name) { positions[name]; });
    std::vector<Relative> kept;
    for (auto& [old_position, new_position] : positions) {
      new_position = static_cast<uint32_t>(kept.size());
      kept.push_back(std::move(result_.names[old_position]));
    }
    for_each_use([&](uint32_t& name) { name = positions[name]; });
    result_.names = std::move(kept);
  }

  Catalog& catalog_;
  const Filter& filter_;
  size_t asked_ = 0;
  SymbolSpec asked_spec_;
  SymbolSpec relatives_spec_;
  std::map<db::PackageKey, Holder> holders_;
  HistoryResult result_;
};

}  // namespace

StatusOr<HistoryResult> History(Catalog& catalog, std::string_view symbol, const Filter& filter,
                                const Page& page) {
  ASSIGN_OR_RETURN(const Subject subject, Understand(catalog, symbol));
  return Historian(catalog, filter).Run(subject, page);
}

}  // namespace symdb
