// Finds the messages that stand in for a loader's error, or that report a module's own refusal.
//
// `operator torchvision::nms does not exist` is all that a user sees when torchvision's library
// fails to load, and `numpy.dtype size changed` names no file. The consumer is therefore taken from
// the traceback: its last file in a package other than the provider.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/results/reported_error.h"

namespace symdb {

// Each kind once. The text comes from Unwrap.
std::vector<ReportedError> ExtractIndirectErrors(std::string_view text);

// The last traceback's exception, if it arose while an installed package was being imported.
std::optional<ReportedError> ExtractImportException(std::string_view text);

ReportedError IndirectError(FailedStart start, std::string consumer);

}  // namespace symdb
