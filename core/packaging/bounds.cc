#include "core/packaging/bounds.h"

#include <algorithm>

namespace symdb {
namespace {

std::string Spell(const Requirement& declared, const std::vector<std::string>& clauses) {
  std::string range = Join(clauses, ",");
  if (declared.ecosystem == Ecosystem::kConda) {
    if (!declared.condition.empty()) {
      return Cat(declared.name, "[version=\"", range.empty() ? "*" : range,
                 declared.build.empty() ? "" : "\",build=\"", declared.build, "\",when=\"",
                 declared.condition, "\"]");
    }
    if (range.empty() && !declared.build.empty()) range = "*";
    return std::string(Trim(Cat(declared.name, ' ', range, ' ', declared.build)));
  }
  std::string text = declared.name;
  if (!declared.extras.empty()) Append(text, '[', Join(declared.extras, ","), ']');
  text += range;
  if (!declared.marker.empty()) Append(text, "; ", declared.marker);
  return text;
}

std::vector<std::string> DeclaredClauses(const Requirement& declared) {
  if (Contains(declared.versions, "|")) return {Cat('(', declared.versions, ')')};
  std::vector<std::string> clauses;
  for (std::string_view clause : Split(declared.versions, ',')) {
    clause = Trim(clause);
    if (!clause.empty() && clause != "*") clauses.emplace_back(clause);
  }
  return clauses;
}

}  // namespace

std::string NarrowRequirement(const Requirement& declared, std::span<const TriedVersion> versions) {
  const auto first = std::ranges::find_if(versions, &TriedVersion::works);
  if (first == versions.end()) return "";
  const auto end =
      std::ranges::find_if(versions.rbegin(), versions.rend(), &TriedVersion::works).base();
  const bool new_lower = first != versions.begin();
  const bool new_upper = end != versions.end();

  std::vector<std::string> clauses;
  if (new_lower) clauses.push_back(">=" + first->version);
  for (std::string& clause : DeclaredClauses(declared)) {
    const bool replaced =
        (new_lower && clause.starts_with('>')) || (new_upper && clause.starts_with('<'));
    if (!replaced) clauses.push_back(std::move(clause));
  }
  for (auto one = first; one != end; ++one) {
    if (!one->works) clauses.push_back("!=" + one->version);
  }
  // conda's "<2.0" allows the pre-releases of 2.0.
  if (new_upper)
    clauses.push_back(Cat('<', end->version, declared.ecosystem == Ecosystem::kConda ? "a0" : ""));
  return Spell(declared, clauses);
}

std::string ExcludeVersions(const Requirement& declared, std::span<const TriedVersion> versions) {
  std::vector<std::string> clauses = DeclaredClauses(declared);
  for (const TriedVersion& one : versions) clauses.push_back("!=" + one.version);
  return Spell(declared, clauses);
}

}  // namespace symdb
