#include "cli/arguments.h"

#include <cstdlib>

namespace symdb::cli {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <class Enum>
Status ReadChoice(const Invocation& invocation, std::string_view name, std::optional<Enum>& choice,
                  std::optional<Enum> (*parse)(std::string_view) = FromName<Enum>) {
  if (!invocation.Has(name)) return OkStatus();
  choice = parse(Lower(invocation.Value(name)));
  if (choice) return OkStatus();
  return Invalid("--", name, " takes one of ", Join(Spellings(Enum{}), ", "), ", not '",
                 invocation.Value(name), "'");
}

}  // namespace

StatusOr<std::string> IndexFolder(const Invocation& invocation) {
  if (invocation.Has("db")) {
    if (invocation.Value("db").empty()) return Invalid("--db is empty");
    return invocation.Value("db");
  }
  if (!Environment("SYMDB_DB").empty()) return std::string(Environment("SYMDB_DB"));
  if (Environment("XDG_DATA_HOME").starts_with('/'))
    return Cat(Environment("XDG_DATA_HOME"), "/symdb");
  if (!Environment("HOME").empty()) return Cat(Environment("HOME"), "/.local/share/symdb");
  return absl::NotFoundError("there is no place for an index: HOME is not set");
}

StatusOr<uint64_t> NumberOption(const Invocation& invocation, std::string_view name,
                                uint64_t fallback) {
  if (!invocation.Has(name)) return fallback;
  const std::optional<uint64_t> number = ParseUnsigned(invocation.Value(name));
  if (!number)
    return Invalid("--", name, " takes a whole number, not '", invocation.Value(name), "'");
  return *number;
}

StatusOr<Filter> FilterOf(const Invocation& invocation) {
  Filter filter;
  for (const std::string_view name : {"PACKAGE", "package"}) {
    for (const std::string& text : invocation.All(name)) {
      ASSIGN_OR_RETURN(filter.packages.emplace_back(), PackageSpec::Parse(text));
    }
  }
  RETURN_IF_ERROR(ReadChoice(invocation, "ecosystem", filter.ecosystem));
  RETURN_IF_ERROR(ReadChoice(invocation, "os", filter.os));
  RETURN_IF_ERROR(ReadChoice(invocation, "arch", filter.arch, ParseArch));
  RETURN_IF_ERROR(ReadChoice(invocation, "kind", filter.kind));
  if (invocation.Has("python")) {
    ASSIGN_OR_RETURN(filter.python, PythonVersion::Parse(invocation.Value("python")));
  }
  return filter;
}

StatusOr<Question> QuestionOf(const Invocation& invocation) {
  Question question;
  ASSIGN_OR_RETURN(question.filter, FilterOf(invocation));
  ASSIGN_OR_RETURN(question.page.limit, NumberOption(invocation, "limit", question.page.limit));
  question.page.after = invocation.Value("after");
  ASSIGN_OR_RETURN(const std::string folder, IndexFolder(invocation));
  ASSIGN_OR_RETURN(question.generation, db::OpenCurrent(folder));
  return question;
}

}  // namespace symdb::cli
