#include <algorithm>

#include "core/base/add_once.h"
#include "report/availability.h"
#include "report/json_fields.h"
#include "report/names.h"
#include "report/origin.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string_view TypeWord(const Match& match) {
  if (match.traits.version_node) return "version marker";
  switch (match.traits.type) {
    case SymbolType::kFunction:
    case SymbolType::kIndirect:
      return "function";
    case SymbolType::kObject:
    case SymbolType::kCommon:
      return "data";
    case SymbolType::kTls:
      return "thread-local data";
    case SymbolType::kNone:
      break;
  }
  return "";
}

bool IsCutByReadelf(const Reading& reading) { return Contains(reading.text, "[...]"); }

std::string Title(const LookupResult& result) {
  std::vector<std::string_view> types;
  for (const Match& match : result.found.matches) {
    const std::string_view type = TypeWord(match);
    if (!type.empty() && std::ranges::count(types, type) == 0) types.push_back(type);
  }
  std::string out = Printable(result.reading.cleaned);
  if (!types.empty()) Append(out, " (", Join(types, " or "), ')');
  return Cat(out, '\n', ReadingLines(result.reading), '\n');
}

std::string Paragraphs(const Occurrences& found, Side side) {
  std::string out;
  for (const Availability& package : found.availability) {
    Append(out, AvailabilityText(package, Cat(Name(side), "ed by")), '\n');
  }
  return out;
}

std::string CopiesLine(std::span<const std::string> packages, bool is_cut) {
  constexpr size_t kMostNamed = 5;
  const std::span<const std::string> named = packages.first(std::min(packages.size(), kMostNamed));
  std::string names = Printable(Join(named, ", "));
  if (named.size() < packages.size())
    Append(names, is_cut ? " and at least " : " and ", Grouped(packages.size() - named.size()),
           " more");
  return Cat("  Also exported by ", names, ". --package NAME shows one.\n\n");
}

// The home comes first. Its copies get one line, if there are several.
std::string ExporterParagraphs(const LookupResult& result) {
  constexpr size_t kMostUnfolded = 2;
  const Homes& homes = result.homes;
  Occurrences own{.availability = homes.off_page};
  Occurrences others;
  for (const Availability& package : result.found.availability)
    (homes.HasOwnLibrary(package) ? own : others).availability.push_back(package);
  std::vector<std::string> copies;
  for (const Availability& package : others.availability) {
    const bool is_ambiguous =
        std::ranges::count(own.availability, package.package, &Availability::package) > 0;
    if (!package.places.empty())
      AddOnce(copies, is_ambiguous ? Cat(package.package, " (", Name(package.ecosystem), ' ',
                                         PlatformName(package.platform), ')')
                                   : package.package);
  }
  if (own.availability.empty() || copies.size() <= kMostUnfolded)
    return Paragraphs(own, result.side) + Paragraphs(others, result.side);
  return Paragraphs(own, result.side) + CopiesLine(copies, result.found.more_packages);
}

std::string RelativesText(const LookupResult& result) {
  constexpr size_t kMostShown = 5;
  constexpr size_t kMostPackages = 6;
  if (result.relatives.empty()) return "";
  std::string out =
      result.found.paging.total > 0
          ? "\nVersions without it have these related names:\n"
          : "\nRelated names, nearest first. None is the symbol that was asked for:\n";
  for (size_t i = 0; i < std::min(result.relatives.size(), kMostShown); ++i) {
    const Relative& relative = result.relatives[i];
    std::vector<std::vector<std::string>> rows;
    for (const Availability& package : relative.found.availability) {
      std::string versions = VersionsWith(package);
      if (versions.empty()) continue;
      if (relative.comparison.Has(Difference::kSymbolVersion))
        Append(versions, "  ", Join(package.symbol_versions, " "));
      rows.push_back({PackageHeading(package), versions});
    }
    if (rows.size() > kMostPackages || relative.found.more_packages) {
      rows.resize(std::min(rows.size(), kMostPackages));
      rows.push_back({"and more"});
    }
    Append(out, '\n', NameLines("  ", relative.name), "    ", DifferenceText(relative.comparison),
           '\n', Columns(rows, "    "));
  }
  if (result.relatives.size() > kMostShown)
    Append(out, "\n  and ", result.relatives.size() - kMostShown, " more, which --json lists\n");
  return out;
}

