// Names, and how they differ, as text and as JSON.
#pragma once

#include "core/results/queries.h"
#include "report/json_writer.h"

namespace symdb {

// The demangled text and, if that is another, the raw name on a line under it. The first line
// follows `lead`, and the second is indented as far.
std::string NameLines(std::string_view lead, std::string_view name);

// Each change in words, of the second name: "adds parameter 2, bool".
std::vector<std::string> DetailsOf(const Comparison& comparison);

// "string-abi, parameters: uses the C++11 ...; adds parameter 2, bool".
std::string DifferenceText(const Comparison& comparison);

// The lines under a question's title: its demangled text, and what was done to understand it.
std::string ReadingLines(const Reading& reading);

void JsonName(JsonWriter& json, std::string_view name);
void JsonFields(JsonWriter& json, const Comparison& comparison);
void JsonFields(JsonWriter& json, const Reading& reading);
void JsonFields(JsonWriter& json, const Relative& relative);

}  // namespace symdb
