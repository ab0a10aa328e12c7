#include "installers/project/poetry_ranges.h"

#include <algorithm>

namespace symdb {
namespace {

struct PoetryClause {
  std::string op;
  std::string version;
};

// The first version past those that share the parts up to and with `position`.
std::string BoundAfter(std::span<const std::string_view> parts, size_t position) {
  std::string bound;
  for (const std::string_view part : parts.first(position)) Append(bound, part, '.');
  std::string_view last = parts[position];
  return Cat(bound, ParseUnsigned(ConsumeWhile(last, IsDigit)).value_or(0) + 1);
}

// "^1.2" allows all up to 2 and "^0.2" up to 0.3; "~1.2" allows all up to 1.3.
void AddPoetryClause(std::string_view op, std::string_view version,
                     std::vector<PoetryClause>& clauses) {
  if (version.empty() || version == "*") return;
  if (op != "^" && op != "~") {
    clauses.push_back({op.empty() || op == "=" ? "==" : std::string(op), std::string(version)});
    return;
  }
  const std::vector<std::string_view> parts = Split(version, '.');
  size_t kept = op == "~" ? 1 : 0;
  while (op == "^" && kept < 2 && kept + 1 < parts.size() && parts[kept] == "0") ++kept;
  clauses.push_back({">=", std::string(version)});
  clauses.push_back({"<", BoundAfter(parts, std::min(kept, parts.size() - 1))});
}

std::vector<std::vector<PoetryClause>> ParsePoetryConstraint(std::string_view constraint) {
  const auto is_operator = [](char c) { return Contains("<>=!~^", {&c, 1}); };
  const auto is_gap = [](char c) { return c == ',' || IsSpace(c); };
  std::vector<std::vector<PoetryClause>> alternatives;
  const std::string single_bars = ReplaceAll(constraint, "||", "|");
  for (std::string_view text : Split(single_bars, '|')) {
    std::vector<PoetryClause>& clauses = alternatives.emplace_back();
    for (ConsumeWhile(text, is_gap); !text.empty(); ConsumeWhile(text, is_gap)) {
      const std::string_view op = ConsumeWhile(text, is_operator);
      ConsumeWhile(text, IsSpace);
      AddPoetryClause(op, ConsumeWhile(text, std::not_fn(is_gap)), clauses);
    }
  }
  return alternatives;
}

std::string PythonTest(const PoetryClause& clause) {
  const bool is_series =
      std::ranges::count(clause.version, '.') == 1 && !clause.version.ends_with('*');
  const bool is_equality = clause.op == "==" || clause.op == "!=";
  return Cat(is_series && is_equality ? "python_version " : "python_full_version ", clause.op, " '",
             clause.version, '\'');
}

}  // namespace

std::vector<std::string> PoetryRanges(std::string_view constraint) {
  std::vector<std::string> ranges;
  for (const std::vector<PoetryClause>& clauses : ParsePoetryConstraint(constraint)) {
    std::string& range = ranges.emplace_back();
    for (const auto& [op, version] : clauses) Append(range, range.empty() ? "" : ",", op, version);
  }
  return ranges;
}

std::string PoetryPythonMarker(std::string_view constraint) {
  std::vector<std::string> alternatives;
  for (const std::vector<PoetryClause>& clauses : ParsePoetryConstraint(constraint)) {
    if (clauses.empty()) return "";
    std::vector<std::string> tests;
    std::ranges::transform(clauses, std::back_inserter(tests), PythonTest);
    alternatives.push_back(Join(tests, " and "));
  }
  return Join(alternatives, " or ");
}

std::string PoetryDependencyMarker(TomlView dependency) {
  const std::string platform = TextOf(dependency["platform"]);
  return AllOf({TextOf(dependency["markers"]), PoetryPythonMarker(TextOf(dependency["python"])),
                platform.empty() ? "" : Cat("sys_platform == '", platform, '\'')});
}

std::vector<TomlView> PoetryConstraints(TomlView dependency) {
  return dependency.is_array() ? ItemsOf(dependency) : std::vector{dependency};
}

std::string AllOf(std::vector<std::string> markers) {
  std::erase(markers, "");
  if (markers.size() < 2) return markers.empty() ? "" : markers[0];
  return Cat('(', Join(markers, ") and ("), ')');
}

}  // namespace symdb
