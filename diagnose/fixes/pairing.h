// Whether a change leaves a consumer with the provider that it was made for; see judge/made_for.h.
#pragma once

#include <optional>
#include <span>
#include "core/results/finding.h"
#include "diagnose/facts/inspection.h"
#include "judge/dependencies.h"

namespace symdb {

// For the finding's two packages, as they are after these builds are installed. Nothing if that is
// not known, or if the provider's ABI outlasts its releases.
StatusOr<std::optional<bool>> AreMadeForEachOther(const Inspection& inspection,
                                                  const Finding& finding,
                                                  std::span<const Build> plan);

}  // namespace symdb
