// The answer of compat as a grid, and as JSON.
#include "report/compat.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include "core/abi/demangle.h"
#include "core/base/escape.h"
#include "report/availability.h"
#include "report/json_fields.h"
#include "report/names.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

using State = CompatCell::State;
using Builds = std::vector<CompatResult::Build>;

constexpr std::string_view kLegend =
    "ok: it has all that is needed of it, which does not prove that behaviour matches. A number: "
    "so many\n"
    "symbols or libraries are missing. ?: what is missing may be in a package that is not "
    "indexed.\n"
    "-: another platform or Python, or not linked.\n";

// For each build, as much as tells it from the others.
std::vector<std::string> Labels(const Builds& builds) {
  std::map<std::pair<std::string_view, Platform>, size_t> alike;
  std::set<Ecosystem> ecosystems;
  std::set<Platform> platforms;
  for (const auto& [artifact, platform] : builds) {
    ++alike[{artifact->version, platform}];
    ecosystems.insert(artifact->ecosystem);
    platforms.insert(platform);
  }
  std::vector<std::string> labels;
  for (const auto& [artifact, platform] : builds) {
    const ArtifactInfo& info = *artifact;
    std::string& label = labels.emplace_back(info.name.empty() ? info.file_name : info.version);
    if (info.name.empty()) continue;
    if (alike[{info.version, platform}] > 1)
      Append(label, ' ',
             info.tags.empty() ? info.build : info.tags[0].substr(0, info.tags[0].find('-')));
    if (ecosystems.size() > 1) Append(label, ' ', Name(info.ecosystem));
    if (platforms.size() > 1) Append(label, ' ', PlatformName(platform));
  }
  return labels;
}

std::string Mark(const CompatResult& result, size_t row, size_t column) {
  const CompatCell& cell = result.At(row, column);
  if (cell.state == State::kFails)
    return Cat(cell.numpy ? "ABI" : Cat(cell.symbols.size() + cell.libraries.size()),
               cell.allowed == true ? "!" : "");
  if (cell.state != State::kLoads) return cell.state == State::kUnknown ? "?" : "-";
  if (cell.made_for == false) return "links";
  return result.made_for[row] && !cell.made_for ? "links?" : "ok";
}

using Rows = std::vector<std::vector<std::string>>;

// "2.0, 2.1 to 2.4": a run has every indexed version between its ends.
std::string VersionRuns(const Builds& all, const std::vector<size_t>& members) {
  std::vector<size_t> ranks = {0};  // Of each build's version.
  for (size_t i = 1; i < all.size(); ++i)
    ranks.push_back(ranks.back() +
                    size_t{all[i].artifact->version != all[i - 1].artifact->version});
  std::vector<std::string> runs;
  for (size_t begin = 0, end = 1; begin < members.size(); begin = end++) {
    while (end < members.size() && ranks[members[end]] <= ranks[members[end - 1]] + 1) ++end;
    const std::string& first = all[members[begin]].artifact->version;
    const std::string& last = all[members[end - 1]].artifact->version;
    runs.push_back(first == last ? first : Cat(first, " to ", last));
  }
  constexpr size_t kMostRuns = 6;
  if (runs.size() > kMostRuns) {
    runs.erase(runs.begin() + kMostRuns - 1, runs.end() - 1);
    runs.back() = "and others up to " + runs.back();
  }
  return Join(runs, ", ");
}

// One side of the grid. If it is long, the builds whose marks are all the same share a line.
struct Axis {
  std::vector<std::string> labels;
  std::vector<size_t> builds;  // The first of each line.
  Rows key;                    // What a label such as #3 stands for.
};

Axis MakeAxis(const Builds& builds, const std::function<std::string(size_t)>& marks_of,
              bool numbered) {
  constexpr size_t kMostUnfolded = 10;
  const std::vector<std::string> labels = Labels(builds);
  std::map<std::string, size_t> lines;
  std::vector<std::vector<size_t>> groups;
  for (size_t i = 0; i < builds.size(); ++i) {
    const std::string marks =
        builds.size() > kMostUnfolded ? Cat(PlatformName(builds[i].platform), marks_of(i)) : Cat(i);
    const size_t line = lines.try_emplace(marks, groups.size()).first->second;
    groups.resize(std::max(groups.size(), line + 1));
    groups[line].push_back(i);
  }
  Axis axis;
  for (const std::vector<size_t>& group : groups) {
    axis.builds.push_back(group[0]);
    std::string label = labels[group[0]];
    if (group.size() > 1)
      label = Cat(VersionRuns(builds, group), " (", Counted(group.size(), "build"), ", ",
                  PlatformName(builds[group[0]].platform), ')');
    const bool in_key = numbered && builds.size() > kMostUnfolded;
    axis.labels.push_back(in_key ? Cat('#', axis.builds.size()) : label);
    if (in_key) axis.key.push_back({axis.labels.back(), label});
  }
  return axis;
}

