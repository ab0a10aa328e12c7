#pragma once

#include <algorithm>
#include <vector>

namespace symdb {

// For short lists that keep their order. Looks from the end, where a repeat is likeliest.
template <class T>
void AddOnce(std::vector<T>& items, const T& item) {
  if (std::find(items.rbegin(), items.rend(), item) == items.rend()) items.push_back(item);
}

}  // namespace symdb
