#include "installers/project/declarations.h"

#include <algorithm>
#include <set>

#include "core/base/add_once.h"
#include "core/base/path.h"
#include "installers/project/manifest.h"
#include "installers/project/poetry_ranges.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

using DeclaredPlace = Declaration::Place;

// A script has its manifest in a comment, from "# /// script" to "# ///". Each line keeps its
// number.
std::string ManifestInScript(std::string_view script) {
  std::string text;
  bool is_inside = false;
  for (std::string_view line : Split(script, '\n')) {
    const bool is_fence = line.starts_with("# ///");
    if (is_fence) is_inside = Trim(line) == "# /// script";
    if (is_inside && !is_fence && ConsumePrefix(line, "#")) Append(text, ' ', line);
    text += '\n';
  }
  return text;
}

// Reads one manifest. Each function that adds takes a declaration that has only its place filled
// in.
class ManifestReader {
 public:
  ManifestReader(std::string path, std::vector<Declaration>& all)
      : path_(std::move(path)), all_(all) {
    std::vector<std::string> ignored;
    text_ = TextOfSettings(path_, ignored);
    if (path_.ends_with(".py")) text_ = ManifestInScript(text_);
    lines_ = Split(text_, '\n');
    root_ = ParseToml(text_).value_or(toml::table());
  }

  const toml::table& root() const { return root_; }

  void ReadForUv(bool is_member) {
    const std::string member = is_member ? NormalizeName(TextOf(root()["project"]["name"])) : "";
    const size_t first = all_.size();
    const TomlView uv = root()["tool"]["uv"];
    if (path_.ends_with(".py")) AddList(root()["dependencies"], {});
    AddStandardLists();
    AddList(uv["dev-dependencies"], {.place = DeclaredPlace::kUvDev, .group = "dev"});
    for (const char* key : {"constraint-dependencies", "override-dependencies"}) {
      if (!is_member)
        AddList(uv[key], {.place = DeclaredPlace::kConstraint, .tool_can_edit = false});
    }
    for (Declaration& one : std::span(all_).subspan(first)) {
      one.member = member;
      if (one.place == DeclaredPlace::kGroup)
        one.is_default =
            std::ranges::count(UvDefaultGroups(uv["default-groups"], {one.group}), one.group) > 0;
    }
  }

  void ReadForPdm() {
    AddStandardLists();
    for (const auto& [group, list] : MembersOf(root().at_path("tool.pdm.dev-dependencies")))
      AddList(list, {.place = DeclaredPlace::kGroup, .group = NormalizeName(group)});
    for (const auto& [name, range] : MembersOf(root().at_path("tool.pdm.resolution.overrides")))
      AddPoetryEntry(name, range, {.place = DeclaredPlace::kConstraint, .tool_can_edit = false});
    KeepToolFromSiblings();
  }

  void ReadForPoetry() {
    const TomlView poetry = root()["tool"]["poetry"];
    AddStandardLists();
    AddPoetryTable(poetry["dependencies"], {});
    AddPoetryTable(poetry["dev-dependencies"], {.place = DeclaredPlace::kGroup, .group = "dev"});
    for (const auto& [group, table] : MembersOf(poetry["group"]))
      AddPoetryTable(table["dependencies"],
                     {.place = DeclaredPlace::kGroup, .group = NormalizeName(group)});
    for (Declaration& one : all_) {
      if (one.place == DeclaredPlace::kGroup)
        one.is_default = !IsOptionalPoetryGroup(root_, one.group);
    }
    KeepToolFromSiblings();
  }

  void ReadForPixi(const std::string& environment) {
    const TomlView pixi = PixiTablesOf(root_);
    AddList(root().at_path("project.dependencies"), {});
    std::set<std::string> own_features;
    for (const PixiTable& table : PixiTablesFor(pixi, environment)) {
      own_features.insert(table.feature);
      AddPixiTable(table, {});
    }
    std::vector<std::string> others = {"default"};
    for (const auto& [name, given] : MembersOf(pixi["environments"])) AddOnce(others, name);
    for (const std::string& other : others) {
      const std::vector<PixiTable> tables = PixiTablesFor(pixi, other);
      Declaration place{.is_default = false, .only_beside = std::vector<std::string>()};
      for (const PixiTable& table : tables) {
        if (own_features.contains(table.feature)) AddOnce(*place.only_beside, table.feature);
      }
      for (const PixiTable& table : tables) {
        if (!own_features.contains(table.feature)) AddPixiTable(table, place);
      }
    }
  }

