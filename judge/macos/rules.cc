#include "judge/macos/rules.h"

#include "core/base/path.h"

namespace symdb {
namespace {

class Macos : public SystemRules {
 public:
  std::string LoadName(std::string_view name) const override { return std::string(BaseName(name)); }

  LibraryKind KindOfSystemLibrary(std::string_view name) const override {
    const bool is_own = name.starts_with("/usr/lib/") || name.starts_with("/System/");
    return is_own ? LibraryKind::kMacosSystem : LibraryKind::kOrdinary;
  }

  bool BindsOnlyInNamedLibrary() const override { return true; }
};

}  // namespace

const SystemRules& MacosRules() {
  static const Macos kRules;
  return kRules;
}

}  // namespace symdb
