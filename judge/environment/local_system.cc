#include "judge/environment/local_system.h"

#include <algorithm>
#include "judge/system.h"

namespace symdb {

const Host& LocalSystem::host() {
  if (!host_) host_ = ModelOf(kOwnOs).ReadHost(tree(), "", {});
  return *host_;
}

const ObjectFile* LocalSystem::CopyOf(const std::string& library) {
  if (const auto known = copies_.find(library); known != copies_.end()) return known->second;
  const ObjectFile* file =
      tree().Object(ModelOf(host().platform.os).PathOfSystemLibrary(host(), library));
  return copies_[library] = file != nullptr && file->sound() ? file : nullptr;
}

bool LocalSystem::Exports(std::span<const std::string> libraries, const Symbol& symbol) {
  if (of_every_python_.empty())
    of_every_python_ = ModelOf(host().platform.os).LibrariesOfEveryPython();
  const size_t hash = TextHash()(symbol.name);
  const auto has_it = [&](const std::string& name) {
    const ObjectFile* copy = CopyOf(name);
    return copy != nullptr && copy->Satisfies(symbol, hash, host().libc);
  };
  return std::ranges::any_of(of_every_python_, has_it) || std::ranges::any_of(libraries, has_it);
}

}  // namespace symdb
