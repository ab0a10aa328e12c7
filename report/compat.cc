#include <algorithm>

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

std::string Mark(const CompatCell& cell) {
  if (cell.state == State::kFails)
    return Cat(cell.numpy ? "ABI" : Cat(cell.symbols.size() + cell.libraries.size()),
               cell.allowed == true ? "!" : "");
  if (cell.state == State::kLoads) return "ok";
  return cell.state == State::kUnknown ? "?" : "-";
}

// The longer side runs down the page, if the other has only one build.
std::vector<std::vector<std::string>> Grid(const CompatResult& result) {
  const auto name = [](const Builds& builds) {
    return builds[0].artifact->name.empty() ? builds[0].artifact->file_name
                                            : builds[0].artifact->name;
  };
  const bool turned = result.consumers.size() == 1;
  const Builds& down = turned ? result.providers : result.consumers;
  const Builds& across = turned ? result.consumers : result.providers;
  std::vector<std::vector<std::string>> rows = {
      {turned ? name(down) : Cat(name(down), " \\ ", name(across))}};
  const std::vector<std::string> heads =
      turned ? std::vector{across[0].artifact->file_name} : Labels(across);
  rows[0].insert(rows[0].end(), heads.begin(), heads.end());
  const std::vector<std::string> labels = Labels(down);
  for (size_t i = 0; i < down.size(); ++i) {
    rows.push_back({labels[i]});
    for (size_t j = 0; j < across.size(); ++j)
      rows.back().push_back(Mark(turned ? result.At(j, i) : result.At(i, j)));
  }
  return rows;
}

std::string Details(const CompatResult& result) {
  std::string out(kLegend);
  if (std::ranges::any_of(result.cells,
                          [](const CompatCell& cell) { return Mark(cell).ends_with('!'); }))
    out += "!: the declared requirement allows this pair.\n";
  std::set<std::string> numpys;
  for (const CompatCell& cell : result.cells) {
    if (cell.numpy) numpys.insert(NumpyPhrase(*cell.numpy));
  }
  if (!numpys.empty()) Append(out, "ABI: a module is built for ", Join(numpys, ", or for "), ".\n");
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

std::string MarkdownText(std::string_view text) {
  std::string out;
  for (const char c : Printable(text))
    Append(
        out,
        IsLetter(c) || IsDigit(c) || Contains(" .-?!", {&c, 1}) || static_cast<uint8_t>(c) >= 0x80
            ? ""
            : "\\",
        c);
  return out;
}

}  // namespace

std::string ToText(const CompatResult& result) {
  return Cat(Columns(Grid(result), ""), '\n', Details(result));
}

std::string ToMarkdown(const CompatResult& result) {
  std::string out;
  const std::vector<std::vector<std::string>> rows = Grid(result);
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) Append(out, "| ", MarkdownText(cell), ' ');
    out += "|\n";
    for (size_t i = 0; &row == rows.data() && i <= row.size(); ++i)
      out += i < row.size() ? "|---" : "|\n";
  }
  out += '\n';
  const std::string details = Details(result);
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
