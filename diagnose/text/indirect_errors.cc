#include "diagnose/text/indirect_errors.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>

#include "core/base/text.h"
#include "diagnose/text/clues.h"
#include "judge/abi/numpy.h"
#include "judge/data/packages.h"

namespace symdb {
namespace {

using StartReason = FailedStart::Reason;

const std::deque<RE2>& IndirectErrorPatterns() {
  static const std::deque<RE2> kPatterns = [] {
    std::deque<RE2> patterns;
    for (const ErrorPattern& shape : Packages().errors)
      patterns.emplace_back(ReplaceAll(shape.pattern, " ", "\\s+"), RE2::Latin1);
    return patterns;
  }();
  return kPatterns;
}

// The last file of a traceback that lies in some other package than `provider`.
std::string LastFrame(std::string_view text, std::string_view provider) {
  static const RE2 kFrame(R"re(File "([^"\n]+)", line|File (\S+):\d+)re", RE2::Latin1);
  constexpr size_t kLongestTraceback = 256 << 10;
  text.remove_prefix(text.size() - std::min(text.size(), kLongestTraceback));
  std::string last;
  std::array<std::string, 2> spellings;
  for (re2::StringPiece rest(text.data(), text.size());
       RE2::FindAndConsume(&rest, kFrame, spellings.data(), &spellings[1]);) {
    const std::string path = spellings[0] + spellings[1];
    if (!PackageOfPath(path).empty() && PackageOfPath(path) != provider) last = path;
  }
  return last;
}

std::optional<ReportedError> MatchIndirectError(std::string_view text, const ErrorPattern& shape,
                                                const RE2& pattern) {
  std::array<re2::StringPiece, 4> groups;
  if (!pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                     1 + pattern.NumberOfCapturingGroups()))
    return std::nullopt;
  const auto group = [&](const std::string& name) {
    const auto found = pattern.NamedCapturingGroups().find(name);
    return found == pattern.NamedCapturingGroups().end() ? "" : std::string(groups[found->second]);
  };
  FailedStart start{.reason = shape.reason,
                    .provider = std::string(shape.provider),
                    .wanted = group("wanted"),
                    .found = group("found"),
                    .quoted = Join(Words({groups[0].data(), groups[0].size()}), " ")};
  if (const std::string module = group("module"); !module.empty())
    start.provider = NormalizeName(module.substr(0, module.find('.')));
  for (const char* name : {"copy", "other"}) {
    if (!group(name).empty()) start.copies.push_back(group(name));
  }
  // NumPy prints its message before the traceback.
  std::string consumer = LastFrame(text.substr(0, groups[0].data() - text.data()), start.provider);
  if (consumer.empty()) consumer = LastFrame(text, start.provider);
  if (consumer.empty() && !group("consumer").empty())
    consumer = Cat("site-packages/", group("consumer"));
  return IndirectError(std::move(start), std::move(consumer));
}

// One failure prints several of these messages, of which the first in the table is the clearest.
bool SaysTheSame(const FailedStart& earlier, const FailedStart& later) {
  if (later.reason == StartReason::kQtPlugin)
    return earlier.reason == StartReason::kNoDisplay || earlier.reason == StartReason::kSecondCopy;
  return earlier.reason == later.reason || (earlier.IsOfNumpy() && later.provider == kNumpy);
}

}  // namespace

ReportedError IndirectError(FailedStart start, std::string consumer) {
  return {.kind = ReportedError::Kind::kIndirect,
          .consumer = std::move(consumer),
          .start = std::move(start)};
}

std::vector<ReportedError> ExtractIndirectErrors(std::string_view text) {
  std::vector<ReportedError> errors;
  for (size_t i = 0; i < Packages().errors.size(); ++i) {
    std::optional<ReportedError> error =
        MatchIndirectError(text, Packages().errors[i], IndirectErrorPatterns()[i]);
    const auto repeats = [&](const ReportedError& other) {
      return SaysTheSame(*other.start, *error->start);
    };
    if (error && std::ranges::none_of(errors, repeats)) errors.push_back(*std::move(error));
  }
  return errors;
}

std::optional<ReportedError> ExtractImportException(std::string_view text) {
  static const RE2 kImporting(R"re(-packages/[^"\n]*", line \d+, in <module>)re", RE2::Latin1);
  static const RE2 kException(R"((?m)^([\w.]+(?:Error|Exception)\b[^\n]{0,300}))", RE2::Latin1);
  const size_t start = text.rfind("Traceback (most recent call last)");
  if (start == std::string_view::npos) return std::nullopt;
  const re2::StringPiece traceback(text.data() + start, text.size() - start);
  FailedStart exception;
  if (!RE2::PartialMatch(traceback, kImporting) ||
      !RE2::PartialMatch(traceback, kException, &exception.quoted))
    return std::nullopt;
  return IndirectError(std::move(exception), LastFrame(text.substr(start), ""));
}

}  // namespace symdb
