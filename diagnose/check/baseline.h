// A baseline is a text file of the findings that a maintainer has accepted:
//
//   # A comment.
//   search-path /opt/build/lib
//   provider-too-old torch _ZN2at7Context5alertEv
//   unchecked psycopg2
//
// A line is a finding's id, which is its cause and its subject. A finding about symbols takes a
// line for each, so that one more missing symbol is a new finding. "unchecked" accepts that a
// package of a lock could not be looked at.
#pragma once

#include <string>

#include "core/results/diagnosis.h"

namespace symdb {

// `subject` holds no version or hash of the package's own, so that the id outlives a release.
std::string FindingId(Cause cause, std::string_view subject);

// Turns the findings that it lists into a note.
void ApplyBaseline(std::string_view baseline, Diagnosis& result);

// The baseline that accepts all of these findings.
std::string BaselineOf(const CheckedFiles& checked);

}  // namespace symdb
