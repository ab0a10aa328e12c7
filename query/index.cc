#include "query/index.h"

#include "query/catalog.h"
#include "query/numbered_symbols.h"

namespace symdb {
namespace {

Status NoIndex() { return absl::NotFoundError("there is no index"); }

}  // namespace

StatusOr<bool> Index::HasName(std::string_view /*raw_name*/) { return false; }

StatusOr<Subject> Index::Understand(std::string_view text) {
  const std::string name(text);
  return Subject{.reading = {.text = name, .cleaned = name}, .spec = {{name}}};
}

StatusOr<Occurrences> Index::Lookup(const SymbolSpec& /*symbol*/, Side /*side*/,
                                    const Filter& /*filter*/) {
  return Occurrences();
}

StatusOr<std::vector<Relative>> Index::Relatives(const Subject& /*subject*/, bool /*damaged*/) {
  return std::vector<Relative>();
}

StatusOr<std::vector<LibraryMatch>> Index::Libraries(std::string_view /*name*/,
                                                     const Filter& /*filter*/) {
  return std::vector<LibraryMatch>();
}

StatusOr<std::vector<ArtifactPtr>> Index::Builds(Ecosystem /*ecosystem*/, std::string_view /*name*/,
                                                 const Filter& /*filter*/) {
  return std::vector<ArtifactPtr>();
}

StatusOr<ArtifactContents> Index::Contents(const ArtifactInfo& /*build*/) { return NoIndex(); }

StatusOr<SymbolTable> Index::Table(const ArtifactInfo& /*build*/, const Binary& /*binary*/) {
  return NoIndex();
}

StatusOr<SymbolTable> Index::TableForLoading(const ArtifactInfo& build, const Binary& binary,
                                             Status& /*status*/) {
  return Table(build, binary);
}

StatusOr<NumberedSymbols> Index::Numbered(const ArtifactInfo& /*build*/, const Binary& /*binary*/,
                                          Side /*side*/) {
  return NoIndex();
}

Status Index::CheckDeadline() {
  return catalog() != nullptr ? catalog()->reader().CheckDeadline() : OkStatus();
}

}  // namespace symdb
