#include "fetch/named_sources.h"

#include "core/base/limits.h"
#include "core/os/file.h"
#include "core/os/paths.h"

namespace symdb {
namespace {

constexpr std::string_view kNamedSourcesFile = "/symdb.sources";

std::string MarkOfFolder(const std::string& folder) {
  return Cat("folder ", BirthMarkOf(folder), '\n');
}

}  // namespace

std::set<std::string> ReadNamedSources(const std::string& index_folder) {
  const std::string file =
      ReadFile(Cat(index_folder, kNamedSourcesFile), limits::kSettingsBytes).value_or("");
  std::string_view text = file;
  if (!ConsumePrefix(text, MarkOfFolder(index_folder))) return {};
  const std::vector<std::string_view> labels = Words(text);
  return {labels.begin(), labels.end()};
}

void WriteNamedSources(const std::string& index_folder, const std::set<std::string>& labels) {
  std::string text = MarkOfFolder(index_folder);
  for (const std::string& label : labels) Append(text, label, '\n');
  ReplaceContent(Cat(index_folder, kNamedSourcesFile), text).IgnoreError();
}

}  // namespace symdb
