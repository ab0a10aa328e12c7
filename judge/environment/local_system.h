// This machine's own libraries, which tell what those of the same name on another machine export.
#pragma once

#include "judge/loader/host.h"

namespace symdb {

class LocalSystem {
 public:
  const Host& host();

  // Null if this machine has none.
  const ObjectFile* CopyOf(const std::string& library);

  // Whether one of these has it, or one of the libraries that every Python loads.
  bool Exports(std::vector<std::string> libraries, const Symbol& symbol);

 private:
  Tree tree_ = Tree::OnDisk("");
  std::optional<Host> host_;
};

}  // namespace symdb
