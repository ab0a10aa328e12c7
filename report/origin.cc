#include "report/origin.h"

#include <ctime>

#include "report/json_fields.h"
#include "report/report.h"

namespace symdb {
namespace {

std::string FormatDate(uint64_t seconds, const char* format) {
  const auto time = static_cast<time_t>(seconds);
  std::tm parts{};
  char text[64];
  if (gmtime_r(&time, &parts) == nullptr) return "";
  return {text, std::strftime(text, sizeof text, format, &parts)};
}

}  // namespace

std::string DayOf(uint64_t seconds) { return seconds == 0 ? "" : FormatDate(seconds, "%Y-%m-%d"); }

std::string DateAndAge(const IndexOrigin& origin) {
  const uint64_t days = origin.AgeInDays();
  return Cat(FormatDate(origin.date, "%Y-%m-%d"), ", ",
             days == 0 ? "less than a day" : Counted(days, "day"), " old");
}

std::string IndexName(const IndexOrigin& origin) {
  switch (origin.kind) {
    case IndexOrigin::Kind::kBuiltin:
      return Cat("the built-in index (", DateAndAge(origin), ')');
    case IndexOrigin::Kind::kPublished:
      return Cat("a published index (", DateAndAge(origin), ')');
    case IndexOrigin::Kind::kFolder:
      break;
  }
  return "your own index";
}

std::string OriginLines(const Searched& searched) {
  std::vector<std::string> names;
  names.reserve(searched.indexes.size());
  for (const Searched::Source& index : searched.indexes) names.push_back(IndexName(index.origin));
  const IndexOrigin::Kind first = searched.indexes[0].origin.kind;
  if (names.size() == 1 && first == IndexOrigin::Kind::kFolder) return "";
  if (first == IndexOrigin::Kind::kBuiltin)
    return Cat("This is ", names[0], ". `symdb sync PACKAGE` adds one of your own.\n");
  return Cat("This is ", Join(names, " with "), ".\n");
}

std::vector<std::string> WarningsAbout(const IndexOrigin& origin) {
  std::vector<std::string> warnings;
  if (origin.offline)
    warnings.push_back(Cat("answering offline, from the cached index (", DateAndAge(origin), ')'));
  if (origin.IsStale())
    warnings.push_back(
        Cat("the index is stale (", DateAndAge(origin), "), so it lacks later releases"));
  return warnings;
}

void JsonFields(JsonWriter& json, const IndexOrigin& origin) {
  json.Field("kind", origin.kind);
  json.Field("date", FormatDate(origin.date, "%Y-%m-%dT%H:%M:%SZ"));
  json.Field("age_days", origin.AgeInDays());
  json.Field("stale", origin.IsStale());
  json.Field("offline", origin.offline);
  json.Field("serial", origin.serial != 0 ? std::optional(origin.serial) : std::nullopt);
}

std::string HealthJson(uint64_t generation, const IndexOrigin& origin) {
  JsonWriter json;
  json.Field("ok", true);
  json.Field("generation", generation);
  json.Field("origin", origin);
  return json.Finish();
}

}  // namespace symdb