std::string HitSummary(const LookupResult& result) {
  const Occurrences& found = result.found;
  const Searched& searched = result.searched;
  std::string out =
      Cat(found.paging.exact ? "" : "At least ", Grouped(found.artifacts), " of the ",
          searched.exact ? "" : "at least ", Counted(searched.artifacts, "indexed artifact"), ' ',
          Name(result.side), found.artifacts == 1 ? "s it" : " it");
  if (!searched.filters.empty()) Append(out, ", within ", Printable(Join(searched.filters, " ")));
  out += ".\n";
  if (found.more_packages) out += CutLine(found.paging, found.matches.size(), "matches");
  return out + NotIndexedLines(searched);
}

std::string MissSummary(const LookupResult& result) {
  const bool exports = result.side == Side::kExport;
  std::string out = Cat("No indexed artifact ", Name(result.side), "s it",
                        result.outside_filters ? " within the filters, though others do" : "",
                        ".\n", SearchedLines(result.searched));
  if (IsCutByReadelf(result.reading)) out += "readelf has cut this name short: run that with -W.\n";
  if (result.on_other_side) {
    Append(out, exports ? "Some import it: see `symdb who-imports`.\n"
                        : "Some export it: see `symdb who-exports`.\n");
  }
  return out;
}

// For one who expects it of a package that has the code.
std::string_view HiddenCodeLine(const LookupResult& result) {
  const auto lacks_it = [](const Availability& package) { return package.places.empty(); };
  if (result.side != Side::kExport || std::ranges::none_of(result.found.availability, lacks_it))
    return "";
  return "Only exports are seen: a package may have this code linked in and hidden.\n";
}

void LookupFields(JsonWriter& json, const LookupResult& result) {
  JsonFields(json, result.reading);
  JsonFields(json, result.found.paging);
  json.Field("matches", result.found.matches);
  JsonAbsent(json, result.found.availability);
  json.Field("relatives", result.relatives);
  json.Field("searched", result.searched);
}

}  // namespace

std::string ToText(const LookupResult& result) {
  std::string out = Title(result);
  if (result.each_name.empty()) out += ExporterParagraphs(result);
  for (const Relative& one : result.each_name)
    Append(out, NameLines("", one.name), '\n', Paragraphs(one.found, result.side));
  if (!result.each_name.empty() && result.each_name.size() < result.reading.names.size()) {
    Append(out, "Shown are ", result.each_name.size(),
           " of the names; --json has the matches of all.\n");
  }
  return Cat(out, result.found.paging.total > 0 ? HitSummary(result) : MissSummary(result),
             HiddenCodeLine(result), RelativesText(result));
}

std::string ToLine(const LookupResult& result) {
  std::string out = Printable(result.reading.cleaned);
  std::string_view separator = "\t";
  for (const Availability& package : result.found.availability) {
    if (package.places.empty()) continue;
    Append(out, std::exchange(separator, "; "), Printable(package.package), " (",
           Name(package.ecosystem), ' ', Name(package.platform.os), '-',
           Name(package.platform.arch), ") ", VersionsWith(package));
  }
  if (result.found.more_packages) out += "; and more";
  if (result.found.paging.total == 0)
    out +=
        IsCutByReadelf(result.reading) ? "\tcut short by readelf: run that with -W" : "\tnot found";
  if (!result.relatives.empty()) {
    Append(out, "; nearest is ", Printable(result.relatives[0].name), " (",
           DifferenceText(result.relatives[0].comparison), ')');
  }
  out += '\n';
  return out;
}

std::string BatchSummary(uint64_t symbols, uint64_t missed, const Searched& searched) {
  if (symbols == 0) return "The input names no symbol.\n";
  std::string out = Cat(Grouped(symbols - missed), " of ", Counted(symbols, "symbol"), " found.\n");
  if (missed > 0) out += OriginLines(searched);
  return out;
}

std::string ToJson(const LookupResult& result) {
  JsonWriter json;
  LookupFields(json, result);
  return json.Finish();
}

std::string ToJson(std::span<const LookupResult> batch) {
  JsonWriter json;
  json.Array("results", [&] {
    for (const LookupResult& result : batch) {
      json.Item([&] {
        json.Field("schema", 1);
        LookupFields(json, result);
      });
    }
  });
  return json.Finish();
}

}  // namespace symdb
