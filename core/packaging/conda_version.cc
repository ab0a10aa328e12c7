#include "core/packaging/conda_version.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/text.h"

namespace symdb {

bool CondaVersion::ParseParts(std::string_view text, Parts& parts) {
  // A final underscore is no separator: it orders OpenSSL's 1.0.1_ before 1.0.1a.
  const bool underscore = ConsumeSuffix(text, "_");
  const std::string dotted = Cat(ReplaceAll(text, "_", "."), underscore ? "_" : "");
  for (std::string_view piece : Split(dotted, '.')) {
    if (piece.empty()) return false;
    Part& part = parts.emplace_back();
    if (!IsDigit(piece.front())) part.emplace_back();
    while (!piece.empty()) {
      if (IsDigit(piece.front())) {
        part.push_back({Run::kNumber, "", VersionNumber(ConsumeWhile(piece, IsDigit))});
        continue;
      }
      const std::string_view word = ConsumeWhile(piece, [](char c) { return !IsDigit(c); });
      Run::Rank rank = Run::kText;
      if (word == "dev") rank = Run::kDev;
      if (word == "post") rank = Run::kPost;
      part.push_back({rank, std::string(word), {}});
    }
  }
  return true;
}

std::optional<CondaVersion> CondaVersion::Parse(std::string_view text) {
  std::string lower = Lower(Trim(text));
  if (!Contains(lower, "_")) std::replace(lower.begin(), lower.end(), '-', '_');
  const auto allowed = [](char c) { return IsWordChar(c) || c == '.' || c == '+' || c == '!'; };
  if (!std::all_of(lower.begin(), lower.end(), allowed)) return std::nullopt;

  const std::vector<std::string_view> by_epoch = Split(lower, '!');
  const std::vector<std::string_view> by_local = Split(by_epoch.back(), '+');
  if (by_epoch.size() > 2 || by_local.size() > 2) return std::nullopt;
  const std::string_view epoch = by_epoch.size() == 2 ? by_epoch.front() : "0";
  CondaVersion version;
  if (!AllDigits(epoch) || !ParseParts(epoch, version.main_) ||
      !ParseParts(by_local.front(), version.main_)) {
    return std::nullopt;
  }
  if (by_local.size() == 2 &&
      (by_local.back().ends_with('_') || !ParseParts(by_local.back(), version.local_))) {
    return std::nullopt;
  }
  return version;
}

int CondaVersion::CompareRuns(const Part& a, const Part& b, size_t length) {
  const Run zero;
  for (size_t i = 0; i < std::min(length, std::max(a.size(), b.size())); ++i) {
    if (const int order = Sign((i < a.size() ? a[i] : zero) <=> (i < b.size() ? b[i] : zero))) {
      return order;
    }
  }
  return 0;
}

int CondaVersion::CompareParts(const Parts& a, const Parts& b, size_t length) {
  const Part none;
  for (size_t i = 0; i < std::min(length, std::max(a.size(), b.size())); ++i) {
    if (const int order =
            CompareRuns(i < a.size() ? a[i] : none, i < b.size() ? b[i] : none, SIZE_MAX)) {
      return order;
    }
  }
  return 0;
}

int CondaVersion::Compare(const CondaVersion& other) const {
  const int order = CompareParts(main_, other.main_);
  return order != 0 ? order : CompareParts(local_, other.local_);
}

bool CondaVersion::StartsWith(const CondaVersion& prefix) const {
  const bool by_local = !prefix.local_.empty();
  if (by_local && CompareParts(main_, prefix.main_) != 0) return false;
  const Parts& own = by_local ? local_ : main_;
  const Parts& wanted = by_local ? prefix.local_ : prefix.main_;
  const size_t last = wanted.size() - 1;
  if (CompareParts(own, wanted, last) != 0) return false;
  const Part part = last < own.size() ? own[last] : Part();
  const size_t last_run = wanted[last].size() - 1;
  if (CompareRuns(part, wanted[last], last_run) != 0) return false;
  const Run run = last_run < part.size() ? part[last_run] : Run();
  const Run& wanted_run = wanted[last][last_run];
  if (run.rank == Run::kText && wanted_run.rank == Run::kText) {
    return run.text.starts_with(wanted_run.text);
  }
  return run == wanted_run;
}

namespace {

std::optional<bool> MatchesTerm(std::string_view term, std::string_view text) {
  if (term == "*") return true;
  const std::string_view op = ConsumeWhile(term, [](char c) { return Contains("<>=!~", {&c, 1}); });
  const size_t star = term.find('*');
  if (op.empty() && star < term.size() - 1) return StarMatch(term, text);
  const bool wildcard = ConsumeSuffix(term, ".*") || ConsumeSuffix(term, "*");
  const std::optional<CondaVersion> bound = CondaVersion::Parse(term);
  if (!bound) return std::nullopt;
  const std::optional<CondaVersion> version = CondaVersion::Parse(text);
  if (!version) return false;

  const int order = version->Compare(*bound);
  if (op == "=" || (op.empty() && wildcard)) return version->StartsWith(*bound);
  if (op.empty() || op == "==") return order == 0;
  if (op == "!=") return wildcard ? !version->StartsWith(*bound) : order != 0;
  if (op == "<") return order < 0;
  if (op == "<=") return order <= 0;
  if (op == ">") return order > 0;
  if (op == ">=") return order >= 0;
  const std::optional<CondaVersion> series = CondaVersion::Parse(term.substr(0, term.rfind('.')));
  if (op != "~=" || wildcard || !series) return std::nullopt;
  return order >= 0 && version->StartsWith(*series);
}

// Reads alternatives of conjunctions up to a closing parenthesis: "," binds tighter than "|".
std::optional<bool> MatchesExpression(std::string_view& spec, std::string_view version, int depth) {
  constexpr int kMaxDepth = 32;
  bool any = false;
  do {
    bool all = true;
    do {
      std::optional<bool> matches;
      if (depth < kMaxDepth && ConsumePrefix(spec, "(")) {
        matches = MatchesExpression(spec, version, depth + 1);
        if (!ConsumePrefix(spec, ")")) return std::nullopt;
      } else {
        matches = MatchesTerm(
            ConsumeWhile(spec, [](char c) { return c != ',' && c != '|' && c != ')'; }), version);
      }
      if (!matches) return std::nullopt;
      all = all && *matches;
    } while (ConsumePrefix(spec, ","));
    any = any || all;
  } while (ConsumePrefix(spec, "|"));
  return any;
}

}  // namespace

std::optional<bool> MatchesCondaPattern(std::string_view pattern, std::string_view text) {
  if (!pattern.starts_with('^') || !pattern.ends_with('$')) return StarMatch(pattern, text);
  const RE2 expression(std::string(pattern), RE2::Quiet);
  if (!expression.ok()) return std::nullopt;
  return RE2::FullMatch(std::string(text), expression);
}

std::optional<bool> MatchesCondaSpec(std::string_view spec, std::string_view version) {
  if (spec.starts_with('^') && spec.ends_with('$')) return MatchesCondaPattern(spec, version);
  const std::string compact = ReplaceAll(spec, " ", "");
  if (compact.empty()) return true;
  std::string_view rest = compact;
  const std::optional<bool> matches = MatchesExpression(rest, version, 0);
  return rest.empty() ? matches : std::nullopt;
}

}  // namespace symdb
