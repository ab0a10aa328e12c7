// The indexed builds that may load a provider's libraries.
#pragma once

#include <set>
#include "judge/matrix/builds.h"

namespace symdb::matrix {

using PackageName = std::pair<Ecosystem, std::string>;

// The names under which others can link its libraries.
std::set<std::string> LinkableNames(std::span<const BuildView> providers);

// The packages of which some build needs a library like one of those. A module takes NumPy without
// linking it, so for that provider they are all.
StatusOr<std::set<PackageName>> PackagesThatMayLink(Index& index, const ArtifactInfo& provider,
                                                    const std::set<std::string>& names);
// Whether this build does.
bool Links(const BuildView& consumer, const ArtifactInfo& provider,
           const std::set<std::string>& names);

// For one that declares nothing of the provider: whether it gets such a library through something
// that it does require, as conda's packages get libjpeg from either of two.
StatusOr<bool> HasOtherSource(Index& index, const BuildView& consumer, const ArtifactInfo& provider,
                              const std::set<std::string>& names,
                              std::optional<PythonVersion> python);

}  // namespace symdb::matrix
