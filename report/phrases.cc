#include "report/phrases.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "core/base/escape.h"
#include "report/origin.h"

namespace symdb {

std::string Bytes(uint64_t bytes) {
  if (bytes < 1000) return Counted(bytes, "byte");
  auto value = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGTPE";
  for (; value >= 999.95; value /= 1000) ++unit;
  return absl::StrFormat("%.1f %cB", value, *unit);
}

std::string Duration(double seconds) {
  if (seconds < 10) return absl::StrFormat("%.1f s", seconds);
  const int64_t whole = std::llround(seconds);
  if (whole < 100) return Cat(whole, " s");
  if (whole < 3600) return Cat(whole / 60, " min ", whole % 60, " s");
  return Cat(whole / 3600, " h ", whole / 60 % 60, " min");
}

std::string Listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return Printable(Join(items, ""));
  return Printable(
      Cat(Join(std::span(items).first(items.size() - 1), ", "), " and ", items.back()));
}

std::string Columns(const std::vector<std::vector<std::string>>& rows, std::string_view indent,
                    std::string_view align) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], Printable(row[i]).size());
  }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    out += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string cell = Printable(row[i]);
      const std::string padding(
          i + 1 < row.size() || i < align.size() ? widths[i] - cell.size() : 0, ' ');
      out +=
          i < align.size() && align[i] == 'r' ? Cat(padding, cell, "  ") : Cat(cell, padding, "  ");
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return out;
}

namespace {

std::string ByPlatform(const Totals& totals) {
  std::vector<std::string> parts;
  parts.reserve(totals.platforms.size());
  for (const PlatformCount& count : totals.platforms) {
    parts.push_back(Cat(Grouped(count.artifacts), ' ', Name(count.ecosystem), ' ',
                        PlatformName(count.platform)));
  }
  return parts.empty() ? "" : Cat(" (", Join(parts, ", "), ')');
}

}  // namespace

std::string NotIndexedLines(const Searched& searched) {
  if (searched.unknown_packages.empty()) return "";
  return Cat(Listed(searched.unknown_packages),
             searched.unknown_packages.size() == 1 ? " is" : " are", " not indexed; `symdb list",
             searched.indexes.size() > 1 ? " --all" : "", "` shows what is.\n");
}

std::string SearchedLines(const Searched& searched) {
  const std::string elsewhere =
      searched.builtin_answers ? "The built-in index has some: ask again with --all.\n" : "";
  if (searched.artifacts == 0)
    return "The index is empty: add packages with `symdb index PATH`.\n" + elsewhere;
  std::string out =
      Cat("Searched ", searched.exact ? "" : "at least ", Counted(searched.artifacts, "artifact"),
          " of ", Counted(searched.packages, "package"));
  if (searched.indexes.size() == 1) out += ByPlatform(searched.indexes[0].totals);
  if (!searched.filters.empty())
    Append(out, ", narrowed by ", Printable(Join(searched.filters, " ")));
  out += ".\n";
  for (const Searched::Source& index : searched.indexes) {
    if (index.totals.unreadable == 0) continue;
    Append(out, Counted(index.totals.unreadable, "binary", "binaries"), " in ",
           searched.indexes.size() == 1 ? "the index" : IndexName(index.origin),
           " could not be read.\n");
  }
  return Cat(out, NotIndexedLines(searched), OriginLines(searched), elsewhere);
}

std::string CutLine(const Paging& paging, uint64_t shown, std::string_view rows) {
  if (paging.next.empty()) return "";
  return Cat("The list is cut at ", Grouped(shown), " of ", paging.exact ? "" : "at least ",
             Grouped(paging.total), ' ', rows, ": --limit 0 shows all, --after ", paging.next,
             " the next.\n");
}

std::string PlatformsOf(const ArtifactInfo& artifact) {
  if (artifact.portable) return "any";
  std::vector<std::string> names;
  names.reserve(artifact.platforms.size());
  for (const Platform platform : artifact.platforms) names.push_back(PlatformName(platform));
  return names.empty() ? "other" : Join(names, ",");
}

std::string SkippedPhrase(const std::vector<SkipCount>& skipped) {
  constexpr std::string_view kPhrases[] = {"with GPU code", "for other architectures",
                                           "in other formats (such as import libraries)",
                                           "that cannot be loaded (object or debug files)"};
  static_assert(std::size(kPhrases) == ValueCount<SkipReason>());
  std::vector<std::string> parts;
  parts.reserve(skipped.size());
  for (const SkipCount& skip : skipped) {
    parts.push_back(
        Cat(Counted(skip.count, "file"), ' ', kPhrases[static_cast<size_t>(skip.reason)]));
  }
  return Listed(parts);
}

std::string NumpyPhrase(const NumpyBuild& build) {
  if (build.headers == NumpyBuild::Headers::kNumpy1) return "NumPy 1.x";
  return build.floor.empty() ? "NumPy 2" : Cat("NumPy ", build.floor, " or later");
}

std::string MarkdownText(std::string_view text) {
  std::string out;
  for (const char c : Printable(text))
    Append(out, Contains("\\`*_[]<>|~&#@$:", {&c, 1}) ? "\\" : "", c);
  return out;
}

}  // namespace symdb
