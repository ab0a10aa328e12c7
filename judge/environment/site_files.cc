#include "judge/environment/site_files.h"

#include <algorithm>
#include "absl/strings/escaping.h"
#include "core/base/add_once.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/packaging/headers.h"

namespace symdb {
namespace {

// As in `site.addsitedir('/a')`, or uv's `site.addsitedir(__import__("os").fsdecode(b"/a"))`.
void AddSitesOfCode(std::string_view code, std::vector<PthEntry>& entries) {
  constexpr std::string_view kCall = "addsitedir(";
  while (Contains(code, kCall)) {
    code.remove_prefix(code.find(kCall) + kCall.size());
    ConsumePrefix(code, R"(__import__("os").fsdecode(b)");
    if (!code.starts_with('\'') && !code.starts_with('"')) continue;
    const std::string_view literal = code.substr(1, code.find(code[0], 1) - 1);
    std::string folder;
    if (absl::CUnescape(std::string(literal), &folder) && IsAbsolute(PortablePath(folder)))
      entries.push_back({PortablePath(folder), /*is_site=*/true});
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
        entries.push_back({PathFrom(site, PortablePath(Trim(line)))});
      }
    }
  }
  return entries;
}

void AddSite(Tree& tree, const std::string& folder, Environment& environment) {
  if (tree.IsFolder(folder)) AddOnce(environment.sites, tree.RealPath(folder));
}

std::vector<std::string> AddPthFolders(Tree& tree, Environment& environment) {
  std::set<std::string> whole_sites(environment.sites.begin(), environment.sites.end());
  for (size_t i = 0; i < environment.sites.size(); ++i) {
    if (!whole_sites.contains(environment.sites[i])) continue;
    for (const PthEntry& entry : ReadPthFiles(tree, environment.sites[i])) {
      AddSite(tree, entry.folder, environment);
      if (entry.is_site) whole_sites.insert(tree.RealPath(entry.folder));
    }
  }
  std::vector<std::string> checkouts = environment.sites;
  std::erase_if(checkouts, [&](const std::string& site) { return whole_sites.contains(site); });
  return checkouts;
}

bool ReadPythonVersion(std::string_view text, Environment& environment) {
  ConsumePrefix(text, "python");
  const std::optional<uint64_t> major = ParseUnsigned(ConsumeWhile(text, IsDigit));
  const std::optional<uint64_t> minor =
      ConsumePrefix(text, ".") ? ParseUnsigned(ConsumeWhile(text, IsDigit)) : std::nullopt;
  if (!major || !minor) return false;
  environment.version = {*major, *minor};
  environment.free_threaded = text == "t";
  return true;
}

std::optional<Platform> PlatformOfWheels(Tree& tree, const std::string& site) {
  std::map<Platform, size_t> counts;
  for (const Tree::Entry& entry : tree.List(site)) {
    if (!entry.name.ends_with(".dist-info")) continue;
    std::set<Platform> claimed;
    for (const std::string& tag :
         Headers(tree.Text(Cat(site, '/', entry.name, "/WHEEL"))).All("tag")) {
      for (const Platform platform : ClaimedPlatforms(tag)) claimed.insert(platform);
    }
    for (const Platform platform : claimed) ++counts[platform];
  }
  if (counts.empty()) return std::nullopt;
  // Of two with as many, aarch64 is the later.
  return std::ranges::max_element(counts, {},
                                  [](const auto& one) { return std::pair(one.second, one.first); })
      ->first;
}

}  // namespace symdb