struct Grid {
  std::vector<Rows> blocks;  // Of as many columns as fit a line.
  Rows key;
};

// The longer side runs down the page, if the other has only one build.
Grid MakeGrid(const CompatResult& result) {
  constexpr size_t kMostColumns = 16;
  const auto name = [](const Builds& builds) {
    return builds[0].artifact->name.empty() ? builds[0].artifact->file_name
                                            : builds[0].artifact->name;
  };
  const bool turned = result.consumers.size() == 1;
  const Builds& down = turned ? result.providers : result.consumers;
  const Builds& across = turned ? result.consumers : result.providers;
  const auto mark = [&](size_t i, size_t j) {
    return turned ? Mark(result, j, i) : Mark(result, i, j);
  };
  const auto marks_along = [&](bool row, size_t line) {
    std::string marks;
    for (size_t k = 0; k < (row ? across : down).size(); ++k)
      Append(marks, ' ', row ? mark(line, k) : mark(k, line));
    return marks;
  };
  const Axis rows = MakeAxis(down, std::bind_front(marks_along, true), /*numbered=*/false);
  Axis columns = MakeAxis(across, std::bind_front(marks_along, false), /*numbered=*/true);
  if (turned) columns.labels = {across[0].artifact->file_name};
  Grid grid{.key = columns.key};
  for (size_t j = 0; j < columns.builds.size(); ++j) {
    if (j % kMostColumns == 0) {
      grid.blocks.push_back({{turned ? name(down) : Cat(name(down), " \\ ", name(across))}});
      for (const std::string& label : rows.labels) grid.blocks.back().push_back({label});
    }
    Rows& block = grid.blocks.back();
    block[0].push_back(columns.labels[j]);
    for (size_t i = 0; i < rows.builds.size(); ++i)
      block[i + 1].push_back(mark(rows.builds[i], columns.builds[j]));
  }
  return grid;
}

// Only for the builds that link with some release that they were not made for.
std::string MadeForText(const CompatResult& result) {
  constexpr size_t kMostLines = 12;
  const std::string provider = Printable(result.providers[0].artifact->name);
  std::vector<std::string> order;
  std::map<std::string, std::vector<size_t>> rows;
  for (size_t row = 0; row < result.consumers.size(); ++row) {
    const std::optional<MadeFor>& made_for = result.made_for[row];
    const auto only_links = [](const CompatCell& cell) {
      return cell.state == State::kLoads && cell.made_for == false;
    };
    if (!made_for || made_for->series.empty() ||
        std::ranges::none_of(
            std::span(result.cells).subspan(row * result.providers.size(), result.providers.size()),
            only_links))
      continue;
    constexpr std::string_view kBases[] = {"by its requirement", "by its name",
                                           "a guess, by when it was built"};
    const std::string phrase = Cat("made for ", provider, ' ', made_for->series, " (",
                                   kBases[static_cast<size_t>(made_for->basis)], ')');
    if (!rows.contains(phrase)) order.push_back(phrase);
    rows[phrase].push_back(row);
  }
  Rows lines;
  for (const std::string& phrase : std::span(order).last(std::min(order.size(), kMostLines))) {
    const ArtifactInfo& first = *result.consumers[rows[phrase][0]].artifact;
    lines.push_back({first.name.empty()
                         ? first.file_name
                         : Cat(first.name, ' ', VersionRuns(result.consumers, rows[phrase])),
                     phrase});
  }
  if (lines.empty()) return "";
  return Cat('\n', order.size() > kMostLines ? "  (--json has the earlier ones)\n" : "",
             Columns(lines, "  "));
}

std::string Details(const CompatResult& result) {
  std::set<std::string> marks;
  for (size_t i = 0; i < result.cells.size(); ++i)
    marks.insert(Mark(result, i / result.providers.size(), i % result.providers.size()));
  std::string out(kLegend);
  if (marks.contains("links"))
    out +=
        "links: nothing is missing, but it was made for another release, and may crash with this "
        "one.\n";
  if (marks.contains("links?"))
    out += "links?: nothing is missing, and it is not known which release it was made for.\n";
  if (std::ranges::any_of(marks, [](const std::string& mark) { return mark.ends_with('!'); }))
    out += "!: the declared requirement allows this pair.\n";
  std::set<std::string> numpys;
  for (const CompatCell& cell : result.cells) {
    if (cell.numpy) numpys.insert(NumpyPhrase(*cell.numpy));
  }
  if (!numpys.empty()) Append(out, "ABI: a module is built for ", Join(numpys, ", or for "), ".\n");
  out += MadeForText(result);
  return out + MissingText(result);
}

