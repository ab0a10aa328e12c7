// All that the libraries of one build export, by name.
#pragma once

#include <map>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/records/binary.h"

namespace symdb::matrix {

struct Export {
  std::string_view name;
  std::string_view version;
};

class Exports {
 public:
  // The binary must have its table.
  void Add(Binary binary);

  std::span<const Binary> binaries() const { return binaries_; }
  // Of different pairs of name and version.
  size_t size() const { return size_; }

  bool Has(const Export& symbol) const;
  // Also by a name that has since gained its first version, which still serves every importer.
  bool Serves(const Export& symbol) const;
  // Whether it is more than a weak C++ name.
  bool IsStrong(std::string_view name) const;

  // Visits each pair of name and version once, with the first library that has it.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const auto& [name, facts] : names_) {
      for (const Version& one : facts.versions)
        visit(Export{name, one.text}, binaries_[one.holders[0]]);
    }
  }

  // The exports of `was` that a program no longer gets if it links only `now`, one of binaries().
  std::vector<Export> LostBy(const Binary& was, const Binary& now) const;

 private:
  struct Version {
    std::string_view text;
    absl::InlinedVector<uint32_t, 4> holders;  // Positions in binaries_.
  };
  struct Name {
    absl::InlinedVector<Version, 1> versions;
    bool is_default = false;  // An import without a version finds it.
    bool is_strong = false;
  };

  const Name* Find(std::string_view name) const;
  // By position: whether `library` needs it, at any depth, or is it.
  std::vector<bool> ScopeOf(const Binary& library) const;

  std::vector<Binary> binaries_;
  absl::flat_hash_map<std::string_view, Name> names_;
  std::multimap<std::string, uint32_t> by_soname_;
  std::multimap<std::string, uint32_t> by_file_name_;
  size_t size_ = 0;
};

}  // namespace symdb::matrix
