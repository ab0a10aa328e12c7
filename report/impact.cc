#include <algorithm>
#include <map>
#include <set>

#include "core/abi/demangle.h"
#include "core/packaging/requirement.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string LackPhrase(const BrokenBuild& broken) {
  if (broken.numpy) return Cat("it is built for ", NumpyPhrase(*broken.numpy));
  const size_t count = broken.libraries.size() + broken.symbols.size();
  const std::string first =
      broken.libraries.empty() ? DemangleBriefly(broken.symbols[0]) : broken.libraries[0];
  return Cat("it needs ", first, count > 1 ? Cat(" and ", Grouped(count - 1), " more") : "");
}

std::string RequirementPhrase(const BrokenBuild& broken) {
  const ArtifactInfo& provider = *broken.provider;
  if (broken.requirement.empty())
    return Cat("a bound on the build, since only some fail, such as ", provider.file_name);
  const std::optional<Requirement> declared =
      Requirement::Parse(provider.ecosystem, broken.declared);
  if (declared && declared->IsPinnedTo(provider.version))
    return "another pin or a rebuild, since it allows only this version";
  return broken.requirement;
}

// The builds of one version that fail alike share a paragraph.
std::string BrokenText(std::span<const BrokenBuild> broken) {
  std::vector<std::pair<std::string, std::string>> order;
  std::map<std::pair<std::string, std::string>, std::vector<const BrokenBuild*>> groups;
  for (const BrokenBuild& one : broken) {
    const ArtifactInfo& info = *one.build.artifact;
    const std::pair key(
        Printable(Cat(info.name, ' ', info.version)),
        Columns({{"declares",
                  one.declared.empty() ? Cat("nothing of ", one.provider->name) : one.declared},
                 {"should have", RequirementPhrase(one)},
                 {"since", LackPhrase(one)}},
                "  "));
    if (!groups.contains(key)) order.push_back(key);
    groups[key].push_back(&one);
  }
  std::string out;
  for (const auto& key : order) {
    const std::vector<const BrokenBuild*>& builds = groups[key];
    Append(out, key.first, " (",
           builds.size() == 1 ? Printable(builds[0]->build.artifact->file_name)
                              : Counted(builds.size(), "build"),
           ")\n", key.second, '\n');
  }
  return out;
}

std::string UnjudgedText(const ImpactResult& result, UnjudgedPackage::Kind kind,
                         std::string_view why) {
  constexpr size_t kMostNamed = 12;
  std::vector<std::string> names;
  for (const UnjudgedPackage& package : result.unchecked) {
    if (package.kind == kind) names.push_back(package.name);
  }
  if (names.size() > kMostNamed) {
    const std::string rest = Cat(Grouped(names.size() - kMostNamed), " more (--json has all)");
    names.resize(kMostNamed);
    names.push_back(rest);
  }
  return names.empty() ? "" : Cat("note: Not judged, ", why, ": ", Printable(Listed(names)), ".\n");
}

// In a patch, a value is a glob and a template.
std::string YamlText(std::string_view text, bool is_glob) {
  std::string out = "'";
  for (const char c : Printable(text)) {
    if (is_glob && Contains("*?[", {&c, 1})) {
      Append(out, '[', c, ']');
    } else {
      out.append(c == '\'' || (c == '$' && !is_glob) ? 2 : 1, c);
    }
  }
  return out + '\'';
}

}  // namespace

std::string ToText(const ImpactResult& result) {
  const std::string provider = Printable(Cat(result.provider->name, ' ', result.provider->version));
  const uint64_t judged = result.broken.size() + result.loading;
  std::string out = Cat(
      BrokenText(result.broken),
      UnjudgedText(result, UnjudgedPackage::Kind::kNotIndexed,
                   "since what they miss may be in a package that is not indexed"),
      UnjudgedText(result, UnjudgedPackage::Kind::kUndeclared,
                   "since they do not require this package, and may get such a library elsewhere"),
      UnjudgedText(result, UnjudgedPackage::Kind::kOtherPython,
                   "since some of their releases are indexed only for other Pythons"));
  if (judged == 0) {
    Append(out, "No indexed build that links and allows ", provider, " could be judged.");
  } else {
    Append(out, Grouped(result.broken.size()), " of the ", Counted(judged, "indexed build"),
           judged == 1 ? " that allows " : " that allow ", provider, " cannot load with it.");
  }
  return Cat(out,
             result.excluding == 0 ? ""
                                   : Cat(" The requirements of ",
                                         Counted(result.excluding, "build"), " leave it out."),
             '\n');
}

std::string ToRepodataPatch(const ImpactResult& result) {
  std::map<std::tuple<std::string, std::string, std::string, std::string>, std::vector<std::string>>
      patches;
  std::string out;
  for (const BrokenBuild& broken : result.broken) {
    const ArtifactInfo& info = *broken.build.artifact;
    if (broken.requirement.empty()) {
      Append(out, "# Not patched, since only some builds fail it: ", Printable(info.file_name),
             '\n');
    } else {
      patches[{info.name, info.subdir, broken.declared, broken.requirement}].push_back(
          info.file_name);
    }
  }
  Append(out, "# ",
         patches.empty() ? "No bound is needed against " : "These builds cannot load with ",
         Printable(Cat(result.provider->name, ' ', result.provider->version)), ".\n");
  std::string_view separator;
  for (const auto& [key, files] : patches) {
    const auto& [name, subdir, declared, requirement] = key;
    Append(out, std::exchange(separator, "---\n"), "if:\n  name: ", YamlText(name, true),
           "\n  subdir_in: ", YamlText(subdir, true), "\n  timestamp_lt: ", result.time,
           "000\n  artifact_in:\n");
    for (const std::string& file : files) Append(out, "    - ", YamlText(file, true), '\n');
    if (declared.empty()) {
      Append(out, "then:\n  - add_depends: ", YamlText(requirement, false), '\n');
      continue;
    }
    Append(out, "then:\n  - replace_depends:\n      old: ", YamlText(declared, true),
           "\n      new: ", YamlText(requirement, false), '\n');
  }
  return out;
}

std::string ToJson(const ImpactResult& result) {
  JsonWriter json;
  json.Field("package", result.provider->name);
  json.Field("version", result.provider->version);
  json.Field("loading", result.loading);
  json.Field("excluding", result.excluding);
  json.Array("broken", [&] {
    for (const BrokenBuild& broken : result.broken) {
      json.Item([&] {
        JsonIdentity(json, *broken.build.artifact);
        JsonFields(json, broken.build.platform);
        json.Field("provider", broken.provider->file_name);
        json.Field("missing_symbols", broken.symbols);
        json.Field("missing_libraries", broken.libraries);
        json.Field("numpy_abi", broken.numpy ? std::optional(broken.numpy->headers) : std::nullopt);
        json.Field("declared", broken.declared);
        json.TextOrNull("requirement", broken.requirement);
      });
    }
  });
  std::set<std::string_view> names;
  for (const BrokenBuild& broken : result.broken)
    names.insert(broken.symbols.begin(), broken.symbols.end());
  json.Array("symbols", [&] {
    for (const std::string_view name : names) json.Item([&] { JsonName(json, name); });
  });
  json.Array("unchecked", [&] {
    for (const UnjudgedPackage& package : result.unchecked) {
      json.Item([&] {
        json.Field("kind", package.kind);
        json.Field("subject", package.name);
      });
    }
  });
  if (!result.inconclusive.ok()) JsonError(json, result.inconclusive);
  return json.Finish();
}

}  // namespace symdb
