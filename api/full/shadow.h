// A temporary prefix in which an installer finds an environment's packages, and none of their code.
#pragma once

#include <string>
#include <vector>

#include "diagnose/environment/environment.h"

namespace symdb {

class Shadow {
 public:
  Shadow();
  Shadow(const Shadow&) = delete;
  ~Shadow();

  // `python` is an interpreter of the environment's version, from outside it.
  Status FillAsVenv(const Environment& environment, const std::string& python) const;
  Status FillAsCondaPrefix(const Environment& environment) const;
  Status Write(const std::string& name, std::string_view content) const;

  struct Output {
    int status = 0;
    std::string out;
    std::string error;
  };
  // With this process's variables, apart from those that start with one of `dropped`, and `added`.
  StatusOr<Output> Run(const std::vector<std::string>& command,
                       std::span<const std::string_view> dropped,
                       std::vector<std::string> added) const;

  const std::string& prefix() const { return prefix_; }

 private:
  std::string prefix_;  // Empty if it could not be made.
};

}  // namespace symdb
