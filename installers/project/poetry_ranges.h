// Poetry's own way of writing versions and conditions, in PEP 440's and PEP 508's words.
#pragma once

#include <string>
#include <vector>

#include "core/documents/documents.h"

namespace symdb {

// One list of specifiers for each side of "||": "^2.1 || 3.0" gives ">=2.1,<3" and "==3.0". An
// empty list allows any version.
std::vector<std::string> PoetryRanges(std::string_view constraint);

// The marker that holds for the Pythons that a constraint allows.
std::string PoetryPythonMarker(std::string_view constraint);

// Of a dependency's `markers`, `python` and `platform` together.
std::string PoetryDependencyMarker(TomlView dependency);

// A dependency is one constraint, or a list of them for different targets.
std::vector<TomlView> PoetryConstraints(TomlView dependency);

// Joins those that are not empty with "and".
std::string AllOf(std::vector<std::string> markers);

}  // namespace symdb
