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

StatusOr<PythonRequest> PythonRequest::Parse(std::string_view text) {
  std::string_view rest = Trim(text);
  const std::string name = Lower(ConsumeWhile(rest, IsLetter));
  if (!name.empty() && !Contains(" cpython cp python py ", Cat(' ', name, ' ')))
    return Invalid("'", text, "' is not a version of CPython, such as 3.11");
  ConsumeWhile(rest, [](char c) { return c == '@' || c == '-' || c == '='; });
  const std::string_view numbers =
      ConsumeWhile(rest, [](char c) { return IsDigit(c) || c == '.'; });
  const StatusOr<PythonVersion> version = PythonVersion::Parse(numbers);
  if (ConsumePrefix(rest, "a") || ConsumePrefix(rest, "b") || ConsumePrefix(rest, "rc"))
    ConsumeWhile(rest, IsDigit);
  const bool free_threaded = ConsumePrefix(rest, "t") || ConsumePrefix(rest, "+freethreaded");
  if (!version.ok() || (!rest.empty() && !rest.starts_with('-')))
    return Invalid("'", text, "' is not a Python version such as 3.11");
  const std::vector<std::string_view> parts = Split(numbers, '.');
  return PythonRequest{*version, parts.size() == 3 ? ParseUnsigned(parts[2]) : std::nullopt,
                       free_threaded};
}

std::string LibpythonVersion(std::string_view library) {
  std::string_view name = BaseName(library);
  if (const std::string dll = Lower(name); StarMatch("python3*.dll", dll)) {
    std::string_view rest = std::string_view(dll).substr(std::string_view("python3").size());
    const std::string_view minor = ConsumeWhile(rest, IsDigit);
    return minor.empty() ? "" : Cat("3.", minor);
  }
  if (!ConsumePrefix(name, "libpython")) return {};
  std::string_view version = ConsumeWhile(name, [](char c) { return IsDigit(c) || c == '.'; });
  ConsumeSuffix(version, ".");
  return Contains(version, ".") ? std::string(version) : "";
}

}  // namespace symdb
