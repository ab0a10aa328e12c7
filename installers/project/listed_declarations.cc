#include <algorithm>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/documents/documents.h"
#include "installers/project/declarations.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

std::string TextOrNothing(const std::string& path) {
  std::vector<std::string> ignored;
  return TextOfSettings(path, ignored);
}

void AddPlainly(Ecosystem ecosystem, const std::vector<std::string>& texts,
                std::vector<Declaration>& all) {
  for (Requirement& requirement : ParseRequirements(ecosystem, texts))
    all.push_back({std::move(requirement)});
}

// One requirement a line. Gives the files that its other lines include.
std::vector<std::string> AddLines(Ecosystem ecosystem, const std::string& path,
                                  std::vector<Declaration>& all) {
  const std::string text = TextOrNothing(path);
  std::vector<std::string> included;
  uint64_t number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    line = Trim(line.substr(0, std::min(line.find_first_of("#\\"), line.find(" --"))));
    if (ConsumePrefix(line, "--requirement") || ConsumePrefix(line, "--constraint") ||
        ConsumePrefix(line, "-r") || ConsumePrefix(line, "-c")) {
      ConsumePrefix(line, "=");
      included.push_back(
          NormalPath(PlaceFrom(std::string(DirName(path)), std::string(Trim(line)))));
    } else if (const std::optional<Requirement> one = Requirement::Parse(ecosystem, line);
               one && !line.starts_with('-')) {
      all.push_back(
          {.requirement = *one,
           .written = WrittenRange{.file = path, .line = number, .text = one->WithoutMarker()}});
    }
  }
  return included;
}

}  // namespace

std::vector<Declaration> ReadListedDeclarations(const Project& project) {
  constexpr size_t kMostFiles = 256;
  std::vector<Declaration> all;
  if (project.kind == Project::Kind::kEnvironmentFile) {
    const YAML::Node list =
        MemberOf(ParseYaml(TextOrNothing(project.file)).value_or(YAML::Node()), "dependencies");
    AddPlainly(Ecosystem::kConda, TextsOf(list), all);
    for (const YAML::Node& item : ItemsOf(list))
      AddPlainly(Ecosystem::kWheel, TextsOf(MemberOf(item, "pip")), all);
    return all;
  }
  std::vector<std::string> paths = {project.file};
  for (size_t next = 0; next < std::min(paths.size(), kMostFiles); ++next) {
    for (const std::string& path : AddLines(Ecosystem::kWheel, paths[next], all))
      AddOnce(paths, path);
  }
  return all;
}

std::vector<Declaration> ReadCondaPins(const std::string& path) {
  std::vector<Declaration> pins;
  AddLines(Ecosystem::kConda, path, pins);
  for (Declaration& pin : pins) pin.place = Declaration::Place::kConstraint;
  return pins;
}

}  // namespace symdb
