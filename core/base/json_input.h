#pragma once

#include <functional>
#include <string_view>

#include "core/base/status.h"

namespace symdb {

// Reads a JSON object from outside as a stream of its strings, numbers and booleans, each as text
// and with its path: {"a": {"b": [1, "x"]}} gives ("a.b[]", "1") and ("a.b[]", "x"). The end of an
// object inside an array is given too, as that array's path with empty text. No tree is built.
using JsonVisitor = std::function<void(std::string_view path, std::string_view value)>;
Status VisitJson(std::string text, const JsonVisitor& visit);

}  // namespace symdb
