// The builds of a provider: which imports they have, and which they are to blame for.
//
// ELF does not say which library an import is expected from. libarrow imports google::LogMessage
// and links libprotobuf, which is all in the namespace google. But it also links libglog, and if
// that is not indexed nothing shows whose the name is. So a missing import is the provider's only
// on evidence:
//
//   - its version or its platform names the provider's library; or
//   - another build of the provider exports it, and no indexed library that is also linked does; or
//   - it is in a namespace of the provider's, and either nothing else is linked that could have it,
//     or the provider has the same function in another form.
#pragma once

#include <set>

#include "absl/container/node_hash_map.h"
#include "query/compat_needs.h"

namespace symdb::compat {

enum class Whose : uint8_t { kOthers, kProviders, kUnsure };

// The libraries of one build that a consumer gets by what it links.
using Scope = std::vector<const Library*>;

// What the builds have for one list of needs.
struct Supply {
  std::vector<Scope> scopes;  // By column.
  std::vector<Scope> witness_scopes;
  std::vector<bool> is_partial;  // By column: some of the libraries cannot be seen.
  bool linked = false;

  // By name and version: which columns have it.
  absl::node_hash_map<std::pair<db::NameId, std::string>, std::vector<bool>> holders;
  std::vector<db::NameId> held;  // Those whose namespaces are not yet in the set below.
  std::set<std::string> namespaces;
  std::map<std::tuple<db::NameId, std::string, std::vector<std::string>>, Whose>
      verdicts;  // Also by the other needs.
};

class Providers {
 public:
  // `builds` are the columns. `witnesses` are other builds of the provider, which show whose a name
  // is.
  static StatusOr<Providers> For(Catalog& catalog, ExportFinder& finder,
                                 std::span<const Party> consumers, std::vector<Party> builds,
                                 std::span<const Party> witnesses);

  std::span<const Party> builds() const { return builds_; }
  bool OwnsLibrary(const std::string& key) const { return keys_.contains(key); }

  // The build has a library of that name, but not where `binary` finds that of other builds.
  bool IsMisplaced(const Party& build, const Party& consumer, const Binary& binary,
                   const std::string& name);

  Supply& SupplyFor(const Party& consumer, const Library& library);
  StatusOr<const std::vector<bool>*> Holders(Supply& supply, const Import& import);
  // For an import that some column lacks. Ask Holders for all the library's imports first.
  StatusOr<Whose> Blame(Supply& supply, const Party& consumer, const Library& library,
                        const Import& import);

 private:
  Providers(Catalog& catalog, ExportFinder& finder) : catalog_(catalog), finder_(finder) {}

  bool MayHaveMoved(const Party& build, const std::string& key);
  StatusOr<bool> AnyHas(const Scope& scope, const Import& import);
  StatusOr<bool> SomeBuildHas(Supply& supply, const Import& import);
  StatusOr<bool> HasNamespace(Supply& supply, const std::string& name);
  StatusOr<bool> HasAnotherForm(Supply& supply, const std::string& name);
  std::vector<std::string> OtherSuppliers(const Party& consumer, const Library& library) const;
  StatusOr<Whose> BlameByName(Supply& supply, const Party& consumer,
                              std::vector<std::string> others, const Import& import);

  Catalog& catalog_;
  ExportFinder& finder_;
  std::vector<Party> builds_;
  std::span<const Party> witnesses_;
  std::set<std::string> files_;  // Of all builds.
  std::set<std::string> keys_;   // Of the provider's libraries.
  std::map<std::string, std::set<std::set<std::string>>> dependencies_of_holders_;  // By key.
  std::map<std::pair<Platform, std::vector<std::string>>, Supply> supplies_;
  std::map<std::pair<const Binary*, std::string>, std::vector<std::string>> searched_places_;
};

}  // namespace symdb::compat
