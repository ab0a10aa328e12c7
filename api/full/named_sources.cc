#include "api/full/named_sources.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/limits.h"

namespace symdb {
namespace {

constexpr std::string_view kNamedSourcesFile = "/symdb.sources";

std::string MarkOfFolder(const std::string& folder) {
  struct statx status{};
  statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &status);
  return Cat("folder ", uint64_t{status.stx_ino}, ' ', int64_t{status.stx_btime.tv_sec}, '.',
             status.stx_btime.tv_nsec, '\n');
}

}  // namespace

std::set<std::string> ReadNamedSources(const std::string& index_folder) {
  const std::string file =
      ReadFile(Cat(index_folder, kNamedSourcesFile), limits::kSettingsBytes).value_or("");
  std::string_view text = file;
  if (!ConsumePrefix(text, MarkOfFolder(index_folder))) return {};
  const std::vector<std::string_view> labels = Words(text);
  return {labels.begin(), labels.end()};
}

void WriteNamedSources(const std::string& index_folder, const std::set<std::string>& labels) {
  std::string text = MarkOfFolder(index_folder);
  for (const std::string& label : labels) Append(text, label, '\n');
  ReplaceFile(Cat(index_folder, kNamedSourcesFile), text).IgnoreError();
}

}  // namespace symdb
