#include "core/os/child_variables.h"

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
  const std::string old = Get(name);
  Set(name, old.empty() ? SystemPath(folder) : Cat(SystemPath(folder), kListSeparator, old));
}

void ChildVariables::AppendFolder(const std::string& name, const std::string& folder) {
  Set(name, Cat(Get(name), kListSeparator, SystemPath(folder)));
}

std::vector<std::string> ChildVariables::Entries() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [name, value] : values_) entries.push_back(Cat(name, '=', value));
  return entries;
}

std::string ChildVariables::FindProgram(const std::string& name) const {
  std::string file = PortablePath(name);
  if (!Lower(file).ends_with(kProgramSuffix)) file += kProgramSuffix;
  if (Contains(file, "/")) return PathFrom(WorkingFolder(), file);
  const std::string folders = Get("PATH").empty() ? "/bin:/usr/bin" : Get("PATH");
  for (const std::string_view entry : Split(folders, kListSeparator)) {
    if (entry.empty() && kIsWindows) continue;  // To a shell on Linux it is the working folder.
    const std::string path = JoinPath(entry.empty() ? "." : PortablePath(entry), file);
    if (CanRun(path) && !IsFolder(path)) return FindProgram(path);
  }
  return "";
}

}  // namespace symdb