 private:
  void AddPixiTable(const PixiTable& table, Declaration place) {
    place.place = table.feature.empty() ? DeclaredPlace::kMain : DeclaredPlace::kGroup;
    place.group = table.feature;
    if (table.target.empty()) {
      AddList(root()["dependency-groups"][table.feature], place);
      AddList(root()["project"]["optional-dependencies"][table.feature], place);
    }
    // One build is for one platform, and `pixi add --platform` takes no "linux" or "unix".
    const TomlView pixi = PixiTablesOf(root_);
    const TomlView workspace = pixi["workspace"] ? pixi["workspace"] : pixi["project"];
    place.is_for_one_platform = ItemsOf(workspace["platforms"]).size() > 1 || !table.target.empty();
    place.tool_can_edit = table.target != "linux" && table.target != "unix";
    const std::string marker = MarkerOfSubdir(table.target);
    if (marker.empty() && !table.target.empty()) return;
    for (const auto& [name, given] : MembersOf(table.table["dependencies"]))
      AddPixiEntry(Ecosystem::kConda, name, given, marker, place);
    for (const auto& [name, given] : MembersOf(table.table["pypi-dependencies"]))
      AddPixiEntry(Ecosystem::kWheel, name, given, marker, place);
  }

  // `text` is the start of the string `value`. Nothing if the file has it in another spelling.
  std::optional<WrittenRange> Locate(TomlView value, std::string_view text, bool has_name) const {
    if (!value.is_string() || text.empty()) return std::nullopt;
    const toml::source_position begin = value.node()->source().begin;
    if (begin.line == 0 || begin.line > lines_.size()) return std::nullopt;
    const std::string_view line = lines_[begin.line - 1];
    WrittenRange written{.file = path_,
                         .line = begin.line,
                         .column = begin.column,
                         .text = std::string(text),
                         .has_name = has_name};
    for (size_t at = line.find(text); at != std::string_view::npos;
         at = line.find(text, at + text.size())) {
      if (at >= begin.column) return written;
      ++written.occurrence;
    }
    return std::nullopt;
  }

  void AddList(TomlView list, Declaration one) {
    for (const TomlView item : ItemsOf(list)) {
      const std::optional<Requirement> requirement =
          Requirement::Parse(Ecosystem::kWheel, TextOf(item));
      if (!requirement) continue;
      one.requirement = *requirement;
      one.written = Locate(item, requirement->WithoutMarker(), /*has_name=*/true);
      all_.push_back(one);
    }
  }

  // Those of PEP 621 and PEP 735.
  void AddStandardLists() {
    AddList(root().at_path("project.dependencies"), {});
    for (const auto& [extra, list] : MembersOf(root().at_path("project.optional-dependencies")))
      AddList(list,
              {.place = DeclaredPlace::kExtra, .group = NormalizeName(extra), .is_default = false});
    for (const auto& [group, list] : MembersOf(root()["dependency-groups"]))
      AddList(list, {.place = DeclaredPlace::kGroup, .group = NormalizeName(group)});
  }

  std::string PoetryExtraOf(const std::string& package) const {
    for (const auto& [extra, members] : MembersOf(root().at_path("tool.poetry.extras"))) {
      if (std::ranges::count(TextsOf(members), package, NormalizeName) > 0)
        return NormalizeName(extra);
    }
    return "";
  }

  void AddPoetryEntry(const std::string& name, TomlView given, Declaration one) {
    const TomlView version = given.is_table() ? given["version"] : given;
    one.other_ranges = PoetryRanges(TextOf(version));
    const std::optional<Requirement> requirement =
        Requirement::Parse(Ecosystem::kWheel, name + one.other_ranges[0]);
    if (!requirement) return;
    one.other_ranges.erase(one.other_ranges.begin());
    one.requirement = *requirement;
    one.requirement.marker = PoetryDependencyMarker(given);
    for (const std::string& extra : TextsOf(given["extras"]))
      one.requirement.extras.push_back(NormalizeName(extra));
    one.source = TextOf(given["source"]);
    one.written = Locate(version, TextOf(version), /*has_name=*/false);
    if (given["optional"].value_or(false)) {
      one.place = DeclaredPlace::kExtra;
      one.group = PoetryExtraOf(requirement->name);
      one.is_default = false;
    }
    for (const auto& [key, value] : MembersOf(given))
      one.tool_can_edit &= key == "version" || key == "source" || key == "extras";
    all_.push_back(std::move(one));
  }

