// The steps that write a requirement into a requirements.txt or an environment.yml.
#pragma once

#include "core/results/installation.h"

namespace symdb {

// `entries` are the list's own requirements of that package. None if the list cannot be edited
// safely, as when it has hashes.
std::vector<Step> ListingSteps(const Project& project, std::span<const Declaration* const> entries,
                               Ecosystem ecosystem, const std::string& requirement);

}  // namespace symdb
