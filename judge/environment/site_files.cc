#include "judge/environment/site_files.h"

#include "absl/strings/escaping.h"
#include "core/base/path.h"
#include "core/base/text.h"

namespace symdb {
namespace {

// As in `site.addsitedir('/a')`, or uv's `site.addsitedir(__import__("os").fsdecode(b"/a"))`.
void AddSitesOfCode(std::string_view code, std::vector<PthEntry>& entries) {
  constexpr std::string_view kCall = "addsitedir(";
  while (Contains(code, kCall)) {
    code.remove_prefix(code.find(kCall) + kCall.size());
    ConsumePrefix(code, R"(__import__("os").fsdecode(b)");
    if (!code.starts_with("'/") && !code.starts_with("\"/")) continue;
    const std::string_view literal = code.substr(1, code.find(code[0], 1) - 1);
    if (std::string folder; absl::CUnescape(std::string(literal), &folder))
      entries.push_back({folder, /*is_site=*/true});
  }
}

}  // namespace

std::string ConfigValue(std::string_view config, std::string_view key) {
  for (const std::string_view line : Split(config, '\n')) {
    const size_t mark = line.find('=');
    if (mark != std::string_view::npos && Trim(line.substr(0, mark)) == key)
      return std::string(Trim(line.substr(mark + 1)));
  }
  return "";
}

std::vector<PthEntry> ReadPthFiles(Tree& tree, const std::string& site) {
  std::vector<PthEntry> entries;
  for (const Tree::Entry& file : tree.List(site)) {
    if (!file.name.ends_with(".pth")) continue;
    const std::string text = tree.Text(JoinPath(site, file.name));
    for (const std::string_view line : Split(text, '\n')) {
      if (line.starts_with("import ") || line.starts_with("import\t")) {
        AddSitesOfCode(line, entries);
      } else if (!Trim(line).empty()) {
        entries.push_back(
            {line.starts_with('/') ? std::string(Trim(line)) : JoinPath(site, Trim(line))});
      }
    }
  }
  return entries;
}

}  // namespace symdb
