#include "diagnose/pick/index_resolver.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "diagnose/pick/pairs.h"

namespace symdb::pick {
namespace {

struct Demand {
  Requirement requirement;
  std::optional<PackageRef> by;  // Nothing for the question's own.
};

// A build, or a package that is not indexed, of which at most the version is known.
struct Choice {
  ArtifactInfo info;
  const Build* build = nullptr;
};

class IndexResolver {
 public:
  IndexResolver(const ResolverQuestion& question, Ecosystem ecosystem, const Environment& target,
                Candidates& candidates)
      : question_(question), ecosystem_(ecosystem), target_(target), candidates_(candidates) {}

  StatusOr<IndexedSolution> Run() {
    for (const Requirement& one : question_.requirements) {
      demands_.push_back({one});
      AddOnce(order_, one.name);
    }
    for (const Requirement& one : question_.constraints) demands_.push_back({one});
    for (const InstalledPackage* package : candidates_.kept()) {
      for (Requirement& one : target_.RequirementsOf(*package)) {
        if (candidates_.FindKept(one.name) == nullptr)
          demands_.push_back({std::move(one), package->Ref()});
      }
    }
    ASSIGN_OR_RETURN(const bool is_solved, ChooseNext());
    if (!is_solved) return IndexedSolution{.conflict = conflict_};
    Lock lock;
    for (const Choice& choice : chosen_) {
      const ArtifactInfo& info = choice.info;
      LockedPackage& package = lock.packages.emplace_back();
      package = {
          .ecosystem = ecosystem_, .name = info.name, .version = info.version, .build = info.build};
      if (choice.build != nullptr) package.hashes = {info.sha256};
    }
    return IndexedSolution{std::move(lock)};
  }

 private:
  static bool Takes(const Demand& demand, const ArtifactInfo& info) {
    return demand.requirement.name != info.name || info.version.empty() ||
           demand.requirement.Allows(info);
  }

  // It may not be left to the installer.
  bool MustBeChosen(const std::string& name) const {
    return IsCommonProvider(name) ||
           std::ranges::count(question_.requirements, name, &Requirement::name) > 0 ||
           std::ranges::count(question_.constraints, name, &Requirement::name) > 0;
  }

  // Whatever the demands.
  StatusOr<std::vector<Choice>> OptionsFor(const std::string& name) {
    if (const InstalledPackage* kept = candidates_.FindKept(name))
      return std::vector<Choice>{{kept->info}};
    for (const Choice& choice : chosen_) {
      if (choice.info.name == name) return std::vector{choice};
    }
    ASSIGN_OR_RETURN(const std::span<const Build> builds, candidates_.Of(name));
    std::vector<Choice> options;
    for (const Build& build : builds) options.push_back({build.info(), &build});
    if (!options.empty() && MustBeChosen(name)) return options;
    for (const Demand& demand : demands_) {
      if (demand.requirement.name != name) continue;
      if (const std::optional<std::string> version = ExactVersionOf(demand.requirement))
        options.push_back({{.ecosystem = ecosystem_, .name = name, .version = *version}});
    }
    if (options.empty()) options.push_back({{.ecosystem = ecosystem_, .name = name}});
    return options;
  }

  // Of all dead ends, the deepest is the one that the search could not get past.
  void NoteConflict(const std::string& name, std::span<const Choice> options) {
    if (!conflict_.packages.empty() && chosen_.size() <= conflict_depth_) return;
    PickResult::Conflict conflict;
    const auto takes_all = [options](const Demand& demand) {
      return std::ranges::all_of(options,
                                 [&](const Choice& one) { return Takes(demand, one.info); });
    };
    const PackageRef provider{ecosystem_, name, options.size() == 1 ? options[0].info.version : ""};
    for (auto demand = demands_.rbegin(); demand != demands_.rend(); ++demand) {
      if (!demand->by || takes_all(*demand) || conflict.packages.size() == 2) continue;
      AddOnce(conflict.packages, demand->by->name);
      conflict.findings.push_back(
          ClashOfRequirement(target_.Describe(), *demand->by, demand->requirement, provider)
              .finding);
    }
    if (conflict.packages.empty()) return;
    if (conflict.packages.size() == 1) conflict.packages.push_back(name);
    conflict_ = std::move(conflict);
    conflict_depth_ = chosen_.size();
  }

