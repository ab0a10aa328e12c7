// A question to a resolver, and its answer.
#pragma once

#include <functional>

#include "installers/locks/lock.h"

namespace symdb {

struct ResolverQuestion {
  std::vector<Requirement> requirements;  // The first gets its newest version first.
  std::vector<Requirement> constraints;   // They narrow, and ask for nothing.
  std::vector<ArtifactInfo> kept;         // They are installed, and stay.
};

struct Resolved {
  std::optional<Lock> lock;  // Without what is kept. Nothing if there is no solution.
  std::string refusal;       // Why, in the resolver's words.
};

using Resolver = std::function<StatusOr<Resolved>(const ResolverQuestion&)>;

}  // namespace symdb
