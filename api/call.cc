#include "api/call.h"

namespace symdb {

StatusOr<Catalog*> Call::OpenIndex(db::Reading reading) {
  if (catalog != nullptr) return catalog;
  if (opened == nullptr) {
    ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
    ASSIGN_OR_RETURN(db::Generation generation, open_index(choice, console, reading));
    opened = std::make_unique<Catalog>(std::move(generation));
  }
  return opened.get();
}

StatusOr<Catalog*> Call::OpenSecondIndex() {
  if (catalog != nullptr || second != nullptr) return second.get();
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
  if (choice.kind != IndexChoice::Kind::kUsual ||
      (opened != nullptr &&
       opened->reader().generation().origin.kind == IndexOrigin::Kind::kBuiltin))
    return nullptr;
  StatusOr<db::Generation> builtin = OpenBuiltinIndex();
  if (absl::IsNotFound(builtin.status())) return nullptr;
  RETURN_IF_ERROR(builtin.status());
  second = std::make_unique<Catalog>(*std::move(builtin));
  return second.get();
}

}  // namespace symdb
