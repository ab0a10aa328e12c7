#include "cure/records.h"

#include <algorithm>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/file.h"
#include "core/os/paths.h"
#include "core/packaging/headers.h"

namespace symdb::cure {
namespace {

// Tools differ in how they spread these over the fields.
std::set<std::string> MarksOfProject(const InstalledPackage& package) {
  const Headers metadata(ReadFile(package.metadata, limits::kRecordBytes).value_or(""));
  std::set<std::string> marks = {Lower(metadata.First("summary"))};
  for (const char* field : {"author", "author-email", "maintainer", "maintainer-email"}) {
    const std::string list =
        ReplaceAll(ReplaceAll(Lower(metadata.First(field)), "<", ","), ">", ",");
    for (const std::string_view part : Split(list, ','))
      marks.insert(ReplaceAll(Trim(part), "\"", ""));
  }
  for (const char* field : {"home-page", "project-url"}) {
    for (const std::string& line : metadata.All(field)) {
      std::string_view address = std::string_view(line).substr(line.rfind("://") + 1);
      ConsumeSuffix(address, "/");
      marks.insert(Lower(address));
    }
  }
  marks.erase("");
  marks.erase("unknown");
  return marks;
}

}  // namespace

std::string DamagedFileOf(const InstalledPackage& package) {
  const std::string record = ReadFile(package.record, limits::kRecordBytes).value_or("");
  for (const std::string_view line : Split(record, '\n')) {
    const std::vector<std::string_view> fields = Split(Trim(line), ',');
    // An installer rewrites scripts, which lie outside the site.
    if (fields.size() != 3 || fields[0].starts_with("..") || fields[0].ends_with(".pyc")) continue;
    const std::optional<uint64_t> size = ParseUnsigned(fields[2]);
    const std::optional<FileFacts> facts = FactsOfFile(JoinPath(package.site, fields[0]));
    if (size && (!facts || facts->size != *size)) return std::string(fields[0]);
  }
  return "";
}

bool IsAnotherProject(const InstalledPackage& installed, const InstalledPackage& candidate) {
  if (installed.metadata.empty() || candidate.metadata.empty() || installed.has_broken_links)
    return false;
  const std::set<std::string> old = MarksOfProject(installed);
  const std::set<std::string> now = MarksOfProject(candidate);
  return old != now &&
         std::ranges::none_of(now, [&old](const std::string& mark) { return old.contains(mark); });
}

}  // namespace symdb::cure
