#include "core/os/ancestors.h"

#include <unistd.h>
#include <fstream>
#include "core/base/text.h"

namespace symdb {
namespace {

// The files of /proc give no size, so they are read as streams.
std::vector<std::string> PartsOfFile(const std::string& path, char separator) {
  std::ifstream file(path);
  std::vector<std::string> parts;
  for (std::string part; std::getline(file, part, separator);) parts.push_back(part);
  return parts;
}

uint64_t ParentOf(uint64_t process) {
  for (std::string_view line : PartsOfFile(Cat("/proc/", process, "/status"), '\n')) {
    if (ConsumePrefix(line, "PPid:")) return ParseUnsigned(Trim(line)).value_or(0);
  }
  return 0;
}

}  // namespace

std::vector<Ancestor> Ancestors(size_t most) {
  std::vector<Ancestor> ancestors;
  for (uint64_t process = getppid(); process > 0 && ancestors.size() < most;
       process = ParentOf(process)) {
    ancestors.push_back({.arguments = PartsOfFile(Cat("/proc/", process, "/cmdline"), '\0'),
                         .variables = PartsOfFile(Cat("/proc/", process, "/environ"), '\0')});
  }
  return ancestors;
}

}  // namespace symdb
