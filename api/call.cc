#include "api/call.h"

namespace symdb {

StatusOr<Catalog*> Call::OpenIndex(db::Reading reading) {
  if (catalog != nullptr) return catalog;
  if (opened != nullptr) return opened.get();
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
  if (choice.kind == IndexChoice::Kind::kUsual && !shared) {
    SharedIndexes indexes;
    RETURN_IF_ERROR(AddConfiguredIndex(open_index, console, indexes));
    RETURN_IF_ERROR(AddBuiltinIndex(reading, indexes));
    shared = std::move(indexes);
  }
  db::Layers layers;
  if (shared && !shared->layers.empty()) {
    layers = shared->layers;
    ASSIGN_OR_RETURN(std::optional<db::Generation> own, OpenOwnIndex(choice.folder, reading));
    if (own) layers.insert(layers.begin(), *std::move(own));
  } else {
    ASSIGN_OR_RETURN(layers.emplace_back(), open_index(choice, console, reading));
  }
  opened = std::make_unique<Catalog>(layers, shared && shared->lacks_published);
  return opened.get();
}

StatusOr<db::Generation> Call::OpenOneIndex() {
  if (catalog != nullptr) return OwnOrBuiltin(catalog->reader().readers());
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
  return open_index(choice, console, db::Reading::kAnyAmount);
}

}  // namespace symdb
