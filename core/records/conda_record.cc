#include "core/records/conda_record.h"

#include "core/base/json_input.h"

namespace symdb {
namespace {

// conda counts milliseconds, and once counted seconds. It tells them apart in the same way.
uint64_t SecondsOfTimestamp(uint64_t timestamp) {
  constexpr uint64_t kEndOfYear9999 = 253'402'300'799;
  return timestamp > kEndOfYear9999 ? timestamp / 1000 : timestamp;
}

}  // namespace

std::string RequiredPython(const std::vector<std::string>& dependencies) {
  std::vector<std::string> specs;
  for (const std::string& dependency : dependencies) {
    const std::vector<std::string_view> fields = Words(dependency);
    if (fields.size() >= 2 && (fields[0] == "python" || fields[0] == "python_abi")) {
      // An exact pin such as "python 3.9.7" still means the 3.9 series here.
      const std::vector<std::string_view> numbers = Split(fields[1], '.');
      const bool exact = numbers.size() >= 2 && AllDigits(numbers[0]) && AllDigits(numbers[1]) &&
                         fields[1].find_first_of("|,") == std::string_view::npos;
      const std::string spec =
          exact ? Cat(numbers[0], '.', numbers[1], ".*") : std::string(fields[1]);
      specs.push_back(Contains(spec, "|") ? Cat('(', spec, ')') : spec);
    }
  }
  return Join(specs, ",");
}

StatusOr<Artifact> ParseCondaRecord(std::string json) {
  Artifact artifact;
  ArtifactInfo& info = artifact.info;
  info.ecosystem = Ecosystem::kConda;
  std::string platform;
  std::string arch;
  RETURN_IF_ERROR(VisitJson(std::move(json), [&](std::string_view path, std::string_view value) {
    if (path == "name") info.name = value;
    if (path == "version") info.version = value;
    if (path == "build") info.build = value;
    if (path == "build_number") info.build_number = ParseUnsigned(value).value_or(0);
    if (path == "timestamp") info.built = SecondsOfTimestamp(ParseUnsigned(value).value_or(0));
    if (path == "subdir") info.subdir = value;
    if (path == "platform") platform = value;
    if (path == "arch") arch = value;
    if (path == "depends[]") artifact.contents.dependencies.emplace_back(value);
    if (path == "constrains[]") artifact.contents.constraints.emplace_back(value);
  }));
  if (info.subdir.empty()) {  // Old packages have only these.
    info.subdir = platform.empty() ? "noarch" : Cat(platform, '-', arch == "x86_64" ? "64" : arch);
  }
  info.requires_python = RequiredPython(artifact.contents.dependencies);
  return artifact;
}

}  // namespace symdb
