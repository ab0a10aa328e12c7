#include "core/packaging/pep440.h"

#include <algorithm>
#include <span>

#include "core/base/text.h"

namespace symdb {
namespace {

bool ConsumeSeparator(std::string_view& text) {
  return ConsumePrefix(text, ".") || ConsumePrefix(text, "-") || ConsumePrefix(text, "_");
}

// Reads a suffix such as ".post1" or "rc" that is spelled with one of `words`, longest first.
std::optional<VersionNumber> ConsumeSuffixPart(std::string_view& text,
                                               std::initializer_list<std::string_view> words) {
  std::string_view rest = text;
  ConsumeSeparator(rest);
  for (const std::string_view word : words) {
    if (!ConsumePrefix(rest, word)) continue;
    ConsumeSeparator(rest);
    text = rest;
    return VersionNumber(ConsumeWhile(text, IsDigit));
  }
  return std::nullopt;
}

bool ConsumeLocal(std::string_view& text, Pep440Version& version) {
  do {
    const std::string_view part =
        ConsumeWhile(text, [](char c) { return IsDigit(c) || IsLetter(c); });
    if (part.empty()) return false;
    if (AllDigits(part)) {
      version.local.emplace_back(VersionNumber(part));
    } else {
      version.local.emplace_back(std::string(part));
    }
  } while (ConsumeSeparator(text));
  return true;
}

// Compares the epochs and the first `length` release numbers, padded with zeros.
int CompareReleases(const Pep440Version& a, const Pep440Version& b, size_t length) {
  if (a.epoch != b.epoch) return Sign(a.epoch <=> b.epoch);
  const auto at = [](const Pep440Version& version, size_t i) {
    return i < version.release.size() ? version.release[i] : VersionNumber();
  };
  for (size_t i = 0; i < length; ++i) {
    if (const int order = Sign(at(a, i) <=> at(b, i))) return order;
  }
  return 0;
}

int CompareReleases(const Pep440Version& a, const Pep440Version& b) {
  return CompareReleases(a, b, std::max(a.release.size(), b.release.size()));
}

// 1.0.dev1 comes before 1.0a1, which comes before 1.0.
int Stage(const Pep440Version& version) {
  if (version.pre) return 1;
  return version.dev && !version.post ? 0 : 2;
}

std::optional<bool> MatchesClause(std::string_view clause, std::string_view text) {
  const std::string_view op =
      ConsumeWhile(clause, [](char c) { return Contains("<>=!~", {&c, 1}); });
  clause = Trim(clause);
  if (op == "===") return Lower(clause) == Lower(text);
  const bool equality = op == "==" || op == "!=";
  const bool wildcard = equality && ConsumeSuffix(clause, ".*");
  const std::optional<Pep440Version> bound = Pep440Version::Parse(clause);
  if (!bound || (!bound->local.empty() && (!equality || wildcard))) return std::nullopt;
  if (wildcard && (bound->pre || bound->post || bound->dev)) return std::nullopt;
  std::optional<Pep440Version> version = Pep440Version::Parse(text);
  if (!version) return false;
  if (bound->local.empty()) version->local.clear();

  const int order = wildcard ? CompareReleases(*version, *bound, bound->release.size())
                             : version->Compare(*bound);
  if (equality) return (order == 0) == (op == "==");
  if (op == "<=") return order <= 0;
  if (op == ">=") return order >= 0;
  if (op == "~=" && bound->release.size() >= 2) {
    return order >= 0 && CompareReleases(*version, *bound, bound->release.size() - 1) == 0;
  }
  // "<V" leaves out the pre-releases of V, and ">V" its post-releases, unless V is one itself.
  if (op == "<") {
    Pep440Version earliest = *bound;
    if (!bound->pre && !bound->dev) earliest.dev = VersionNumber();
    return version->Compare(earliest) < 0;
  }
  if (op == ">") {
    const bool follows = version->post && !bound->post && !bound->dev &&
                         version->pre == bound->pre && CompareReleases(*version, *bound) == 0;
    return order > 0 && !follows;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Pep440Version> Pep440Version::Parse(std::string_view text) {
  const std::string lower = Lower(Trim(text));
  text = lower;
  ConsumePrefix(text, "v");
  Pep440Version version;
  std::string_view digits = ConsumeWhile(text, IsDigit);
  if (!digits.empty() && ConsumePrefix(text, "!")) {
    version.epoch = VersionNumber(digits);
    digits = ConsumeWhile(text, IsDigit);
  }
  if (digits.empty()) return std::nullopt;
  version.release.emplace_back(digits);
  const auto consume_before_digit = [&text](char separator) {
    return text.size() > 1 && IsDigit(text[1]) && ConsumePrefix(text, {&separator, 1});
  };
  while (consume_before_digit('.')) version.release.emplace_back(ConsumeWhile(text, IsDigit));

  if (auto alpha = ConsumeSuffixPart(text, {"alpha", "a"})) {
    version.pre = Pre{'a', *alpha};
  } else if (auto beta = ConsumeSuffixPart(text, {"beta", "b"})) {
    version.pre = Pre{'b', *beta};
  } else if (auto candidate = ConsumeSuffixPart(text, {"preview", "pre", "rc", "c"})) {
    version.pre = Pre{'c', *candidate};
  }
  version.post = consume_before_digit('-') ? VersionNumber(ConsumeWhile(text, IsDigit))
                                           : ConsumeSuffixPart(text, {"post", "rev", "r"});
  version.dev = ConsumeSuffixPart(text, {"dev"});
  if (ConsumePrefix(text, "+") && !ConsumeLocal(text, version)) return std::nullopt;
  if (!text.empty()) return std::nullopt;
  return version;
}

int Pep440Version::Compare(const Pep440Version& other) const {
  if (const int order = CompareReleases(*this, other)) return order;
  if (const int order = Sign(Stage(*this) <=> Stage(other))) return order;
  if (const int order = Sign(pre <=> other.pre)) return order;
  if (const int order = Sign(post <=> other.post)) return order;
  if (dev.has_value() != other.dev.has_value()) return dev ? -1 : 1;
  if (const int order = Sign(dev <=> other.dev)) return order;
  return Sign(local <=> other.local);
}

std::optional<bool> MatchesSpecifiers(std::string_view specifiers, std::string_view version) {
  bool all = true;
  for (const std::string_view clause : Split(specifiers, ',')) {
    if (Trim(clause).empty()) continue;
    const std::optional<bool> matches = MatchesClause(Trim(clause), version);
    if (!matches) return std::nullopt;
    all = all && *matches;
  }
  return all;
}

}  // namespace symdb
