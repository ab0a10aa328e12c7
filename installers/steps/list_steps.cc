#include "installers/steps/list_steps.h"

#include <algorithm>
#include "core/base/limits.h"
#include "core/os/file.h"
#include "installers/settings/surroundings.h"
#include "installers/steps/tools.h"

namespace symdb {
namespace {

// Each item of an environment.yml that stands on a line of its own, as written.
struct ListedItem {
  WrittenRange written;
  std::string lead;  // Its indent and its dash.
};

std::vector<ListedItem> DependencyItems(const std::string& file, std::string_view text) {
  std::vector<ListedItem> items;
  bool is_inside = false;
  uint64_t number = 0;
  for (std::string_view line : Split(text, '\n')) {
    ++number;
    if (!line.empty() && IsLetter(line[0])) is_inside = line.starts_with("dependencies:");
    const std::string indent(ConsumeWhile(line, [](char c) { return c == ' '; }));
    if (!is_inside || !ConsumePrefix(line, "- ")) continue;
    items.push_back(
        {{.file = file, .line = number, .text = std::string(Trim(line.substr(0, line.find('#'))))},
         indent + "- "});
  }
  return items;
}

// sed would damage UTF-16, which PowerShell's `pip freeze >` writes.
bool SedCanEdit(const std::string& file) {
  return !Contains(ReadFile(file, limits::kRecordBytes).value_or(""), std::string_view("\0", 1));
}

std::string WithExtrasOf(const Requirement& old, const std::string& requirement) {
  if (old.extras.empty()) return requirement;
  return Cat(old.name, '[', Join(old.extras, ","), ']', requirement.substr(old.name.size()));
}

}  // namespace

std::vector<Step> ListingSteps(const Project& project, std::span<const Declaration* const> entries,
                               Ecosystem ecosystem, const std::string& requirement) {
  std::vector<std::string> problems;
  const std::string text = TextOfSettings(project.file, problems);
  const bool is_yaml = project.kind == Project::Kind::kEnvironmentFile;
  const bool is_conda = ecosystem == Ecosystem::kConda;
  if (kIsWindows) return {};  // It has no sed.
  if (!problems.empty() || !SedCanEdit(project.file) || Contains(text, "--hash") ||
      !IsPlainWord(requirement, "<>=~*,| ") || (is_conda && !is_yaml))
    return {};
  const std::vector<ListedItem> items =
      is_yaml ? DependencyItems(project.file, text) : std::vector<ListedItem>();
  Steps steps;
  for (const Declaration* entry : entries) {
    const auto item = std::ranges::find_if(items, [entry](const ListedItem& one) {
      return one.written.text == entry->requirement.text;
    });
    if (!entry->written && (item == items.end() || !entry->requirement.channel.empty())) return {};
    if (entry->written && !SedCanEdit(entry->written->file)) return {};
    steps.push_back(ReplacingStep(entry->written ? *entry->written : item->written,
                                  WithExtrasOf(entry->requirement, requirement)));
  }
  if (!entries.empty()) return steps;
  if (!is_yaml) return {{"sed", "-i", "$a" + requirement, project.file}};
  if (!is_conda || items.empty()) return {};
  return {
      {"sed", "-i", Cat(items[0].written.line, "i\\", items[0].lead, requirement), project.file}};
}

}  // namespace symdb
