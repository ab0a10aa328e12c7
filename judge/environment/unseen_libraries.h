// What an imagined environment does about the libraries that it has no file for.
//
// torch needs libc.so.6, which no package has, and libcudnn.so.9, whose package may not be indexed.
// Neither is a fault. So each gets a placeholder, which is a library with no symbols, and the
// loader model goes on. judge/verdict.h decides whether a library or a symbol is missing all the
// same. If the system's own files are there to read, only unseen packages and a GPU's driver get
// placeholders.
#pragma once

#include <map>
#include <set>
#include <string>
#include "absl/container/node_hash_map.h"
#include "judge/environment/environment.h"
#include "judge/environment/local_system.h"
#include "judge/verdict.h"
#include "query/index.h"

namespace symdb {

inline constexpr std::string_view kPlaceholderFolder = "/platform";

class UnseenLibraries {
 public:
  // `unseen` are the packages whose binaries are not in the tree. The others must outlive it.
  UnseenLibraries(Tree& tree, const Environment& environment, Index& index, LocalSystem& local,
                  std::set<std::string> unseen);

  // Null if the library is missing. With `even_if_missing`, only if an installed package has it.
  Tree::ObjectPtr PlaceholderFor(const std::string& name, bool even_if_missing);
  bool HasPlaceholder(const std::string& name) const { return placeholders_.contains(name); }
  // Whether the model is to take the reference for bound.
  bool MayDefine(const UnboundReference& reference);

  // Those that were left to the system, though not every system has them.
  const std::set<std::string>& of_host() const { return of_host_; }
  // By the importer's path, those that were left to an unseen library which is not the system's.
  const std::map<std::string, std::set<std::string>>& assumed_symbols() const {
    return assumed_symbols_;
  }
  const Status& status() const { return status_; }  // Of the reads of the index.

 private:
  class Evidence;
  // Where an unbound reference of one consumer may come from. It has hundreds in a row.
  struct Scope {
    std::string consumer;
    std::vector<std::string> paths;      // Of all that is in it.
    std::vector<std::string> of_system;  // The names of its placeholders that are the system's.
    std::vector<Suspect> suspects;
    std::vector<size_t> positions;  // Of the suspects, in `paths`.
  };
  // Each module that links a library brings that library's unbound references up again.
  struct KnownSymbol {
    SymbolWords words;
    std::optional<std::multimap<std::string, Match, std::less<>>> exports;  // By a library's stem.
  };

  const std::vector<ArtifactPtr>& HoldersOf(const std::string& name);
  const InstalledPackage* HomeOf(const std::string& name);
  std::vector<Requirement> UnseenRequirementsOf(const InstalledPackage& package) const;
  bool IsLost(const std::string& name);
  bool MayBeOfUnseenPackage(const std::string& name);
  Tree::ObjectPtr HostsCopy(const std::string& name);
  bool IsUnseen(const std::string& placeholder);
  bool HasUnknownNames(const Loaded& consumer, const std::string& placeholder);
  const Scope& ScopeOf(const UnboundReference& reference);
  KnownSymbol& Know(const Symbol& symbol);

  Tree& tree_;
  const Environment& environment_;
  const Os os_;
  Index& index_;
  LocalSystem& local_;
  const std::set<std::string> unseen_;
  std::map<std::string, const InstalledPackage*> owners_;    // By a library's name.
  std::map<std::string, std::string> paths_;                 // Likewise.
  std::map<std::string, std::vector<ArtifactPtr>> holders_;  // Likewise.
  std::map<std::pair<std::string, std::string>, bool>
      unknown_names_;  // By consumer and placeholder.
  // By a library's path and table, and a first word.
  std::map<std::tuple<std::string, TableHash, std::string>, std::vector<std::string>>
      exports_by_word_;
  Scope last_scope_;
  absl::node_hash_map<std::pair<std::string, std::string>, KnownSymbol>
      symbols_;  // With a version.
  std::set<std::string> placeholders_;
  std::set<std::string> of_host_;
  std::map<std::string, std::set<std::string>> assumed_symbols_;
  Status status_;
};

}  // namespace symdb
