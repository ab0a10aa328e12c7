// Which release of a provider a build was made for.
//
// A build can link with a release and still crash with it. torchcodec 0.7.0 finds all its symbols
// in torch 2.9.1, and aborts as it is imported, since torch keeps the layout of its C++ types only
// within a minor release. The release that a build was made for is its declared pin; else the one
// in its version or its build's name; else, as a guess, the newest that it links with and that
// existed when it was built.
#pragma once

#include <functional>
#include <span>
#include "core/packaging/requirement.h"
#include "core/results/compat.h"

namespace symdb {

struct MadeForQuestion {
  const ArtifactInfo& consumer;
  std::string_view provider;
  std::span<const Requirement> declared;  // Of the provider.
  std::span<const ArtifactPtr> releases;  // Every indexed build of the provider, on any platform.
  // These are asked only for a guess.
  std::function<bool()> takes_cxx_names;
  std::function<bool(std::string_view series)> may_link_with;
};

// Nothing if the build names no release, and the provider's ABI is not known to end with one.
std::optional<MadeFor> FindMadeFor(const MadeForQuestion& question);

// Nothing if that is not known.
std::optional<bool> IsMadeFor(const MadeForQuestion& question,
                              const std::optional<MadeFor>& made_for, std::string_view version);

// "2.8" for "2.8.0+cpu".
std::string MinorSeriesOf(std::string_view version);

}  // namespace symdb
