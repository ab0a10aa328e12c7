#include "api/call.h"

namespace symdb {

StatusOr<Catalog*> Call::OpenIndex() {
  if (catalog != nullptr) return catalog;
  if (opened == nullptr) {
    ASSIGN_OR_RETURN(const std::string folder, IndexFolder(arguments));
    ASSIGN_OR_RETURN(db::Generation generation, db::OpenCurrent(folder));
    opened = std::make_unique<Catalog>(std::move(generation));
  }
  return opened.get();
}

}  // namespace symdb
