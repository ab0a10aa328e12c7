// What each build of a provider puts into the scope of a consumer that links some of its libraries.
//
// Most builds of a consumer link the same few libraries and import the same names. So this is
// worked out once for each such list, and each import is looked up once for all of them.
#pragma once

#include <map>
#include "absl/container/node_hash_map.h"
#include "judge/environment/local_system.h"
#include "judge/matrix/provider_builds.h"
#include "judge/matrix/symbol_finder.h"

namespace symdb::matrix {

// What a consumer's library asks of the provider.
struct Linking {
  Platform platform;
  Libc libc = Libc::kGlibc;
  std::vector<std::string> needs;  // The provider's libraries, sorted.
  bool is_plugin = false;  // It may take names from the provider's programs, which it cannot link.

  auto operator<=>(const Linking&) const = default;
};

// Of one build.
struct Scope {
  std::vector<const Library*> libraries;
  std::vector<std::string> unseen;     // What those need besides.
  std::vector<std::string> of_system;  // Those among them that Python does not load, such as libz.
  std::vector<Suspect> suspects;  // The libraries, in their order, and then the unseen ones that
                                  // are not the system's.
};

class Scopes {
 public:
  // The first three must outlive it.
  Scopes(const ProviderBuilds& builds, SymbolFinder& finder, LocalSystem& local, Linking linking);

  const Linking& linking() const { return linking_; }
  const Scope& Of(size_t build) const { return scopes_[build]; }
  bool has_any_library() const;

  // Whether each judged build has it in its scope, or with `of_all` each of the provider's builds.
  const std::vector<bool>& Holders(const Import& import, bool of_all = false);

 private:
  bool Has(const Scope& scope, const Import& import);
  bool PassesOnFromSystem(const Scope& scope, const Import& import);

  const ProviderBuilds& builds_;
  SymbolFinder& finder_;
  LocalSystem& local_;
  const Linking linking_;
  std::vector<Scope> scopes_;
  absl::node_hash_map<std::tuple<NameNumber, std::string, std::string>, std::vector<bool>> holders_;
};

}  // namespace symdb::matrix
