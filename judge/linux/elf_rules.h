// What the ELF loaders of glibc and musl have in common.
#pragma once

#include "judge/linux/ld_so.h"
#include "judge/loader/rules.h"

namespace symdb {

// From LD_PRELOAD and /etc/ld.so.preload.
std::vector<std::string> ElfPreloads(const Host& host);

// The entries of a search path, of which only so much is read.
std::vector<std::string_view> SearchPathEntries(std::string_view list);

// What $ORIGIN stands for in the object's search paths.
std::string OriginOf(const ProcessGraph& graph, const Loaded& object);

// Visits the places for one name, until the visitor has had enough.
class LibrarySearch {
 public:
  LibrarySearch(const ProcessGraph& graph, const std::string& name, const CandidateVisitor& visit)
      : graph_(graph), name_(name), visit_(visit) {}

  void Try(const Candidate& candidate) { done_ = done_ || !visit_(candidate); }
  void TryFolder(const std::string& folder, SearchRule rule, std::string_view entry);
  void TryDefaultFolders();
  bool done() const { return done_; }

 private:
  const ProcessGraph& graph_;
  const std::string& name_;
  const CandidateVisitor& visit_;
  bool done_ = false;
};

// The first object in scope that satisfies the reference.
std::optional<uint32_t> FindDefinition(const ProcessGraph& graph, std::span<const uint32_t> scope,
                                       const Symbol& reference);
// Among them are all the object's references that the scope does not define.
std::vector<const Reference*> MaybeUndefined(const ProcessGraph& graph, const Loaded& object,
                                             std::span<const uint32_t> scope);

// Whether a reference that nothing satisfies is no failure.
bool MayStayUnbound(const UnboundReference& reference);

// Its DT_NEEDED entries.
std::vector<Need> ElfNeeds(const Binary& binary);

// A symbol may have several references. Keeps the first of each.
void DropRepeatedNames(std::vector<Symbol>& symbols);

// The object's own thread-local data does not fit into the room that is left.
LoadFailure StaticTlsFailure(const ProcessGraph& graph, const Loaded& object, std::string message);

}  // namespace symdb
