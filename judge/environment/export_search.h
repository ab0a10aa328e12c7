// Which of many libraries can satisfy a reference.
//
// One broken package may ask this for thousands of symbols. So the libraries are read once, at the
// first question, and after a few questions their names are put into one table.
#pragma once

#include <string>
#include <vector>

#include "judge/loader/host.h"

namespace symdb {

class ExportSearch {
 public:
  struct Library {
    std::string path;
    const ObjectFile* file = nullptr;
  };

  // Both must outlive it. With `remember`, the tree keeps the files, and a saved report has them.
  ExportSearch(Tree& tree, const Host& host, std::vector<std::string> paths, bool remember)
      : tree_(tree), host_(host), unread_(std::move(paths)), remember_(remember) {}

  // In the order of the paths.
  std::vector<const Library*> Satisfying(const Symbol& reference);

 private:
  void ReadLibraries();
  void MakeTable();

  Tree& tree_;
  const Host& host_;
  std::vector<std::string> unread_;
  const bool remember_;
  std::vector<Tree::ObjectPtr> peeked_;
  std::vector<Library> libraries_;
  size_t export_count_ = 0;
  size_t questions_ = 0;
  std::vector<std::pair<size_t, uint32_t>> table_;  // A name's hash and its library; sorted.
};

}  // namespace symdb
