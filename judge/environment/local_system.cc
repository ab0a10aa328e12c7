#include "judge/environment/local_system.h"

#include <algorithm>
#include "judge/system.h"

namespace symdb {

const Host& LocalSystem::host() {
  if (!host_) host_ = ModelOf(kOwnOs).ReadHost(tree(), "", {});
  return *host_;
}

const ObjectFile* LocalSystem::CopyOf(const std::string& library) {
  const ObjectFile* file = tree().Object(ModelOf(kOwnOs).PathOfSystemLibrary(host(), library));
  return file != nullptr && file->sound() ? file : nullptr;
}

bool LocalSystem::Exports(std::vector<std::string> libraries, const Symbol& symbol) {
  const std::vector<std::string> usual = ModelOf(kOwnOs).LibrariesOfEveryPython();
  libraries.insert(libraries.begin(), usual.begin(), usual.end());
  return std::ranges::any_of(libraries, [&](const std::string& name) {
    const ObjectFile* copy = CopyOf(name);
    return copy != nullptr && copy->Satisfies(symbol, host().libc);
  });
}

}  // namespace symdb
