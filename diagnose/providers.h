// What the index says about the builds of a loaded library.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/case.h"

namespace symdb {

// A library in scope, of which other builds have what it lacks.
struct ProviderHistory {
  const Loaded* library = nullptr;
  const InstalledPackage* owner = nullptr;
  std::vector<ArtifactPtr> builds;  // That have it. Of the owner's project, if there is an owner.
};

// For a symbol or, without one, a version node. `scope` is in order of preference.
StatusOr<std::optional<ProviderHistory>> FindProviderHistory(const Case& at_hand,
                                                             std::span<const Loaded* const> scope,
                                                             const std::optional<Symbol>& symbol,
                                                             const std::string& version);

// The indexed artifact that holds this very binary, by build id or table hash. Null if none of
// the project's does.
StatusOr<ArtifactPtr> IdentifyBinary(const Case& at_hand, const Loaded& library,
                                     const InstalledPackage& owner);

// The exports of a name that the loader could use.
StatusOr<std::vector<Match>> LoadableExports(Catalog& catalog, const Filter& filter,
                                             std::string_view name, std::string_view version);

// "libtorch (conda) 2.3.0, 2.3.1; torch (wheel) 2.3.1".
std::string BuildsPhrase(std::span<const ArtifactPtr> builds);

}  // namespace symdb