  // Nothing is left if two demands cannot both be met. If the index just has no build for one, and
  // the package may be left to the installer, there is a choice without a build.
  StatusOr<std::vector<Choice>> AllowedFor(const std::string& name) {
    ASSIGN_OR_RETURN(const std::vector<Choice> options, OptionsFor(name));
    std::vector<Choice> allowed = options;
    bool is_beyond_index = false;
    for (const Demand& demand : demands_) {
      if (demand.requirement.name != name) continue;
      const auto is_ruled_out = [&demand](const Choice& one) { return !Takes(demand, one.info); };
      std::erase_if(allowed, is_ruled_out);
      is_beyond_index |= std::ranges::all_of(options, is_ruled_out);
    }
    const bool is_fixed =
        candidates_.FindKept(name) != nullptr || std::ranges::count(order_, name) > 0;
    if (is_beyond_index && !is_fixed && !MustBeChosen(name))
      return std::vector<Choice>{{{.ecosystem = ecosystem_, .name = name}}};
    if (allowed.empty()) NoteConflict(name, options);
    return allowed;
  }

  // Adds what the choice requires. Returns false if that cannot be met.
  StatusOr<bool> AddDemandsOf(const Choice& choice) {
    std::vector<std::string> extras;
    for (const Demand& demand : demands_) {
      if (demand.requirement.name == choice.info.name)
        extras.insert(extras.end(), demand.requirement.extras.begin(),
                      demand.requirement.extras.end());
    }
    for (const Requirement& one : candidates_.RequirementsOf(*choice.build, extras)) {
      const bool is_part_of_host = IsHost(choice.info.name) && ExactVersionOf(one) &&
                                   ecosystem_ == Ecosystem::kWheel && !MustBeChosen(one.name) &&
                                   candidates_.FindKept(one.name) == nullptr;
      if (is_part_of_host || one.name == "python" || one.name == "python_abi") continue;
      demands_.push_back({one, PackageRef::Of(choice.info)});
      ASSIGN_OR_RETURN(const std::vector<Choice> allowed, AllowedFor(one.name));
      if (allowed.empty()) return false;
      if (candidates_.FindKept(one.name) == nullptr &&
          (allowed[0].build != nullptr || MustBeChosen(one.name)))
        AddOnce(order_, one.name);
    }
    return true;
  }

  StatusOr<bool> ChooseNext() {
    constexpr uint64_t kMostSteps = 20'000;
    if (chosen_.size() == order_.size()) return true;
    ASSIGN_OR_RETURN(const std::vector<Choice> allowed, AllowedFor(order_[chosen_.size()]));
    const size_t demand_count = demands_.size();
    const size_t order_count = order_.size();
    for (const Choice& choice : allowed) {
      if (++steps_ > kMostSteps)
        return OverLimit("no set was found among the indexed builds in ", Grouped(kMostSteps),
                         " steps: name fewer packages, or narrow their versions");
      chosen_.push_back(choice);
      bool works = true;
      if (choice.build != nullptr) {
        ASSIGN_OR_RETURN(works, AddDemandsOf(choice));
      }
      if (works) {
        ASSIGN_OR_RETURN(works, ChooseNext());
      }
      if (works) return true;
      chosen_.pop_back();
      demands_.resize(demand_count);
      order_.resize(order_count);
    }
    return false;
  }

  const ResolverQuestion& question_;
  const Ecosystem ecosystem_;
  const Environment& target_;
  Candidates& candidates_;
  std::vector<std::string> order_;  // In which packages are chosen.
  std::vector<Choice> chosen_;      // For the first of those.
  std::vector<Demand> demands_;
  PickResult::Conflict conflict_;
  size_t conflict_depth_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace

StatusOr<IndexedSolution> ResolveAmongIndexed(const ResolverQuestion& question, Ecosystem ecosystem,
                                              const Environment& target, Candidates& candidates) {
  return IndexResolver(question, ecosystem, target, candidates).Run();
}

}  // namespace symdb::pick
