#include "judge/abi/numpy.h"

#include <algorithm>
#include <cstring>
#include "core/os/find_bytes.h"

namespace symdb {
namespace {

// These are from `_import_array` in NumPy's __multiarray_api.h. Rust's bindings have the first too,
// and find the module's name when they run.
constexpr std::string_view kAbiCheck = "compiled against ABI version";
constexpr std::string_view kAfterFloor = ") but the running NumPy";  // Follows "(NumPy 1.19".
constexpr std::string_view kModuleStart = "numpy.";
constexpr std::string_view kNumpy2Module = "_core._multiarray_umath";
constexpr std::string_view kNumpy1Module = "core._multiarray_umath";
// A Cython module need not call that. If it cimports numpy, it still checks the sizes of dtype and
// flatiter, and has this message of the declarations that it was compiled with.
constexpr std::string_view kNumpy1Failure = "core.multiarray failed to import";
constexpr std::string_view kCheckedType = "flatiter";
constexpr size_t kLongestMark = 48;

// A pre-release has the ABI of its series.
std::pair<uint64_t, uint64_t> SeriesOf(std::string_view version) {
  const uint64_t major = ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0);
  ConsumePrefix(version, ".");
  return {major, ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0)};
}

}  // namespace

void NumpyMarks::Search(std::string_view bytes) {
  constexpr size_t kAbsent = std::string_view::npos;
  checks_abi_ = checks_abi_ || FindBytes(bytes, kAbiCheck) != kAbsent;
  checks_sizes_ = checks_sizes_ || FindBytes(bytes, kCheckedType) != kAbsent;
  std::string_view rest = bytes;
  for (size_t at = 0; (at = FindBytes(rest, kModuleStart)) != kAbsent;) {
    rest.remove_prefix(at + kModuleStart.size());
    knows_numpy2_ = knows_numpy2_ || rest.starts_with(kNumpy2Module);
    names_numpy1_ = names_numpy1_ || rest.starts_with(kNumpy1Module);
    has_numpy1_failure_ = has_numpy1_failure_ || rest.starts_with(kNumpy1Failure);
  }
  const size_t end = floor_.empty() ? FindBytes(bytes, kAfterFloor) : kAbsent;
  if (end == kAbsent) return;
  const std::string_view before = bytes.substr(0, end);
  const size_t start = before.find_last_not_of("0123456789.") + 1;
  if (before.substr(0, start).ends_with("(NumPy ")) floor_ = before.substr(start, 8);
}

void NumpyMarks::Read(std::string_view piece) {
  if (piece.empty()) return;
  tail_ += piece.substr(0, kLongestMark);
  Search(tail_);
  if (piece.size() > kLongestMark) {
    Search(piece);
    tail_ = piece.substr(piece.size() - kLongestMark);
  }
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kLongestMark));
}

NumpyBuild NumpyMarks::Result() const {
  if (knows_numpy2_) {
    return checks_abi_ ? NumpyBuild{NumpyBuild::Headers::kNumpy2, floor_}
                       : NumpyBuild{NumpyBuild::Headers::kNone};
  }
  const bool calls_import = checks_abi_ && (names_numpy1_ || has_numpy1_failure_);
  const bool cimports = checks_sizes_ && has_numpy1_failure_;
  return {calls_import || cimports ? NumpyBuild::Headers::kNumpy1 : NumpyBuild::Headers::kNone};
}

NumpyBuild NumpyMarks::Of(std::string_view file) {
  NumpyMarks marks;
  if (FindBytes(file, kModuleStart) != std::string_view::npos) marks.Search(file);
  return marks.Result();
}

bool MayUseNumpy(const Binary& binary) {
  // A Cython module may only check the sizes of NumPy's types, for which it has a warning ready.
  const auto fetches_or_checks = [](const Symbol& one) {
    return one.name == "PyCapsule_GetPointer" || one.name == "PyErr_WarnEx";
  };
  const auto starts_module = [](const Symbol& one) {
    return one.name.starts_with("PyInit_") || one.name.starts_with("PyModExport_") ||
           IsNumpyStarter(one.name);
  };
  return binary.kind == BinaryKind::kShared &&
         std::ranges::any_of(binary.table->symbols(Side::kImport), fetches_or_checks) &&
         std::ranges::any_of(binary.table->symbols(Side::kExport), starts_module);
}

bool IsNumpyStarter(std::string_view symbol) {
  if (!Contains(symbol, "umpy") && !Contains(symbol, "umPy")) return false;
  const std::string plain = ReplaceAll(Lower(symbol), "_", "");
  return Contains(plain, "initnumpy") || Contains(plain, "importnumpy");
}

std::optional<FailedStart> NumpyRefusal(const NumpyBuild& build, std::string_view version) {
  const auto series = SeriesOf(version);
  if (series.first == 0) return std::nullopt;  // A build from an untagged checkout.
  const bool is_too_new = build.headers == NumpyBuild::Headers::kNumpy1 && series.first >= 2;
  if (!is_too_new && series >= SeriesOf(build.floor)) return std::nullopt;
  return FailedStart{
      .reason = is_too_new ? FailedStart::Reason::kNumpyTooNew : FailedStart::Reason::kNumpyTooOld,
      .provider = std::string(kNumpy),
      .wanted = build.floor};
}

std::vector<TriedVersion> NumpyVersionsAround(const NumpyBuild& build) {
  if (build.headers == NumpyBuild::Headers::kNumpy1) return {{"1", true}, {"2", false}};
  return {{"0", false}, {build.floor, true}};
}

std::optional<ArtifactInfo> FirstNumpy2Allowed(std::span<const Requirement> requirements,
                                               std::optional<PythonVersion> python) {
  constexpr uint64_t kOldestPython = 9;  // For which NumPy 2 installs.
  constexpr int kMinorReleases = 32;
  if (requirements.empty() || (python && python->minor < kOldestPython)) return std::nullopt;
  for (int minor = 0; minor < kMinorReleases; ++minor) {
    const ArtifactInfo release{.ecosystem = requirements[0].ecosystem,
                               .version = Cat("2.", minor, ".0")};
    const auto allows_it = [&release](const Requirement& one) { return one.Allows(release); };
    if (std::ranges::all_of(requirements, allows_it)) return release;
  }
  return std::nullopt;
}

bool NumpyStepBreaks(std::string_view old_version, std::string_view new_version) {
  return SeriesOf(old_version).first == 1 && SeriesOf(new_version).first >= 2;
}

}  // namespace symdb
