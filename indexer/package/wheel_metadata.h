#pragma once

#include "core/base/status.h"
#include "core/records/artifact.h"

namespace symdb {

// A wheel's identity and dependencies, from the text of its METADATA and WHEEL files.
//
// Installers go by the tags in the file's name, and many wheels were retagged by renaming alone. So
// if the name of `path` agrees with the metadata, its tags count and it is kept as the published
// name. Any other name is ignored, and one is made from the metadata.
StatusOr<Artifact> DescribeWheel(std::string_view metadata, std::string_view wheel,
                                 std::string_view path);

// Where an installer puts the member at `path`. See Binary::installed_path.
std::string WheelInstalledPath(std::string_view package, std::string_view path);

}  // namespace symdb
