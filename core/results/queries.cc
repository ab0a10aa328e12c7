#include "core/results/queries.h"

#include <algorithm>

#include "core/abi/library_name.h"
#include "core/records/home.h"

namespace symdb {

bool Homes::HasOwnLibrary(const Availability& package) const {
  return std::ranges::any_of(package.places, [this](const Place& place) {
    return !IsVendored(place.paths.back()) &&
           std::ranges::count(stems, LibraryStem(place.paths.back())) > 0;
  });
}

}  // namespace symdb