void JsonMadeFor(JsonWriter& json, const std::optional<MadeFor>& made_for) {
  json.TextOrNull("made_for", made_for ? made_for->series : "");
  json.Field("made_for_basis", made_for ? std::optional(made_for->basis) : std::nullopt);
}

}  // namespace

std::string MissingText(const CompatResult& result) {
  std::string out;
  std::map<std::string, uint64_t> libraries;
  for (const CompatCell& cell : result.cells) {
    for (const std::string& library : cell.libraries) ++libraries[library];
  }
  if (!libraries.empty()) out += '\n';
  for (const auto& [library, cells] : libraries)
    Append(out, "  ", Printable(library), " is missing in ", Counted(cells, "cell"), '\n');
  size_t shown = 0;
  for (; shown < result.missing.size() && result.missing[shown].explained; ++shown) {
    const MissingSymbol& symbol = result.missing[shown];
    Append(out, '\n', NameLines("  ", symbol.name), "    missing in ",
           Counted(symbol.cells, "cell"), '\n');
    for (const Relative& relative : symbol.relatives) {
      const auto holder = std::ranges::find_if(
          relative.found.availability, [](const Availability& one) { return !one.places.empty(); });
      if (holder != relative.found.availability.end())
        Append(out, "    ", VersionsWith(*holder), ": ", DifferenceText(relative.comparison), '\n');
    }
  }
  if (shown < result.missing.size())
    Append(out, '\n', Counted(result.missing.size() - shown, "more symbol"),
           ": --limit 0 shows all, and --json those of each cell.\n");
  return out;
}

std::string ToGrid(const CompatResult& result) {
  const Grid grid = MakeGrid(result);
  std::string out;
  for (const Rows& block : grid.blocks) Append(out, Columns(block, ""), '\n');
  return Cat(out, Columns(grid.key, ""), grid.key.empty() ? "" : "\n", Details(result));
}

std::string ToMarkdown(const CompatResult& result) {
  const Grid grid = MakeGrid(result);
  std::string out;
  for (const Rows& rows : grid.blocks) {
    for (const std::vector<std::string>& row : rows) {
      for (const std::string& cell : row) Append(out, "| ", MarkdownText(cell), ' ');
      out += "|\n";
      for (size_t i = 0; &row == rows.data() && i <= row.size(); ++i)
        out += i < row.size() ? "|---" : "|\n";
    }
    out += '\n';
  }
  const std::string details = Cat(Columns(grid.key, ""), Details(result));
  for (const std::string_view line : Split(Trim(details), '\n'))
    Append(out, line.empty() ? "" : "    ", line, '\n');  // As a block of code.
  return out;
}

std::string ToJson(const CompatResult& result) {
  JsonWriter json;
  for (const auto& [key, builds] :
       {std::pair("consumers", &result.consumers), {"providers", &result.providers}}) {
    const std::vector<std::string> labels = Labels(*builds);
    json.Array(key, [&] {
      for (const CompatResult::Build& build : *builds) {
        json.Item([&] {
          JsonIdentity(json, *build.artifact);
          JsonFields(json, build.platform);
          json.Field("label", labels[&build - builds->data()]);
          if (builds == &result.consumers)
            JsonMadeFor(json, result.made_for[&build - builds->data()]);
        });
      }
    });
  }
  json.Array("cells", [&] {
    for (size_t i = 0; i < result.cells.size(); ++i) {
      const CompatCell& cell = result.cells[i];
      json.Item([&] {
        json.Field("consumer", i / result.providers.size());
        json.Field("provider", i % result.providers.size());
        json.Field("state", cell.state);
        json.Field("allowed", cell.allowed);
        json.Field("made_for", cell.made_for);
        json.Array("missing_symbols", [&] {
          for (const uint32_t position : cell.symbols) json.Value(result.missing[position].name);
        });
        json.Field("missing_libraries", cell.libraries);
        json.Field("numpy_abi", cell.numpy ? std::optional(cell.numpy->headers) : std::nullopt);
      });
    }
  });
  json.Array("symbols", [&] {
    for (const MissingSymbol& symbol : result.missing) {
      if (!symbol.explained) break;
      json.Item([&] {
        JsonName(json, symbol.name);
        json.Field("cells", symbol.cells);
        json.Field("relatives", symbol.relatives);
      });
    }
  });
  return json.Finish();
}

}  // namespace symdb
