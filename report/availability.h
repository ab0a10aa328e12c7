// Which versions of a package have something, as text and as JSON.
#pragma once

#include <span>

#include "core/results/queries.h"
#include "report/json_writer.h"

namespace symdb {

// "mkl  conda linux-x86_64".
std::string PackageHeading(const Availability& availability);

// The versions at `positions` (ascending). Only a long list is shortened, into runs that say how
// many indexed versions they cover, so that no version that is not indexed is implied.
std::string VersionList(std::span<const VersionStatus> versions,
                        std::span<const uint32_t> positions);

// A paragraph for one package. `verb` is like "exported by".
std::string AvailabilityText(const Availability& availability, std::string_view verb,
                             std::string_view otherwise = "absent from");

// Only the versions that have it.
std::string VersionsWith(const Availability& availability);

// The fields "absent" and "undetermined".
void JsonAbsent(JsonWriter& json, const std::vector<Availability>& availability);

}  // namespace symdb
