// This machine's own libraries, which tell what those of the same name on another machine export.
#pragma once

#include "diagnose/loader/host.h"

namespace symdb {

// The folder of the empty libraries that stand in for those that are not there to read.
inline constexpr std::string_view kStandIns = "/platform";

class LocalPlatform {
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

// A library with no symbols.
Tree::ObjectPtr EmptyLibrary(Platform platform, const std::string& name,
                             std::vector<std::string> versions = {});

}  // namespace symdb
