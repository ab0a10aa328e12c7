// The variables that a child process gets, and the programs that they lead to.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace symdb {

class ChildVariables {
 public:
  // This process's, with those that symdb has set aside put back.
  static ChildVariables OfUser();

  std::string Get(const std::string& name) const;
  void Set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  void Unset(const std::string& name) { values_.erase(name); }
  // These put a folder first or last in a list such as PATH.
  void Prepend(const std::string& name, const std::string& folder);
  void AppendFolder(const std::string& name, const std::string& folder);

  std::vector<std::string> Entries() const;  // As NAME=VALUE.
  // The absolute path that a shell would run. Empty if there is none on PATH.
  std::string FindProgram(const std::string& name) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace symdb
