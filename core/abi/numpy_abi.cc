#include "core/abi/numpy_abi.h"

#include "core/base/text.h"

namespace symdb {
namespace {

// A pre-release has the ABI of its series.
std::pair<uint64_t, uint64_t> SeriesOf(std::string_view version) {
  const uint64_t major = ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0);
  ConsumePrefix(version, ".");
  return {major, ParseUnsigned(ConsumeWhile(version, IsDigit)).value_or(0)};
}

}  // namespace

NumpyFit FitOfNumpy(const NumpyBuild& build, std::string_view version) {
  const auto series = SeriesOf(version);
  if (series.first == 0) return NumpyFit::kFits;  // A build from an untagged checkout.
  if (build.headers == NumpyBuild::Headers::kNumpy1 && series.first >= 2) return NumpyFit::kTooNew;
  return series < SeriesOf(build.floor) ? NumpyFit::kTooOld : NumpyFit::kFits;
}

bool IsNumpyStarter(std::string_view symbol) {
  if (!Contains(symbol, "umpy") && !Contains(symbol, "umPy")) return false;
  const std::string plain = ReplaceAll(Lower(symbol), "_", "");
  return Contains(plain, "initnumpy") || Contains(plain, "importnumpy");
}

}  // namespace symdb
