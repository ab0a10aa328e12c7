// Undoes what a symbol suffers on its way through a terminal and a forum.
//
// `_ZN2at6TensorE` may arrive as `ZN2at6TensorE`, broken over two lines, or with "Traceback" glued
// on. A repair is made only if it gives a name that the index has, or else one that demangles, and
// each is noted in the error.
#pragma once

#include <functional>
#include <string_view>

#include "core/results/reported_error.h"

namespace symdb {

// Whether a raw name is known to exist. It decides between readings of a damaged one.
using NameOracle = std::function<bool(std::string_view)>;

bool Demangles(std::string_view name);

// A name that a narrow window broke goes on at the start of the next lines. `rest` is the text
// after the symbol, and moves past what is joined.
void RejoinSymbol(std::string_view& rest, const NameOracle& known, ReportedError& error);

void MendSymbol(const NameOracle& known, ReportedError& error);

}  // namespace symdb
