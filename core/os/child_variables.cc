#include "core/os/child_variables.h"

#include <filesystem>
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"

namespace symdb {

ChildVariables ChildVariables::OfUser() {
  ChildVariables variables;
  for (std::string_view entry : AllVariables()) {
    const bool was_set_aside = ConsumePrefix(entry, "SYMDB_SAVED_");
    const size_t equals = entry.find('=');
    const std::string name(entry.substr(0, equals));
    if (equals != std::string_view::npos && (was_set_aside || !variables.values_.contains(name)))
      variables.Set(name, std::string(entry.substr(equals + 1)));
  }
  return variables;
}

std::string ChildVariables::Get(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? found->second : "";
}

void ChildVariables::Prepend(const std::string& name, const std::string& folder) {
  Set(name, Get(name).empty() ? folder : Cat(folder, ':', Get(name)));
}

std::vector<std::string> ChildVariables::Entries() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [name, value] : values_) entries.push_back(Cat(name, '=', value));
  return entries;
}

std::string ChildVariables::FindProgram(const std::string& name) const {
  std::error_code ignored;
  if (Contains(name, "/")) return std::filesystem::absolute(name, ignored);
  const std::string folders = Get("PATH").empty() ? "/bin:/usr/bin" : Get("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    const std::string path = JoinPath(folder.empty() ? "." : folder, name);
    if (CanRun(path) && std::filesystem::is_regular_file(path, ignored)) return FindProgram(path);
  }
  return "";
}

}  // namespace symdb