  // Beside a list of PEP 621 or PEP 735, such a table only adds a source to that list's entries.
  void AddPoetryTable(TomlView table, const Declaration& place) {
    const bool has_list = place.group.empty() ? root()["project"]["dependencies"].is_array()
                                              : root()["dependency-groups"][place.group].is_array();
    for (const auto& [name, dependency] : MembersOf(table)) {
      for (const TomlView given :
           name == "python" ? std::vector<TomlView>() : PoetryConstraints(dependency)) {
        bool is_listed = false;
        for (Declaration& one : all_) {
          const std::string group = one.place == DeclaredPlace::kExtra ? "" : one.group;
          if (one.requirement.name != NormalizeName(name) || group != place.group || !one.written ||
              !one.written->has_name)
            continue;
          is_listed = true;
          if (one.source.empty()) one.source = TextOf(given["source"]);
        }
        if (!is_listed && !has_list) AddPoetryEntry(name, given, place);
        if ((is_listed || has_list) && (given.is_string() || given["version"] || !is_listed))
          AddPoetryEntry(name, given,
                         {.place = DeclaredPlace::kConstraint, .tool_can_edit = false});
      }
    }
  }

  // `poetry add` and `pdm add` replace the first entry of a name in a list, whatever its marker.
  void KeepToolFromSiblings() {
    const auto key = [](const Declaration& one) {
      return std::tie(one.requirement.name, one.place, one.group);
    };
    for (Declaration& one : all_) one.tool_can_edit &= std::ranges::count(all_, key(one), key) == 1;
  }

  void AddPixiEntry(Ecosystem ecosystem, const std::string& name, TomlView given,
                    const std::string& marker, Declaration one) {
    const TomlView version = given.is_table() ? given["version"] : given;
    const std::string range = TextOf(version) == "*" ? "" : TextOf(version);
    const std::optional<Requirement> requirement =
        Requirement::Parse(ecosystem, Cat(name, ' ', range));
    if (!requirement) return;
    one.requirement = *requirement;
    one.requirement.marker = marker;
    one.requirement.extras = TextsOf(given["extras"]);
    if (given["build"]) one.requirement.build = TextOf(given["build"]);
    one.source = TextOf(given["channel"]);
    one.written = Locate(version, TextOf(version), /*has_name=*/false);
    one.tool_can_edit &= !given["index"] && !given["env-markers"] && !Contains(one.source, "://");
    all_.push_back(std::move(one));
  }

  const std::string path_;
  std::vector<Declaration>& all_;
  std::string text_;
  std::vector<std::string_view> lines_;
  toml::table root_;
};

}  // namespace

std::vector<Declaration> ReadDeclarations(const Project& project, const std::string& environment) {
  std::vector<Declaration> all;
  if (!project.HasTool()) return ReadListedDeclarations(project);
  ManifestReader manifest(project.file, all);
  if (project.kind == Project::Kind::kPoetry) manifest.ReadForPoetry();
  if (project.kind == Project::Kind::kPdm) manifest.ReadForPdm();
  if (project.kind == Project::Kind::kPixi) manifest.ReadForPixi(environment);
  if (project.kind != Project::Kind::kUv) return all;
  manifest.ReadForUv(/*is_member=*/false);
  for (const std::string& path :
       UvMemberManifests(std::string(DirName(project.file)), manifest.root()))
    ManifestReader(path, all).ReadForUv(/*is_member=*/true);
  return all;
}

std::string MarkerOfSubdir(std::string_view subdir) {
  if (subdir == "unix") return "os_name == 'posix'";
  if (subdir == "linux") return "sys_platform == 'linux'";
  const std::vector<Platform> platforms = ClaimedPlatforms(subdir);
  if (platforms.empty()) return "";
  constexpr std::array kSystems = {"linux", "darwin", "win32"};
  return Cat("sys_platform == '", kSystems[static_cast<size_t>(platforms[0].os)],
             "' and platform_machine ", platforms[0].arch == Arch::kX86 ? "in" : "not in",
             " 'x86_64 AMD64'");
}

}  // namespace symdb
