#pragma once

#include <set>

#include <mutex>
#include "query/index.h"

namespace symdb {

// Two indexes that answer as one. A file that both hold counts once, with the first's record.
class CombinedIndex : public Index {
 public:
  CombinedIndex(Index& first, Index& second)  // Which must outlive it.
      : first_(first), second_(second) {}

  bool exists() const override { return first_.exists() || second_.exists(); }
  StatusOr<bool> HasName(std::string_view raw_name) override;
  StatusOr<Subject> Understand(std::string_view text) override;
  StatusOr<Occurrences> Lookup(const SymbolSpec& symbol, Side side, const Filter& filter) override;
  StatusOr<std::vector<Relative>> Relatives(const Subject& subject, bool damaged) override;
  StatusOr<std::vector<LibraryMatch>> Libraries(std::string_view name,
                                                const Filter& filter) override;
  StatusOr<std::vector<ArtifactPtr>> Builds(Ecosystem ecosystem, std::string_view name,
                                            const Filter& filter) override;
  StatusOr<ArtifactContents> Contents(const ArtifactInfo& build) override;
  StatusOr<SymbolTable> Table(const ArtifactInfo& build, const Binary& binary) override;
  std::vector<Catalog*> catalogs() override;

 private:
  StatusOr<bool> FirstHolds(const ArtifactInfo& build);
  // Adds the rows of the second index, and puts all in the order of their builds.
  template <class Row>
  Status JoinRows(std::vector<Row>& rows, std::vector<Row> more);

  Index& first_;
  Index& second_;
  std::mutex finding_table_;
  std::set<std::pair<Ecosystem, std::string>> listed_packages_;
  std::set<std::string> hashes_in_first_;  // Of those packages' files.
};

}  // namespace symdb
