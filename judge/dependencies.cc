#include "judge/dependencies.h"

#include <map>
#include "judge/requirements.h"

namespace symdb {

StatusOr<Dependencies> FollowRequirements(const std::vector<Requirement>& requirements,
                                          const MarkerTarget& target,
                                          std::set<std::string> left_out,
                                          const ChooseBuild& choose) {
  left_out.insert({"python", "python_abi"});
  std::vector<UnseenDependency> open;
  open.reserve(requirements.size());
  for (const Requirement& one : requirements) open.push_back({one, open.size(), true});

  Dependencies found;
  std::map<std::string, std::optional<Build>> chosen;
  std::set<std::pair<std::string, std::string>> followed;  // A package and an extra.
  for (size_t next = 0; next < open.size(); ++next) {
    const UnseenDependency one = open[next];
    const Requirement& requirement = one.requirement;
    if (left_out.contains(requirement.name)) continue;
    const auto [build, first] = chosen.try_emplace(requirement.name);
    if (first && !requirement.by_url) {
      ASSIGN_OR_RETURN(build->second, choose(requirement));
    }
    if (first && !build->second) found.unseen.push_back(one);
    if (!build->second) continue;
    if (first) found.builds.push_back(*build->second);

    MarkerTarget with_new_extras = target;
    if (first) with_new_extras.extras = {""};
    for (const std::string& extra : requirement.extras) {
      if (followed.emplace(requirement.name, extra).second) with_new_extras.extras.push_back(extra);
    }
    if (with_new_extras.extras.empty()) continue;
    for (Requirement& further : RequirementsThatHold(
             requirement.ecosystem, build->second->contents->dependencies, with_new_extras))
      open.push_back({std::move(further), one.root, false});
  }
  return found;
}

}  // namespace symdb
