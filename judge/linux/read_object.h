#pragma once

#include <memory>
#include "judge/loader/object_file.h"

namespace symdb {

// The file as an ELF loader sees it, or what it is in place of a library.
std::shared_ptr<const ObjectFile> ReadElfObject(std::shared_ptr<const MappedFile> file);

}  // namespace symdb
