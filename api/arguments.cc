#include "api/arguments.h"

#include <algorithm>

namespace symdb {
namespace {

template <class Enum>
Status ReadChoice(const Arguments& arguments, std::string_view name, std::optional<Enum>& choice,
                  std::optional<Enum> (*parse)(std::string_view) = FromName<Enum>) {
  if (!arguments.Has(name)) return OkStatus();
  choice = parse(Lower(arguments.Value(name)));
  if (choice) return OkStatus();
  return Invalid("--", name, " takes one of ", Join(Spellings(Enum{}), ", "), ", not '",
                 arguments.Value(name), "'");
}

}  // namespace

Status ExpectOneValue(const Arguments& arguments, std::string_view name) {
  const std::span<const std::string> values = arguments.All(name);
  const auto other = std::ranges::adjacent_find(values, std::not_equal_to());
  if (other == values.end()) return OkStatus();
  return Invalid("--", name, " takes one value, not both '", other[0], "' and '", other[1], "'");
}

StatusOr<uint64_t> NumberOf(const Arguments& arguments, std::string_view name, uint64_t fallback) {
  if (!arguments.Has(name)) return fallback;
  const std::optional<uint64_t> number = ParseUnsigned(arguments.Value(name));
  if (!number)
    return Invalid("--", name, " takes a whole number, not '", arguments.Value(name), "'");
  return *number;
}

StatusOr<Filter> FilterOf(const Arguments& arguments) {
  Filter filter;
  for (const std::string& text : arguments.All("package")) {
    ASSIGN_OR_RETURN(filter.packages.emplace_back(), PackageSpec::Parse(text));
  }
  RETURN_IF_ERROR(ReadChoice(arguments, "ecosystem", filter.ecosystem));
  RETURN_IF_ERROR(ReadChoice(arguments, "os", filter.os));
  RETURN_IF_ERROR(ReadChoice(arguments, "arch", filter.arch, ParseArch));
  RETURN_IF_ERROR(ReadChoice(arguments, "kind", filter.kind));
  if (arguments.Has("python")) {
    ASSIGN_OR_RETURN(filter.python, PythonVersion::Parse(arguments.Value("python")));
  }
  return filter;
}

StatusOr<int> JobsOf(const Arguments& arguments) {
  constexpr uint64_t kMostThreads = 1024;
  ASSIGN_OR_RETURN(const uint64_t threads, NumberOf(arguments, "jobs", 0));
  if (threads > kMostThreads) return Invalid("--jobs takes at most ", kMostThreads);
  return static_cast<int>(threads);
}

StatusOr<Page> PageOf(const Arguments& arguments) {
  Page page{.after = arguments.Value("after")};
  ASSIGN_OR_RETURN(page.limit, NumberOf(arguments, "limit", page.limit));
  return page;
}

}  // namespace symdb
