#include "core/packaging/conda_condition.h"

#include "core/packaging/requirement.h"

namespace symdb {
namespace {

// Where the word first stands outside all brackets.
size_t FindOperator(std::string_view text, std::string_view word) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') ++depth;
    if (text[at] == ')' || text[at] == ']') --depth;
    if (depth == 0 && text.substr(at).starts_with(word)) return at;
  }
  return std::string_view::npos;
}

std::optional<bool> HasPython(const Requirement& spec, const MarkerTarget& target) {
  if (!target.python) return std::nullopt;
  const auto allows = [&](uint64_t micro) {
    return spec.Allows(
        {.version = Cat(target.python->Text(), '.', target.python_micro.value_or(micro))});
  };
  return allows(0) == allows(99) ? std::optional(allows(0)) : std::nullopt;
}

std::optional<bool> HasVirtualPackage(const Requirement& spec, Os os) {
  bool is_of_system = spec.name == "__linux" && os == Os::kLinux;
  if (spec.name == "__unix") is_of_system = os != Os::kWindows;
  if (spec.name == "__win") is_of_system = os == Os::kWindows;
  if (spec.name == "__osx") is_of_system = os == Os::kMacos;
  const bool names_system = Contains(" __unix __linux __win __osx ", Cat(' ', spec.name, ' '));
  if (names_system && (!is_of_system || spec.versions.empty())) return is_of_system;
  return std::nullopt;
}

std::optional<bool> HasPackage(std::string_view text, const MarkerTarget& target) {
  const std::optional<Requirement> spec = Requirement::Parse(Ecosystem::kConda, text);
  if (!spec) return std::nullopt;
  if (spec->name.starts_with("__")) return HasVirtualPackage(*spec, target.platform.os);
  const ArtifactInfo* installed =
      target.find_installed ? target.find_installed(spec->name) : nullptr;
  if (installed != nullptr) return spec->Allows(*installed);
  if (spec->name == "python") return HasPython(*spec, target);
  return target.find_installed ? std::optional(false) : std::nullopt;
}

}  // namespace

std::optional<bool> EvaluateCondaCondition(std::string_view condition, const MarkerTarget& target) {
  constexpr size_t kLongest = 1024;  // This bounds the recursion.
  if (condition.size() > kLongest) return std::nullopt;
  condition = Trim(condition);
  for (const std::string_view word : {" or ", " and "}) {
    const size_t at = FindOperator(condition, word);
    if (at == std::string_view::npos) continue;
    const std::optional<bool> left = EvaluateCondaCondition(condition.substr(0, at), target);
    const std::optional<bool> right =
        EvaluateCondaCondition(condition.substr(at + word.size()), target);
    const bool decisive = word == " or ";
    if (left == decisive || right == decisive) return decisive;
    return left && right ? left : std::nullopt;
  }
  if (condition.starts_with('(') && condition.ends_with(')'))
    return EvaluateCondaCondition(condition.substr(1, condition.size() - 2), target);
  return HasPackage(condition, target);
}

}  // namespace symdb
