#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace symdb {

// For short lists. libstdc++ 12's std::stable_sort calls a function that it has itself deprecated,
// which clang warns of.
template <class T, class Less = std::less<>, class Key = std::identity>
void SortStably(std::vector<T>& items, Less less = {}, Key key = {}) {
  for (auto next = items.begin(); next != items.end(); ++next) {
    const auto place = std::ranges::upper_bound(items.begin(), next, key(*next), less, key);
    std::rotate(place, next, next + 1);
  }
}

}  // namespace symdb
