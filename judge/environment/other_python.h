// Builds for another Python, which stand in for those that are not indexed.
//
// The built-in index has torch 2.3.1 only for Python 3.11. Its build for 3.12 has the same
// libraries as a rule, so the model can try the one to offer the other. That proves nothing: the
// other may differ, or not exist.
#pragma once

#include "judge/environment/environment.h"

namespace symdb {

// Whether all that keeps it from installing is the Python that it was compiled for.
bool CanSubstitute(const ArtifactInfo& build, const Environment& environment);

// The oldest Python whose builds are worth standing in, as its minor number. Where many of a
// package's versions are indexed for 3.11, one that is there only for 3.9 most likely has no later
// build.
uint64_t OldestSubstitutePython(std::span<const ArtifactPtr> builds,
                                const Environment& environment);
bool IsOnlyForPythonsBefore(const ArtifactInfo& build, uint64_t minor);

// As this Python's build would have them: with its suffix on the modules, and requiring no Python.
ArtifactContents ContentsForThisPython(ArtifactContents contents, const ArtifactInfo& build,
                                       const Environment& environment);

// Each Python's build uses that Python's own API.
StatusOr<SymbolTable> WithoutPythonApi(const SymbolTable& table);

}  // namespace symdb
