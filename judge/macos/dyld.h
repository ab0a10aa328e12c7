#pragma once

#include "judge/loader/rules.h"

namespace symdb::macos {

// It is in the shared cache, and no file.
bool ComesWithMacos(std::string_view path);

const LoaderRules& Dyld();

}  // namespace symdb::macos
