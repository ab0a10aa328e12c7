// The system whose libraries an imagined environment goes by. By default it is this machine, which
// only tells what libraries of the same name on another one export.
#pragma once

#include "judge/loader/host.h"

namespace symdb {

class LocalSystem {
 public:
  LocalSystem() = default;
  // The very system that the packages run on: what it lacks is missing. `tree` must outlive it.
  LocalSystem(Tree& tree, Host host) : target_(&tree), host_(std::move(host)) {}

  bool is_target() const { return target_ != nullptr; }
  Tree& tree() { return is_target() ? *target_ : own_; }
  const Host& host();

  bool has_linux_libraries() { return host().platform.os == Os::kLinux; }
  // Null if it has none.
  const ObjectFile* CopyOf(const std::string& library);

  // Whether one of these has it, or one of the libraries that every Python loads.
  bool Exports(std::span<const std::string> libraries, const Symbol& symbol);

 private:
  Tree own_ = Tree::OnDisk("");
  Tree* target_ = nullptr;
  std::optional<Host> host_;
  absl::flat_hash_map<std::string, const ObjectFile*> copies_;
  std::vector<std::string> of_every_python_;
};

}  // namespace symdb
