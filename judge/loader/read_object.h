#pragma once

#include "judge/loader/object_file.h"

namespace symdb {

// A PE or Mach-O file, as a loader for this platform takes it.
std::shared_ptr<const ObjectFile> ReadObjectFor(Platform platform, std::string_view bytes);

}  // namespace symdb
