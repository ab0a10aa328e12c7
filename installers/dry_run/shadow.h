// A temporary prefix in which an installer finds an environment's packages, and none of their code.
#pragma once

#include <string>
#include <vector>

#include "core/os/temporary_folder.h"
#include "judge/environment/environment.h"

namespace symdb {

class Shadow {
 public:
  // `python` is an interpreter of the environment's version, from outside it.
  static StatusOr<Shadow> OfVenv(const Environment& environment, const std::string& python);
  static StatusOr<Shadow> OfCondaPrefix(const Environment& environment);

  // Returns the file's path.
  StatusOr<std::string> Write(const std::string& name, std::string_view content) const;

  struct Output {
    int status = 0;
    std::string out;
    std::string error;
  };
  // With `added`, and with this process's variables apart from those that give an installer
  // settings.
  StatusOr<Output> Run(const Step& step, std::vector<std::string> added) const;

  const std::string& prefix() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace symdb
