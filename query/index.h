// An index as diagnosis sees it: packages, builds and symbols, and nothing of how they are stored.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/records/filter.h"
#include "core/results/queries.h"
#include "query/subject.h"

namespace symdb {

struct NumberedSymbols;

// This base class is the empty index, which stands in where there is none. Not thread-safe,
// except that several threads may read tables while nothing else is called.
class Index {
 public:
  virtual ~Index() = default;

  virtual bool exists() const { return false; }

  virtual StatusOr<bool> HasName(std::string_view raw_name);
  // The raw names that a symbol stands for, as a user typed it or a linker printed it.
  virtual StatusOr<Subject> Understand(std::string_view text);
  virtual StatusOr<Occurrences> Lookup(const SymbolSpec& symbol, Side side, const Filter& filter);
  // Nearest first, without their occurrences. With `damaged`, also what it may be a bad copy of.
  virtual StatusOr<std::vector<Relative>> Relatives(const Subject& subject, bool damaged);
  // Who holds a library or a version node.
  virtual StatusOr<std::vector<LibraryMatch>> Libraries(std::string_view name,
                                                        const Filter& filter);
  // Oldest first.
  virtual StatusOr<std::vector<ArtifactPtr>> Builds(Ecosystem ecosystem, std::string_view name,
                                                    const Filter& filter);

  // These take what the calls above gave, so the empty index fails them.
  virtual StatusOr<ArtifactContents> Contents(const ArtifactInfo& build);
  virtual StatusOr<SymbolTable> Table(const ArtifactInfo& build, const Binary& binary);
  // The same, but many exports are left stored. The table must not outlive the index, nor `status`,
  // which takes the errors of the reads that it makes later.
  virtual StatusOr<SymbolTable> TableForLoading(const ArtifactInfo& build, const Binary& binary,
                                                Status& status);
  virtual StatusOr<NumberedSymbols> Numbered(const ArtifactInfo& build, const Binary& binary,
                                             Side side);

  // Fails once the question has had its time. Reads see to that, so this is for long work without.
  Status CheckDeadline();

  // For judge/matrix. Null for the empty index.
  virtual Catalog* catalog() { return nullptr; }
};

}  // namespace symdb
