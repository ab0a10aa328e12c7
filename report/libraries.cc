// who-provides and who-needs.
#include <set>

#include "report/availability.h"
#include "report/json_fields.h"
#include "report/phrases.h"
#include "report/report.h"

namespace symdb {
namespace {

// What a reader has to know before relying on a package for the name.
std::string Remarks(const LibraryResult& result, const Availability& package) {
  constexpr size_t kMostRemarks = 4;
  std::set<std::string> remarks;
  for (const LibraryMatch& match : result.matches) {
    if (match.artifact->ecosystem != package.ecosystem || match.artifact->name != package.package ||
        match.platform != package.platform)
      continue;
    if (match.vendored)
      remarks.insert(
          Cat("as the private copy ", match.name, ", which does not answer to the plain name"));
    if (!match.target_packages.empty())
      remarks.insert(Cat("a symlink to ", match.target, " of ", Listed(match.target_packages)));
    if (match.outside && match.target_packages.empty())
      remarks.insert(Cat("a symlink to ", match.target, ", which no indexed package holds"));
  }
  std::string out;
  size_t count = 0;
  for (const std::string& remark : remarks) {
    if (++count <= kMostRemarks) Append(out, "    ", Printable(remark), '\n');
  }
  return count > kMostRemarks ? Cat(out, "    and ", count - kMostRemarks, " more\n") : out;
}

}  // namespace

std::string ToText(const LibraryResult& result) {
  const bool provides = result.side == Side::kExport;
  std::string out = Cat(Printable(result.name), "\n\n");
  for (const Availability& package : result.availability) {
    Append(out,
           AvailabilityText(package, provides ? "provided by" : "needed by",
                            provides ? "absent from" : "not by"),
           Remarks(result, package), '\n');
  }
  if (!result.matches.empty()) {
    return Cat(out, result.paging.exact ? "" : "At least ",
               Counted(result.paging.total, "match", "matches"), ".\n",
               CutLine(result.paging, result.matches.size(), "matches"),
               NotIndexedLines(result.searched));
  }
  Append(out, "No indexed artifact ", provides ? "provides" : "needs", " it",
         result.searched.filters.empty() ? "" : " within the filters", ".\n");
  if (!result.other_names.empty())
    Append(out, "Other names of that library, which cannot stand in for it: ",
           Listed(result.other_names), ".\n");
  return out + SearchedLines(result.searched);
}

std::string ToJson(const LibraryResult& result) {
  JsonWriter json;
  json.Field("name", result.name);
  JsonFields(json, result.paging);
  json.Array("matches", [&] {
    for (const LibraryMatch& match : result.matches) {
      json.Item([&] {
        JsonIdentity(json, *match.artifact);
        JsonFields(json, match.platform);
        json.Field("path", match.path);
        json.Field("kind", match.kind);
        json.Field("name", match.name);
        json.Field("role", match.role);
        json.Field("vendored", match.vendored);
        json.TextOrNull("library", match.library);
        json.TextOrNull("target", match.target);
        json.Field("target_packages", match.target_packages);
      });
    }
  });
  JsonAbsent(json, result.availability);
  json.Field("other_names", result.other_names);
  json.Field("searched", result.searched);
  return json.Finish();
}

}  // namespace symdb
