// conda's environment file, and its lists of specifications and of addresses.

#include "core/documents/documents.h"
#include "installers/locks/formats.h"
#include "installers/settings/surroundings.h"

namespace symdb {

Status ParseCondaEnvironment(const std::string& text, const std::string& path, PackageList& list) {
  ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
  const YAML::Node dependencies = MemberOf(root, "dependencies");
  if (!dependencies.IsSequence() && !dependencies.IsNull())
    return Invalid("its dependencies are no list: each needs a line that starts with \"- \"");
  for (const std::string& channel : TextsOf(MemberOf(root, "channels"))) {
    if (channel == "nodefaults") {
      list.replaces_channels = true;
    } else {
      list.channels.push_back(list.is_foreign ? channel : WithVariables(channel, /*bare=*/true));
    }
  }
  for (const YAML::Node& item : ItemsOf(dependencies)) {
    if (item.IsScalar()) list.conda.push_back(item.Scalar());
    for (const auto& [key, value] : MembersOf(item)) {
      if (key == "pip") {
        RETURN_IF_ERROR(ParsePipRequirements(Join(TextsOf(value), "\n"), path, list));
      } else if (key == "sel(linux)" || key == "sel(unix)") {
        list.conda.push_back(TextOf(value));
      } else if (key != "sel(osx)" && key != "sel(win)") {
        return Invalid("\"", key, ":\" means nothing among its dependencies");
      }
    }
  }
  return OkStatus();
}

void ParseCondaSpecs(std::string_view text, PackageList& list) {
  for (std::string_view line : Split(text, '\n')) {
    line = Trim(line.substr(0, line.find('#')));
    if (line.ends_with("=pypi_0")) {  // conda lists what pip installed in its own syntax.
      const std::vector<std::string_view> parts = Split(line, '=');
      list.wheels.push_back(Cat(parts[0], "==", parts[1]));
    } else if (!line.empty()) {
      (Contains(line, "/") && !Contains(line, "::") ? list.places : list.conda).emplace_back(line);
    }
  }
}

StatusOr<Lock> ReadExplicitList(std::string_view text, const ListOrigin& origin) {
  Lock lock{.kind = Lock::Kind::kCondaList};
  uint64_t number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    line = Trim(line);
    if (line.empty() || line.starts_with('#') || line == "@EXPLICIT") continue;
    const std::string place = origin.is_foreign ? std::string(Words(line)[0])
                                                : WithVariables(Words(line)[0], /*bare=*/true);
    const size_t fragment = std::min(place.find('#'), place.size());
    std::optional<LockedFile> file = LockedFile::At(origin.AddressOf(place.substr(0, fragment)));
    if (!file) return Invalid("line ", number, " is no address of a conda package");
    if (fragment < place.size()) file->info.sha256 = Sha256In(place.substr(fragment + 1));
    lock.packages.emplace_back(PackageOfFile(*file)).line = number;
  }
  return lock;
}

}  // namespace symdb
