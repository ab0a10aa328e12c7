// Single names in the tables of an index.
//
// libtorch_cpu has 80,000 exports, and an extension asks for 200 of them. So no table is read
// whole. One read of a name gives its entries for up to 64 builds of a library, and is remembered.
#pragma once

#include <deque>
#include <optional>
#include "absl/container/flat_hash_map.h"
#include "core/abi/binding.h"
#include "judge/matrix/builds.h"
#include "judge/symbol_words.h"

namespace symdb::matrix {

// After a read has failed it finds nothing, and status() says why.
class SymbolFinder {
 public:
  explicit SymbolFinder(Index& index) : index_(index) {}

  NameNumber NumberOf(std::string_view name);
  const std::string& TextOf(NameNumber name);
  const SymbolWords& WordsOf(NameNumber name);

  void ReadImports(std::span<BuildView> consumers);
  // Whether the import can bind to the library.
  bool Has(const Library& library, const Import& import, Libc libc);
  // One name of each of its families. Null for a library that is too large to read whole.
  const std::vector<SymbolWords>* FamiliesOf(const Library& library);
  // The stems of the indexed libraries that export it.
  const std::set<std::string>& ExportersOf(NameNumber name, Platform platform);
  // The indexed names of the same function with other parameters, in another ABI and the like.
  const std::vector<NameNumber>& OtherFormsOf(NameNumber name);

  const Status& status() const { return status_; }

 private:
  struct Name {
    bool is_looked_up = false;
    std::optional<db::NameId> id;
    std::optional<std::string> text;
    std::optional<SymbolWords> words;
    std::optional<std::vector<NameNumber>> other_forms;
  };

  template <class T>
  T Checked(StatusOr<T> result) {
    status_.Update(result.status());
    return std::move(result).value_or(T());
  }
  NameNumber NumberOfId(db::NameId id);
  std::optional<db::NameId> IdOf(NameNumber name);
  bool FileHas(const Binary& binary, const Import& import, Libc libc);

  Index& index_;
  Status status_;
  std::deque<Name> names_;
  absl::flat_hash_map<std::string, NameNumber> by_text_;
  absl::flat_hash_map<db::NameId, NameNumber> by_id_;
  Arena arena_;
  // By package, family, band and name.
  absl::flat_hash_map<std::tuple<const PackageView*, uint32_t, uint32_t, NameNumber>,
                      std::vector<db::Entry>>
      entries_;
  std::map<const SymbolTable*, std::multimap<std::string_view, SymbolAttributes>> file_exports_;
  std::map<TableHash, std::vector<SymbolWords>> families_;
  std::map<std::pair<NameNumber, Platform>, std::set<std::string>> exporters_;
};

}  // namespace symdb::matrix
