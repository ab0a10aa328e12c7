#include "diagnose/text/stand_ins.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>

#include "core/base/text.h"
#include "diagnose/text/clues.h"
#include "judge/abi/numpy.h"

namespace symdb {
namespace {

using StartReason = FailedStart::Reason;

// The first shape of a reason that matches counts. A space stands for any white space. The named
// groups fill the members of FailedStart; `module` is a dotted name within the provider.
struct StandInShape {
  StartReason reason;
  std::string_view provider;
  std::string_view pattern;
};
constexpr StandInShape kStandInShapes[] = {
    {StartReason::kNumpyTooNew, kNumpy,
     R"(numpy\.dtype size changed, may indicate binary incompatibility\. Expected 96 from C header, got 88)"},
    {StartReason::kNumpyTooNew, kNumpy, "_ARRAY_API not found"},
    {StartReason::kNumpyTooNew, kNumpy, R"(compiled using NumPy 1\.x)"},
    {StartReason::kNumpyTooNew, kNumpy, "compiled against ABI version 0x1000009 but"},
    {StartReason::kNumpyTooOld, kNumpy,
     R"(compiled against NumPy C-API version \w+ \(NumPy (?P<wanted>[\d.]+)\))"},
    {StartReason::kNumpyTooOld, kNumpy,
     R"(compiled against (?:API version 0x\w+|ABI version 0x2000000) but)"},
    {StartReason::kNumpyTooOld, kNumpy,
     R"(ValueError: numpy\.\w+ (?:size changed|has the wrong size))"},
    {StartReason::kNumpyTooOld, kNumpy, R"(numpy\._core\.\w+ failed to import)"},
    {StartReason::kNumpyTooNew, kNumpy, R"(numpy\.core\.\w+ failed to import)"},
    {StartReason::kOtherCuda, "torch",
     R"((?i)compiled with different CUDA (?:major )?versions\. PyTorch has CUDA version[=\s](?P<found>[\d.]*\d),? (?:and|whereas) \w+ has CUDA version[=\s](?P<wanted>[\d.]*\d))"},
    {StartReason::kOtherCuda, "torch", "compiled with different CUDA (?:major )?versions"},
    {StartReason::kHiddenLoadError, "torch", R"(operator (?P<consumer>\w+)::\w+ does not exist)"},
    {StartReason::kHiddenLoadError, "torch", "Failed to load image Python extension"},
    {StartReason::kHiddenLoadError, "torch", R"(Couldn't load custom C\+\+ ops)"},
    {StartReason::kHiddenLoadError, "torch",
     "partially initialized module '(?P<consumer>torchvision)' has no attribute 'extension'"},
    {StartReason::kNoDisplay, "", "could not connect to display"},
    {StartReason::kSecondCopy, "opencv-python",
     R"re(Could not load the (?P<wanted>Qt) platform plugin "\w+" in "(?P<copy>[^"]*/cv2/qt/plugins)")re"},
    {StartReason::kQtPlugin, "", R"re(Could not load the Qt platform plugin "(?P<wanted>\w+)")re"},
    {StartReason::kSecondCopy, "",
     R"((?P<wanted>OMP): Error #15: Initializing (?P<copy>[\w.]*\w), but found (?P<other>[\w.]*\w))"},
    {StartReason::kSecondCopy, "",
     R"(flag '(?P<wanted>\w+)' (?:was defined more than once|in file '[^']*'\. One possibility))"},
    {StartReason::kSecondCopy, "", R"(File already exists in database: (?P<wanted>[\w./-]+))"},
    {StartReason::kCythonFunction, "",
     R"(No function '(?P<wanted>\w+)' found in __pyx_capi__ of '(?P<module>[\w.]+)')"},
    {StartReason::kCythonFunction, "",
     R"((?P<module>[\w.]+) does not export expected C (?:function|variable) (?P<wanted>\w+))"},
    {StartReason::kCythonLayout, "",
     R"(C (?:function|variable) (?P<module>[\w.]+) has wrong signature)"},
    {StartReason::kCythonLayout, "",
     R"(ValueError: (?P<module>[\w.]+) (?:size changed, may indicate|has the wrong size))"},
    {StartReason::kIllegalInstruction, "", "Illegal instruction"},
};

const std::deque<RE2>& StandInPatterns() {
  static const std::deque<RE2> kPatterns = [] {
    std::deque<RE2> patterns;
    for (const StandInShape& shape : kStandInShapes)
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

std::optional<ReportedError> MatchStandIn(std::string_view text, const StandInShape& shape,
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
  return StandInError(std::move(start), std::move(consumer));
}

// One failure prints several of these messages, of which the first in the table is the clearest.
bool SaysTheSame(const FailedStart& earlier, const FailedStart& later) {
  if (later.reason == StartReason::kQtPlugin)
    return earlier.reason == StartReason::kNoDisplay || earlier.reason == StartReason::kSecondCopy;
  return earlier.reason == later.reason || (earlier.IsOfNumpy() && later.provider == kNumpy);
}

}  // namespace

ReportedError StandInError(FailedStart start, std::string consumer) {
  return {.kind = ReportedError::Kind::kStandIn,
          .consumer = std::move(consumer),
          .start = std::move(start)};
}

std::vector<ReportedError> ExtractStandIns(std::string_view text) {
  std::vector<ReportedError> errors;
  for (size_t i = 0; i < std::size(kStandInShapes); ++i) {
    std::optional<ReportedError> error =
        MatchStandIn(text, kStandInShapes[i], StandInPatterns()[i]);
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
  return StandInError(std::move(exception), LastFrame(text.substr(start), ""));
}

}  // namespace symdb
