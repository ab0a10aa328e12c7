// Which NumPy an extension module can run with: what to record of it, and when the two disagree.
//
// No symbol ties a module to NumPy. It fetches a table of functions as it starts, and compares
// version numbers that NumPy's headers compiled into it. A module built with 1.x headers refuses
// NumPy 2, and one built with 2.x headers refuses releases below a floor, such as 1.19.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include "core/packaging/bounds.h"
#include "core/packaging/requirement.h"
#include "core/records/binary.h"
#include "core/results/failure.h"

namespace symdb {

inline constexpr std::string_view kNumpy = "numpy";

// --- What to record.

// Finds out which NumPy headers a module was built with, from the texts that they leave in it.
class NumpyMarks {
 public:
  // Takes the file's bytes in order, in pieces of any size.
  void Read(std::string_view piece);
  NumpyBuild Result() const;

  static NumpyBuild Of(std::string_view file);

 private:
  void Search(std::string_view bytes);

  std::string tail_;  // For a text that lies across two pieces.
  bool checks_abi_ = false;
  bool checks_sizes_ = false;
  bool knows_numpy2_ = false;
  bool names_numpy1_ = false;
  bool has_numpy1_failure_ = false;
  std::string floor_;
};

// Whether it is a module, or starts NumPy for one, and can fetch a table from a capsule. No other
// has to be searched.
bool MayUseNumpy(const Binary& binary);

// Whether a function is named like one that fetches NumPy's table for the module that calls it, as
// arrow_init_numpy does. A library that fetches it on its own account may do without.
bool IsNumpyStarter(std::string_view symbol);

// --- When two builds disagree.

// How the module refuses this release of NumPy. Nothing if it takes it.
std::optional<FailedStart> NumpyRefusal(const NumpyBuild& build, std::string_view version);
inline bool TakesNumpy(const NumpyBuild& build, std::string_view version) {
  return build.UsesNumpy() && !NumpyRefusal(build, version);
}
// Such a module does no harm in a package that allows this NumPy, and whose other modules take it:
// h5py has one that it imports only under NumPy 2.
inline bool IsOnlyForLaterNumpy(const FailedStart& refusal) {
  return refusal.reason == FailedStart::Reason::kNumpyTooOld;
}
// The two sides of its limit, whether or not those releases are indexed: 1 works and 2 does not, or
// the floor works and nothing before it.
std::vector<TriedVersion> NumpyVersionsAround(const NumpyBuild& build);
// The versions that a module built with 1.x headers takes.
inline constexpr std::string_view kBeforeNumpy2 = "<2";
// The earliest release from 2.0 on that all the requirements allow, whether or not it is indexed.
// Nothing if there are no requirements.
std::optional<ArtifactInfo> FirstNumpy2Allowed(std::span<const Requirement> requirements,
                                               std::optional<PythonVersion> python);
// Whether what was built with the old release can refuse the new one.
bool NumpyStepBreaks(std::string_view old_version, std::string_view new_version);

}  // namespace symdb
