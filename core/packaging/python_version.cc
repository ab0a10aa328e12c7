#include "core/packaging/python_version.h"
#include "core/base/path.h"

namespace symdb {

std::string PythonVersion::Text() const { return Cat(major, '.', minor); }

StatusOr<PythonVersion> PythonVersion::Parse(std::string_view text) {
  std::string_view rest = Trim(text);
  ConsumeWhile(rest, IsLetter);
  const std::optional<uint64_t> major = ParseUnsigned(rest.substr(0, 1));
  if (major) rest.remove_prefix(1);
  ConsumePrefix(rest, ".");
  const std::optional<uint64_t> minor = ParseUnsigned(ConsumeWhile(rest, IsDigit));
  if (ConsumePrefix(rest, ".")) ConsumeWhile(rest, IsDigit);
  if (!major || !minor || !rest.empty()) {
    return Invalid("'", text, "' is not a Python version such as 3.11");
  }
  return PythonVersion{*major, *minor};
}

std::string_view LibpythonVersion(std::string_view library) {
  std::string_view name = BaseName(library);
  if (!ConsumePrefix(name, "libpython")) return {};
  std::string_view version = ConsumeWhile(name, [](char c) { return IsDigit(c) || c == '.'; });
  ConsumeSuffix(version, ".");
  return Contains(version, ".") ? version : std::string_view();
}

}  // namespace symdb
