#include "report/names.h"

#include "core/abi/demangle.h"
#include "report/json_fields.h"
#include "report/phrases.h"

namespace symdb {
namespace {

template <class Enum>
std::vector<std::string> NamesOf(const std::vector<Enum>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) names.emplace_back(Name(value));
  return names;
}

}  // namespace

std::string NameLines(std::string_view lead, std::string_view name) {
  const std::string text = DemangleBriefly(name);
  return Cat(lead, Printable(text), '\n',
             text == name ? "" : Cat(std::string(lead.size(), ' '), Printable(name), '\n'));
}

std::string DifferenceText(const Comparison& comparison) {
  constexpr size_t kMostDetails = 4;
  const std::vector<std::string> details = DetailsOf(comparison);
  return Printable(Cat(Join(NamesOf(comparison.differences), ", "), ": ",
                       Join(std::span(details).first(std::min(details.size(), kMostDetails)), "; "),
                       details.size() > kMostDetails ? "; ..." : ""));
}

std::string ReadingLines(const Reading& reading) {
  std::string out;
  if (reading.spelling == Spelling::kRaw) {
    if (reading.demangled != reading.names[0])
      Append(out, Printable(DemangleBriefly(reading.names[0])), '\n');
  } else if (reading.names.size() == 1) {
    Append(out, "is ", Printable(reading.names[0]), '\n');
  } else if (!reading.names.empty()) {
    Append(out, "describes ", Counted(reading.names.size(), "indexed name"), '\n');
  }
  std::vector<std::string> taken;
  taken.reserve(reading.repairs.size());
  for (const Repair repair : reading.repairs) {
    if (repair == Repair::kUnderscore) {
      taken.emplace_back("Mach-O's underscore");
    } else if (repair == Repair::kImportPrefix) {
      taken.emplace_back("Windows's __imp_");
    } else {
      taken.push_back(Cat(taken.empty() ? "stray " : "", Name(repair)));
    }
  }
  if (!taken.empty()) Append(out, "(after taking off ", Listed(taken), ")\n");
  return out;
}

void JsonName(JsonWriter& json, std::string_view name) {
  json.Field("name", name);
  json.Field("demangled", Demangle(name));
}

void JsonFields(JsonWriter& json, const Comparison& comparison) {
  json.Field("differences", comparison.differences);
  json.Field("details", DetailsOf(comparison));
}

void JsonFields(JsonWriter& json, const Reading& reading) {
  json.Field("symbol", reading.text);
  json.Field("demangled", reading.demangled);
  json.Field("spelling", reading.spelling);
  json.Field("repairs", reading.repairs);
}

void JsonFields(JsonWriter& json, const Relative& relative) {
  JsonName(json, relative.name);
  JsonFields(json, relative.comparison);
  JsonFields(json, relative.found.paging);
  json.Field("matches", relative.found.matches);
}

}  // namespace symdb
