#pragma once

#include <string_view>

namespace symdb {

// Checks and asks a small index whose records the input has changed. A change on disk would get no
// further than the checksums, but a published index that is asked with no key may hold anything.
//
// Each change is five bytes: two choose a record, two a place in its value, and one is put there.
// A place past the end cuts the value.
void FuzzEditedIndex(std::string_view changes);

}  // namespace symdb
