#include "installers/dry_run/uv_files.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

#include "installers/steps/tools.h"

namespace symdb {
namespace {

std::string IndexTable(std::string_view key, const WheelSource& source, std::string_view more) {
  std::vector<std::string> codes;
  codes.reserve(source.ignored_statuses.size());
  for (const uint64_t status : source.ignored_statuses) codes.push_back(Cat(status));
  return Cat("[[", key, "]]\nurl = ", QuotedSetting(source.url),
             source.is_links ? "\nformat = \"flat\"" : "", "\nignore-error-codes = [",
             Join(codes, ", "), "]\n", more, '\n');
}

std::string GeneralSettings(const WheelSources& wheels) {
  std::vector<std::string> links;
  std::vector<WheelSource> indexes;
  for (const WheelSource& source : wheels.general) {
    if (source.is_links) {
      links.push_back(QuotedSetting(source.url));
    } else {
      indexes.push_back(source);
    }
  }
  const bool stops_early =
      wheels.first_index_only || std::ranges::any_of(indexes, &WheelSource::is_supplemental);
  std::string text = Cat("find-links = [", Join(links, ", "), "]\nindex-strategy = \"",
                         stops_early ? "first-index" : "unsafe-best-match", "\"\n");
  for (const WheelSource& source : indexes)
    text += IndexTable("index", source, &source == &indexes.back() ? "default = true" : "");
  return text;
}

bool IsToBeInstalled(const DryRun& run, const std::string& name) {
  const auto is_it = [&name](const PinnedBuild& pin) { return pin.info.name == name; };
  return run.environment.Find(Ecosystem::kWheel, name) != nullptr ||
         std::ranges::any_of(run.installation.builds, is_it);
}

}  // namespace

std::string QuotedSetting(std::string_view text) {
  return llvm::formatv("{0}", llvm::json::Value(llvm::json::fixUTF8({text.data(), text.size()})));
}

std::map<std::string, std::vector<WheelSource>> TiedPackages(const DryRun& run) {
  std::set<std::string> names;
  for (const auto& [name, sources] : run.wheels.by_package) names.insert(name);
  for (const InstalledPackage& package : run.environment.packages) names.insert(package.info.name);
  for (const WheelSource& source : run.wheels.general) {
    names.insert(source.includes.begin(), source.includes.end());
    names.insert(source.excludes.begin(), source.excludes.end());
  }
  std::map<std::string, std::vector<WheelSource>> tied;
  for (const std::string& name : names) {
    std::vector<WheelSource> own = run.wheels.For(name);
    if (IsPlainWord(name) &&
        !std::ranges::equal(own, run.wheels.general, {}, &WheelSource::url, &WheelSource::url))
      tied[name] = std::move(own);
  }
  return tied;
}

// uv takes a package's own index only from a project that requires the package. One that may not be
// required, or that is from no index, is kept out of the question.
StatusOr<Step> WriteUvFiles(const DryRun& run, const Shadow& shadow, bool is_compiling) {
  std::vector<std::string> names;
  std::string sources;
  std::string indexes;
  std::string left_out = "# Of each line, the marker never holds.\n";
  for (const auto& [name, own] : TiedPackages(run)) {
    if (own.empty() || !IsToBeInstalled(run, name)) {
      Append(left_out, name, "; python_version < '0'\n");
      continue;
    }
    const std::string label = Cat("\"index-", names.size(), '"');
    names.push_back(QuotedSetting(name));
    Append(sources, QuotedSetting(name), " = { index = ", label, " }\n");
    indexes += IndexTable("tool.uv.index", own[0], Cat("explicit = true\nname = ", label));
  }
  const std::string manifest =
      Cat("[project]\nname = \"your-request\"\nversion = \"0\"\ndependencies = [",
          Join(names, ", "), "]\n[tool.uv.sources]\n", sources, indexes);
  ASSIGN_OR_RETURN(const std::string settings_path,
                   shadow.Write("uv.toml", GeneralSettings(run.wheels)));
  ASSIGN_OR_RETURN(const std::string manifest_path,
                   shadow.Write("project/pyproject.toml", manifest));
  ASSIGN_OR_RETURN(const std::string overrides_path, shadow.Write("overrides.txt", left_out));
  Step words = {"--config-file", settings_path, "--overrides", overrides_path};
  if (std::ranges::all_of(run.wheels.All(), &WheelSource::is_links))
    words.emplace_back("--no-index");
  if (!is_compiling) words.emplace_back("-r");
  words.push_back(manifest_path);
  return words;
}

}  // namespace symdb
