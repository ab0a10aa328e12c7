// The steps that make a project's tool keep what `pick` chose, or that install it.
#pragma once

#include <functional>

#include "core/results/pick.h"
#include "judge/environment/environment.h"

namespace symdb {

// `fill_in_sources` tells an installation where its packages come from. None if there is nothing to
// change, or no tool to do it.
std::vector<Step> StepsToKeep(std::span<const PickResult::Pin> pins, const Environment& environment,
                              const std::function<void(Installation&)>& fill_in_sources);

}  // namespace symdb
