#include <algorithm>

#include "report/json_fields.h"
#include "report/names.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

bool Asked(const Relative& name) { return name.comparison.differences.empty(); }

std::string Label(uint32_t position) { return Cat('[', position + 1, ']'); }

// A mark for the eye, and the same in words.
std::pair<std::string, std::string> StateText(const HistoryResult& result,
                                              const BuildGroup& group) {
  constexpr size_t kMostLabels = 8;
  std::string labels;
  for (size_t i = 0; i < group.names.size() && i < kMostLabels; ++i)
    Append(labels, i > 0 ? " " : "", Label(group.names[i]));
  if (group.names.size() > kMostLabels)
    Append(labels, " and ", group.names.size() - kMostLabels, " more");
  const std::string where =
      group.dependency.empty() ? "" : ", in its dependency " + group.dependency;
  switch (result.StateOf(group)) {
    case HistoryState::kExported:
      return {"#", Cat("exports ", result.names.size() == 1 ? "it" : labels, where)};
    case HistoryState::kRelative:
      return {"~", Cat("has ", labels, " instead", where)};
    case HistoryState::kAbsent:
      return {".", "absent"};
    case HistoryState::kUnknown:
      break;
  }
  return {"?", group.dependency.empty()
                   ? "unknown: a binary could not be read"
                   : Cat("not in the package; the indexed builds of its dependency ",
                         group.dependency, " do not settle it")};
}

std::string TimelineText(const HistoryResult& result, const Timeline& timeline) {
  std::vector<std::vector<std::string>> rows;
  const std::vector<VersionHistory>& versions = timeline.versions;
  for (size_t begin = 0, end = 1; begin < versions.size(); begin = end++) {
    const std::vector<BuildGroup>& groups = versions[begin].groups;
    while (end < versions.size() && groups.size() == 1 && versions[end].groups.size() == 1 &&
           versions[end].groups[0].SameState(groups[0]))
      ++end;
    std::string span = versions[begin].version;
    if (end - begin > 4) {
      Append(span, " to ", versions[end - 1].version, " (", end - begin, " indexed versions)");
    } else {
      for (size_t i = begin + 1; i < end; ++i) Append(span, ", ", versions[i].version);
    }
    size_t builds = 0;
    for (const BuildGroup& group : groups) builds += group.artifacts.size();
    for (const BuildGroup& group : groups) {
      auto [mark, words] = StateText(result, group);
      if (groups.size() > 1) {
        Append(words, " (", group.artifacts.size(), " of ", builds, " builds",
               group.artifacts.size() == 1 ? ": " + group.artifacts[0] : "", ')');
      }
      rows.push_back({mark, span, words});
    }
  }
  return Cat("  ", Printable(timeline.package), "  ", Name(timeline.ecosystem), ' ',
             PlatformName(timeline.platform), '\n', Columns(rows, "    "), '\n');
}

}  // namespace

std::string ToText(const HistoryResult& result) {
  constexpr uint32_t kMostNames = 40;
  std::string out =
      Cat(Printable(result.reading.cleaned), '\n', ReadingLines(result.reading), '\n');
  for (const Timeline& timeline : result.timelines) out += TimelineText(result, timeline);
  if (result.names.size() > 1 || !std::ranges::all_of(result.names, Asked)) {
    for (uint32_t i = 0; i < result.names.size() && i < kMostNames; ++i) {
      const std::string lead = Cat("  ", Label(i), ' ');
      out += NameLines(lead, result.names[i].name);
      if (!Asked(result.names[i]))
        Append(out, std::string(lead.size(), ' '), DifferenceText(result.names[i].comparison),
               '\n');
    }
    out += result.names.size() > kMostNames ? "  --json has the other names.\n\n" : "\n";
  }
  if (!result.found)
    return Cat(out, "No indexed artifact exports it",
               result.searched.filters.empty() ? "" : " within the filters", ".\n",
               SearchedLines(result.searched));
  return Cat(out, "Only indexed versions are shown.",
             result.cut ? " There are more packages: --limit 0 shows all.\n" : "\n",
             NotIndexedLines(result.searched));
}

std::string ToJson(const HistoryResult& result) {
  JsonWriter json;
  JsonFields(json, result.reading);
  json.Array("names", [&] {
    for (const Relative& name : result.names) {
      json.Item([&] {
        JsonName(json, name.name);
        JsonFields(json, name.comparison);
      });
    }
  });
  const auto group_fields = [&](const VersionHistory& version, const BuildGroup& group) {
    json.Field("version", version.version);
    json.Field("state", result.StateOf(group));
    json.Array("names", [&] {
      for (const uint32_t position : group.names) json.Value(result.names[position].name);
    });
    json.TextOrNull("dependency", group.dependency);
    json.Field("artifacts", group.artifacts);
  };
  json.Array("timelines", [&] {
    for (const Timeline& timeline : result.timelines) {
      json.Item([&] {
        json.Field("ecosystem", timeline.ecosystem);
        json.Field("package", timeline.package);
        JsonFields(json, timeline.platform);
        json.Array("versions", [&] {
          for (const VersionHistory& version : timeline.versions) {
            for (const BuildGroup& group : version.groups)
              json.Item([&] { group_fields(version, group); });
          }
        });
      });
    }
  });
  json.Field("complete", !result.cut);
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
