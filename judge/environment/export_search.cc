#include "judge/environment/export_search.h"

#include <algorithm>
#include <utility>

namespace symdb {

void ExportSearch::ReadLibraries() {
  const std::vector<std::string> paths = std::exchange(unread_, {});
  if (remember_) {
    tree_.Prefetch(paths);
  } else {
    peeked_ = tree_.Peek(paths);
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    const ObjectFile* file = remember_ ? tree_.Object(paths[i]) : peeked_[i].get();
    if (file != nullptr && file->sound() && file->binary().platform == host_.platform) {
      libraries_.push_back({paths[i], file});
      export_count_ += file->export_count();
    }
  }
}

void ExportSearch::MakeTable() {
  for (uint32_t i = 0; i < libraries_.size(); ++i) {
    for (const Symbol& symbol : libraries_[i].file->exports())
      table_.emplace_back(TextHash()(symbol.name), i);
  }
  std::ranges::sort(table_);
  table_.erase(std::unique(table_.begin(), table_.end()), table_.end());
}

std::vector<const ExportSearch::Library*> ExportSearch::Satisfying(const Symbol& reference) {
  if (!unread_.empty()) ReadLibraries();
  // The table is made once the questions so far have cost about as much as it will.
  if (table_.empty() && ++questions_ * libraries_.size() > 8 * export_count_) MakeTable();
  const size_t hash = TextHash()(reference.name);
  std::vector<const Library*> found;
  const auto consider = [&](const Library& library) {
    if (library.file->Satisfies(reference, hash, host_.libc)) found.push_back(&library);
  };
  if (table_.empty()) {
    std::ranges::for_each(libraries_, consider);
  } else {
    for (auto one = std::ranges::lower_bound(table_, std::pair(hash, uint32_t{0}));
         one != table_.end() && one->first == hash; ++one)
      consider(libraries_[one->second]);
  }
  return found;
}

}  // namespace symdb
