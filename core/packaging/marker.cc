#include "core/packaging/marker.h"

#include <algorithm>

#include "core/packaging/artifact_info.h"
#include "core/packaging/pep440.h"

namespace symdb {
namespace {

// Ordered so that "and" is the minimum and "or" the maximum.
enum class Truth : uint8_t { kNo, kUnknown, kYes };

Truth Of(bool value) { return value ? Truth::kYes : Truth::kNo; }

class Evaluator {
 public:
  Evaluator(std::string_view text, const MarkerTarget& target, std::string_view extra,
            std::string_view micro)
      : text_(text), target_(target), extra_(extra), micro_(micro) {}

  Truth Run() {
    const Truth truth = Or(0);
    return ok_ && Trim(text_).empty() ? truth : Truth::kUnknown;
  }

 private:
  struct Value {
    std::string variable;
    std::optional<std::string> text;
  };

  bool Take(std::string_view token) { return ConsumePrefix(text_ = Trim(text_), token); }

  Truth Or(int depth) {
    Truth truth = And(depth);
    while (Take("or")) truth = std::max(truth, And(depth));
    return truth;
  }

  Truth And(int depth) {
    Truth truth = Term(depth);
    while (Take("and")) truth = std::min(truth, Term(depth));
    return truth;
  }

  Truth Term(int depth) {
    constexpr int kDeepest = 64;
    if (depth < kDeepest && Take("(")) {
      const Truth truth = Or(depth + 1);
      ok_ = ok_ && Take(")");
      return truth;
    }
    Value left = Operand();
    const bool negated = Take("not");
    const std::string_view op =
        Take("in") ? "in" : ConsumeWhile(text_, [](char c) { return Contains("<>=!~", {&c, 1}); });
    Value right = Operand();
    ok_ = ok_ && !op.empty();
    if (const std::optional<bool> holds = TestChosen(left, op, right)) return Of(*holds != negated);
    if (!left.text || !right.text) return Truth::kUnknown;
    if (left.variable == "extra" || right.variable == "extra") {
      left.text = NormalizeName(*left.text);
      right.text = NormalizeName(*right.text);
    }
    if (op == "in") return Of(Contains(*right.text, *left.text) != negated);
    return Test(*left.text, op, *right.text);
  }

  // Nothing unless it asks whether an extra or a group is chosen.
  std::optional<bool> TestChosen(const Value& left, std::string_view op, const Value& right) const {
    const bool has_name_first = left.variable.empty();
    const std::string& variable = has_name_first ? right.variable : left.variable;
    const std::optional<std::string>& name = has_name_first ? left.text : right.text;
    if (!target_.chosen || !name) return std::nullopt;
    if (variable == "extra" && (op == "==" || op == "!="))
      return target_.chosen->extras.contains(NormalizeName(*name)) == (op == "==");
    if (variable == "extras" && op == "in")
      return target_.chosen->extras.contains(NormalizeName(*name));
    if (variable == "dependency_groups" && op == "in")
      return target_.chosen->groups.contains(NormalizeName(*name));
    return std::nullopt;
  }

  Truth Test(const std::string& left, std::string_view op, const std::string& right) const {
    if (Pep440Version::Parse(left)) {
      if (const auto match = MatchesSpecifiers(Cat(op, right), left)) return Of(*match);
    }
    if (op == "==" || op == "===") return Of(left == right);
    if (op == "!=") return Of(left != right);
    if (!target_.chosen) return Truth::kUnknown;
    // Some versions of uv write "not darwin" as `sys_platform < 'darwin' or sys_platform >
    // 'darwin'`.
    if (op == "<" || op == ">=") return Of((left < right) == (op == "<"));
    if (op == ">" || op == "<=") return Of((left > right) == (op == ">"));
    return Truth::kUnknown;
  }

  Value Operand() {
    for (const char quote : {'"', '\''}) {
      if (!Take({&quote, 1})) continue;
      const std::string_view text = ConsumeWhile(text_, [quote](char c) { return c != quote; });
      ok_ = ok_ && Take({&quote, 1});
      return {"", std::string(text)};
    }
    const std::string name =
        ReplaceAll(ConsumeWhile(text_, [](char c) { return IsWordChar(c) || c == '.'; }), ".", "_");
    ok_ = ok_ && !name.empty();
    return {name, Variable(name)};
  }

  std::optional<std::string> Variable(std::string_view name) const {
    const auto by_os = [this](const char* linux_text, const char* macos, const char* windows) {
      return std::array{linux_text, macos, windows}[static_cast<size_t>(target_.platform.os)];
    };
    if (name == "extra") return std::string(extra_);
    if (name == "os_name") return by_os("posix", "posix", "nt");
    if (name == "sys_platform") return by_os("linux", "darwin", "win32");
    if (name == "platform_system") return by_os("Linux", "Darwin", "Windows");
    if (name == "implementation_name") return "cpython";
    if (name.ends_with("python_implementation")) return "CPython";
    if (name == "platform_machine") {
      return target_.platform.arch == Arch::kX86 ? by_os("x86_64", "x86_64", "AMD64")
                                                 : by_os("aarch64", "arm64", "ARM64");
    }
    if (!target_.python) return std::nullopt;
    const std::string series = target_.python->Text();
    if (name == "python_version") return series;
    if (name == "python_full_version" || name == "implementation_version") {
      return Cat(series, '.', micro_);
    }
    return std::nullopt;
  }

  std::string_view text_;
  const MarkerTarget& target_;
  const std::string_view extra_;
  const std::string_view micro_;
  bool ok_ = true;
};

}  // namespace

std::optional<bool> EvaluateMarker(std::string_view marker, const MarkerTarget& target) {
  if (marker.empty()) return true;
  const auto with = [&](std::string_view extra) {
    if (target.python_micro)
      return Evaluator(marker, target, extra, Cat(*target.python_micro)).Run();
    // The target names a series of Python, so the answer must hold at both of its ends.
    const Truth first = Evaluator(marker, target, extra, "0").Run();
    return first == Evaluator(marker, target, extra, "99").Run() ? first : Truth::kUnknown;
  };
  Truth truth = target.extras.empty() ? with("") : Truth::kNo;
  for (const std::string& extra : target.extras) truth = std::max(truth, with(extra));
  return truth == Truth::kUnknown ? std::nullopt : std::optional(truth == Truth::kYes);
}

}  // namespace symdb
