#include "diagnose/check/local_platform.h"

#include <algorithm>

namespace symdb {

const Host& LocalPlatform::host() {
  if (!host_) host_ = ReadHost(tree_, "/bin/sh", {});
  return *host_;
}

const ObjectFile* LocalPlatform::CopyOf(const std::string& library) {
  std::string path;
  if (const auto cached = host().cache.find(library); cached != host().cache.end()) {
    path = cached->second;
  } else if (host().libc == Libc::kMusl && library == "libc.so.6") {
    path = host().linker;
  }
  const ObjectFile* file = tree_.Object(path);
  return file != nullptr && file->sound() ? file : nullptr;
}

bool LocalPlatform::Exports(std::vector<std::string> libraries, const Symbol& symbol) {
  libraries.insert(libraries.begin(), {"libc.so.6", "libm.so.6", "libgcc_s.so.1",
                                       "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"});
  return std::ranges::any_of(libraries, [&](const std::string& name) {
    return CopyOf(name) != nullptr && CopyOf(name)->Satisfies(symbol, host().libc);
  });
}

Tree::ObjectPtr EmptyLibrary(Platform platform, const std::string& name,
                             std::vector<std::string> versions) {
  Binary binary{.platform = platform, .soname = name, .versions_defined = std::move(versions)};
  binary.Attach({});
  return std::make_shared<const ObjectFile>(std::move(binary));
}

}  // namespace symdb
